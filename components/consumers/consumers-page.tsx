'use client';

import { Users } from 'lucide-react';
import { useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { useSelection } from '@/components/bulk/use-selection';
import { useCluster } from '@/components/live/cluster';
import { Loaded } from '@/components/live/loaded';
import { NoMatch, Pager } from '@/components/live/pager';
import { useLive } from '@/components/live/use-api';
import { consumerColumns, consumerId } from './consumer-columns';
import { SampleTrafficButton } from '@/components/overview/first-steps';
import { VERDICT_WORDS } from '@/components/health/health';
import { FilterInput, Select } from '@/components/ui/field';
import { Page } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { LiveTable } from '@/components/ui/table/live-table';
import { Segments } from '@/components/ui/tabs';
import { verdicts } from '@/lib/model/api/choices';
import { DeadLetterFilter } from './dead-letters';
import { consumersParams, consumersQuery } from './params';
import { consumerBulkActions } from './bulk-actions';

export function ConsumersPage(): ReactNode {
  const cluster = useCluster();
  const { id, can, totals, traits } = cluster;
  const [params, setParams] = useQueryStates(consumersParams);
  const answer = useLive('consumer.list', { cluster: id, query: consumersQuery(params) });
  const narrow = (changes: Partial<typeof params>) => void setParams({ page: 1, ...changes });
  const { selectable, bar } = useSelection({
    noun: 'consumer',
    rows: answer.data?.consumers,
    nameOf: ({ kind, topic, name }) => `${kind} ${kind === 'channel' ? `${topic}/` : ''}${name}`,
    actions: consumerBulkActions(cluster),
  });

  const filters = (
    <>
      {traits.has.deadLetters && (
        <DeadLetterFilter value={params.dead} onChange={(dead) => narrow({ dead })} />
      )}
      <FilterInput label="Filter consumers" value={params.search} onChange={(search) => narrow({ search })} />
      <Select
        aria-label="Verdict"
        value={params.verdict ?? ''}
        options={[
          ['', 'Any verdict'],
          ...verdicts.map((verdict) => [verdict, VERDICT_WORDS[verdict]] as const),
        ]}
        onChange={(verdict) => narrow({ verdict: verdict || null })}
      />
      {can('channels') && can('groups') && (
        <Segments
          label="Kind"
          value={params.kind ?? ''}
          options={[
            ['', 'All'],
            ['channel', 'Channels'],
            ['group', 'Groups'],
          ]}
          onChange={(kind) => narrow({ kind: kind || null })}
        />
      )}
    </>
  );
  const empty = totals?.consumers ? (
    <NoMatch what="consumers" search={params.search} onClear={() => void setParams(null)} />
  ) : (
    <Empty icon={Users} title="No consumers yet" action={<SampleTrafficButton />}>
      A consumer appears here when a client first subscribes to a topic.
    </Empty>
  );
  return (
    <Page title="Consumers" actions={filters}>
      <div className="card overflow-clip">
        <Loaded answer={answer} height="h-96">
          {({ consumers, total }) => (
            <LiveTable
              label="Consumers"
              view={answer.view}
              rows={consumers}
              idOf={consumerId}
              columns={selectable(consumerColumns(id, { withDead: traits.has.deadLetters }))}
              sorting={{
                by: params.sort,
                onChange: (sort) => narrow({ sort: consumersParams.sort.parse(sort) ?? undefined }),
              }}
              empty={empty}
              footer={
                <Pager
                  noun="consumer"
                  total={total}
                  page={params.page}
                  onChange={(page) => narrow({ page })}
                />
              }
            />
          )}
        </Loaded>
      </div>
      {bar}
    </Page>
  );
}
