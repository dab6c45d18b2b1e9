'use client';

import { Layers, Plus } from 'lucide-react';
import { useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { PreviewedDialog } from '@/components/actions/previewed-dialog';
import { useSelection } from '@/components/bulk/use-selection';
import { Trend } from '@/components/charts/sparkline';
import { DeadLetterFilter } from '@/components/consumers/dead-letters';
import { AgeFigure } from '@/components/consumers/lag';
import { VerdictStatus } from '@/components/health/health';
import { DialogButton } from '@/components/live/actions';
import { useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { Loaded } from '@/components/live/loaded';
import { NoMatch, Pager } from '@/components/live/pager';
import { useLive } from '@/components/live/use-api';
import { useOnward } from '@/components/live/use-onward';
import type { Closable } from '@/components/ui/dialog';
import { Field, FieldRow, FilterInput, Input, Select } from '@/components/ui/field';
import { Count, Rate } from '@/components/ui/figures';
import { capitalise } from '@/components/ui/format';
import { NameLink } from '@/components/ui/name';
import { Page } from '@/components/ui/page';
import type { Pair } from '@/components/ui/pairs-field';
import { Empty } from '@/components/ui/states';
import { Status } from '@/components/ui/status';
import type { Columns } from '@/components/ui/table/column';
import { LiveTable } from '@/components/ui/table/live-table';
import { useForm } from '@/components/ui/use-form';
import type { QueueRow } from '@/lib/model/api/queues';
import { DEFAULT_NAMESPACE, qualify } from '@/lib/model/queue-names';
import { queueTypes } from '@/lib/model/routing';
import { ArgumentsField, argumentsOf } from './arguments';
import { queueBulkActions } from './bulk-actions';
import { queuesParams, queuesQuery } from './params';
import { VhostField, VhostFilter } from './vhost-select';

export const NOT_COUNTED = 'The server has not counted them, or the queue is down';

export function QueuesPage(): ReactNode {
  const cluster = useCluster().id;
  const [params, setParams] = useQueryStates(queuesParams);
  const answer = useLive('queue.list', { cluster, query: queuesQuery(params) });
  const narrow = (changes: Partial<typeof params>) => void setParams({ page: 1, ...changes });
  const { selectable, bar } = useSelection({
    noun: 'queue',
    rows: answer.data?.queues,
    nameOf: ({ name }) => name,
    actions: queueBulkActions(cluster),
  });
  const actions = (
    <>
      <DeadLetterFilter value={params.dead} onChange={(dead) => narrow({ dead })} />
      <VhostFilter value={params.vhost} onChange={(vhost) => narrow({ vhost })} />
      <FilterInput
        label="Filter queues"
        className="w-48 sm:w-64"
        value={params.search}
        onChange={(search) => narrow({ search })}
      />
      <DialogButton
        name="queue.create"
        variant="primary"
        icon={Plus}
        dialog={(props) => <CreateQueueDialog vhost={params.vhost} {...props} />}
      >
        Create queue
      </DialogButton>
    </>
  );
  const empty =
    params.search || params.dead || params.vhost || params.page > 1 ? (
      <NoMatch what="queues" search={params.search} onClear={() => void setParams(null)} />
    ) : (
      <Empty icon={Layers} title="No queues yet">
        Create one, or let a client declare it.
      </Empty>
    );
  return (
    <Page title="Queues" actions={actions}>
      <div className="card overflow-clip">
        <Loaded answer={answer} height="h-96">
          {({ queues, total }) => (
            <LiveTable
              label="Queues"
              view={answer.view}
              rows={queues}
              idOf={({ name }) => name}
              columns={selectable(columns(cluster))}
              sorting={{
                by: params.sort,
                onChange: (sort) => narrow({ sort: queuesParams.sort.parse(sort) ?? undefined }),
              }}
              empty={empty}
              footer={
                <Pager noun="queue" total={total} page={params.page} onChange={(page) => narrow({ page })} />
              }
            />
          )}
        </Loaded>
      </div>
      {bar}
    </Page>
  );
}

function columns(cluster: string): Columns<QueueRow> {
  return [
    {
      header: 'Queue',
      phone: 'auto',
      sort: 'name',
      cell: ({ name, queue }) => <NameLink href={links.topic(cluster, name)}>{queue}</NameLink>,
    },
    { header: 'Vhost', width: 104, cell: ({ vhost }) => <span className="text-muted">{vhost}</span> },
    { header: 'Type', width: 84, cell: ({ type }) => <span className="text-muted">{capitalise(type)}</span> },
    {
      header: 'Verdict',
      phone: 132,
      sort: 'verdict',
      width: 168,
      cell: (row) =>
        row.dead ? (
          <Status tone={row.health === 'ok' ? 'info' : row.health}>Dead letters</Status>
        ) : (
          <VerdictStatus consumer={row} />
        ),
    },
    {
      header: 'Ready',
      phone: 80,
      sort: 'ready',
      width: 160,
      numeric: true,
      cell: (row) => (
        <Trend values={row.backlogSparkline} inRate={row.inRate}>
          <Count value={row.ready} why={NOT_COUNTED} />
        </Trend>
      ),
    },
    {
      header: 'Unacked',
      sort: 'unacknowledged',
      width: 92,
      numeric: true,
      cell: (row) => <Count value={row.unacknowledged} why={NOT_COUNTED} />,
    },
    { header: 'Oldest', sort: 'age', width: 88, numeric: true, cell: (row) => <AgeFigure age={row.age} /> },
    { header: 'In', sort: 'inRate', width: 80, numeric: true, cell: (row) => <Rate value={row.inRate} /> },
    { header: 'Out', sort: 'outRate', width: 80, numeric: true, cell: (row) => <Rate value={row.outRate} /> },
    {
      header: 'Consumers',
      sort: 'clientCount',
      width: 104,
      numeric: true,
      cell: (row) => <Count value={row.clientCount} />,
    },
  ];
}

function CreateQueueDialog({ vhost, onClose }: Closable & { vhost: string }): ReactNode {
  const cluster = useCluster().id;
  const goOn = useOnward();
  const { values, bind } = useForm({
    name: '',
    vhost: vhost || DEFAULT_NAMESPACE,
    type: 'quorum' as (typeof queueTypes)[number],
    arguments: [] as Pair[],
  });
  const name = values.name.trim();
  const call = {
    cluster,
    queue: name,
    query: { vhost: values.vhost },
    body: { type: values.type, arguments: argumentsOf(values.arguments) },
  };
  return (
    <PreviewedDialog
      name="queue.create"
      call={name ? call : null}
      title="Create a queue"
      submit="Create queue"
      done={`Created the queue ${name}.`}
      onDone={() => goOn(links.topic(cluster, qualify({ name, vhost: values.vhost })))}
      onClose={onClose}
    >
      <Field label="Name">
        <Input required {...bind('name')} />
      </Field>
      <FieldRow>
        <VhostField {...bind('vhost')} />
        <Field label="Type">
          <Select options={queueTypes.map((type) => [type, capitalise(type)])} {...bind('type')} />
        </Field>
      </FieldRow>
      <ArgumentsField {...bind('arguments')} />
    </PreviewedDialog>
  );
}
