'use client';

import { Layers, Plus } from 'lucide-react';
import Link from 'next/link';
import { useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { useSelection } from '@/components/bulk/use-selection';
import { Trend } from '@/components/charts/sparkline';
import { deadColumn, DeadLetterFilter } from '@/components/consumers/dead-letters';
import { DialogButton } from '@/components/live/actions';
import { useCluster, type OpenCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { Loaded } from '@/components/live/loaded';
import { NoMatch, Pager } from '@/components/live/pager';
import { useLive } from '@/components/live/use-api';
import { PublishCommands } from '@/components/overview/first-steps';
import { HealthStatus } from '@/components/health/health';
import { buttonClass } from '@/components/ui/button';
import { Checkbox, FilterInput } from '@/components/ui/field';
import { Count, Rate } from '@/components/ui/figures';
import { capitalise } from '@/components/ui/format';
import { NameLink } from '@/components/ui/name';
import { Page } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import type { Columns } from '@/components/ui/table/column';
import { LiveTable } from '@/components/ui/table/live-table';
import type { TopicRow } from '@/lib/model/api/topics';
import { CreateTopicDialog } from './create-topic-dialog';
import { topicsParams, topicsQuery } from './params';
import { TopicSize } from './topic-size';
import { topicBulkActions } from './bulk-actions';

export function TopicsPage(): ReactNode {
  const cluster = useCluster();
  const [params, setParams] = useQueryStates(topicsParams);
  const answer = useLive('topic.list', { cluster: cluster.id, query: topicsQuery(params) });
  const narrow = (changes: Partial<typeof params>) => void setParams({ page: 1, ...changes });
  const internalCount = answer.data?.internalCount ?? 0;
  const { selectable, bar } = useSelection({
    noun: 'topic',
    rows: answer.data?.topics,
    nameOf: ({ name }) => name,
    actions: topicBulkActions(cluster),
  });

  const actions = (
    <>
      {cluster.can('log') && (
        <Link
          href={links.section(cluster.id, 'unused-topics')}
          prefetch={false}
          className={buttonClass({ variant: 'ghost' })}
        >
          Find unused
        </Link>
      )}
      {internalCount > 0 && (
        <Checkbox value={params.internal} onChange={(internal) => narrow({ internal })}>
          Show {internalCount} internal
        </Checkbox>
      )}
      {cluster.traits.has.deadLetters && (
        <DeadLetterFilter value={params.dead} onChange={(dead) => narrow({ dead })} />
      )}
      <FilterInput
        label="Filter topics"
        className="w-48 sm:w-64"
        value={params.search}
        onChange={(search) => narrow({ search })}
      />
      <DialogButton
        name="topic.create"
        variant="primary"
        icon={Plus}
        dialog={(props) => <CreateTopicDialog {...props} />}
      >
        Create topic
      </DialogButton>
    </>
  );
  const empty =
    params.search || params.dead || params.page > 1 ? (
      <NoMatch what="topics" search={params.search} onClear={() => void setParams(null)} />
    ) : (
      <Empty icon={Layers} title="No topics yet" action={<PublishCommands />}>
        Create one{cluster.can('pausing') && ', or publish a message and its topic appears by itself'}.
      </Empty>
    );
  return (
    <Page title="Topics" actions={actions}>
      <div className="card overflow-clip">
        <Loaded answer={answer} height="h-96">
          {({ topics, total }) => (
            <LiveTable
              label="Topics"
              view={answer.view}
              rows={topics}
              idOf={(topic) => topic.name}
              columns={selectable(columns(cluster))}
              sorting={{
                by: params.sort,
                onChange: (sort) => narrow({ sort: topicsParams.sort.parse(sort) ?? undefined }),
              }}
              empty={empty}
              footer={
                <Pager noun="topic" total={total} page={params.page} onChange={(page) => narrow({ page })} />
              }
            />
          )}
        </Loaded>
      </div>
      {bar}
    </Page>
  );
}

function columns({ id, can, traits }: OpenCluster): Columns<TopicRow> {
  return [
    {
      header: 'Topic',
      phone: 'auto',
      sort: 'name',
      cell: ({ name }) => <NameLink href={links.topic(id, name)}>{name}</NameLink>,
    },
    {
      header: 'Status',
      phone: 96,
      sort: 'health',
      width: 176,
      cell: (topic) => <HealthStatus health={topic.health} paused={topic.paused} trouble={topic.trouble} />,
    },
    {
      header: 'In',
      sort: 'inRate',
      width: 164,
      numeric: true,
      cell: (topic) => (
        <Trend values={topic.inSparkline}>
          <Rate value={topic.inRate} />
        </Trend>
      ),
    },
    {
      header: 'Backlog',
      phone: 84,
      sort: 'backlog',
      width: 96,
      numeric: true,
      cell: (topic) => (
        <Count
          value={topic.backlog}
          qualifier={topic.backlogIsPartial && 'atLeast'}
          why={topic.backlogIsPartial ? 'A node does not answer' : 'No consumer has a known backlog'}
        />
      ),
    },
    traits.has.deadLetters === true && deadColumn,
    {
      header: 'Consumers',
      sort: 'consumerCount',
      width: 104,
      numeric: true,
      cell: (topic) => <Count value={topic.consumerCount} />,
    },
    can('log') && {
      header: 'Messages',
      sort: 'messages',
      width: 100,
      numeric: true,
      cell: (topic) => <Count value={topic.messages} qualifier={topic.compacted && 'atMost'} />,
    },
    can('log') && {
      header: 'Size',
      sort: 'sizeBytes',
      width: 96,
      numeric: true,
      cell: (topic) => <TopicSize topic={topic} />,
    },
    traits.has.partitions === true && {
      header: `${capitalise(traits.nouns.partition)}s × replicas`,
      sort: 'partitionCount',
      width: 160,
      numeric: true,
      cell: (topic) => (
        <>
          <Count value={topic.partitionCount} />{' '}
          <span className="text-muted">
            × <Count value={topic.replicas} />
          </span>
        </>
      ),
    },
  ];
}
