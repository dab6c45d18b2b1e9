'use client';

import { ArrowRightLeft } from 'lucide-react';
import { useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { Heatmap } from '@/components/charts/heatmap';
import { DialogButton } from '@/components/live/actions';
import { useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { pageQuery } from '@/components/live/list-params';
import { NoMatch, Pager } from '@/components/live/pager';
import { useLive } from '@/components/live/use-api';
import { ForceElectionButton } from '@/components/nodes/force-election';
import { PartitionStatus } from '@/components/health/health';
import { Reassignments } from '@/components/nodes/reassignments';
import { Exact, Literal, Rate, Unknown } from '@/components/ui/figures';
import { formatShare } from '@/components/ui/format';
import { NameLink } from '@/components/ui/name';
import { Panel } from '@/components/ui/page';
import { Failure, Skeleton } from '@/components/ui/states';
import { Bar } from '@/components/ui/status';
import { LiveTable } from '@/components/ui/table/live-table';
import { storedIn } from '@/lib/model/api/stored';
import type { PartitionRow, TopicDetail } from '@/lib/model/api/topics';
import { counted } from '@/lib/support/words';
import { partitionsParams } from './params';
import { ReassignDialog } from './reassign-dialog';

export function PartitionsTab({ topic }: { topic: TopicDetail }): ReactNode {
  const { id, can } = useCluster();
  const [{ page, sort }, setParams] = useQueryStates(partitionsParams);
  const answer = useLive('topic.get', {
    cluster: id,
    topic: topic.name,
    query: { ...pageQuery(page), sort },
  });
  if (!answer.data)
    return answer.error ? (
      <Failure error={answer.error} onRetry={answer.retry} />
    ) : (
      <Skeleton className="h-40" />
    );
  const { partitions, messages } = answer.data;
  const minimum = topic.minInSyncReplicas;
  return (
    <>
      {can('reassignments') && <Reassignments topic={topic.name} />}
      {partitions.length > 1 && (
        <Panel
          title="Rate in"
          note={partitions.length < topic.partitionCount && 'Of those that are listed below'}
        >
          <Heatmap
            unit="rate"
            noun="Partition"
            cells={partitions.map(({ id: column, inRate: value, state }) => ({
              row: topic.name,
              column,
              value,
              trouble: state === 'offline' && state,
              href: links.topic(id, topic.name, { tab: 'messages', partition: `${column}` }),
            }))}
          />
        </Panel>
      )}
      <div className="card overflow-clip">
        <LiveTable
          label="Partitions"
          rows={partitions}
          idOf={(partition) => String(partition.id)}
          sorting={{ by: sort, onChange: (by) => void setParams({ sort: by as typeof sort, page: 1 }) }}
          view={answer.view}
          empty={<NoMatch what="partitions" search="" onClear={() => void setParams({ page: 1 })} />}
          footer={
            <>
              <Pager
                noun="partition"
                total={topic.partitionCount}
                page={page}
                onChange={(chosen) => void setParams({ page: chosen })}
              />
              {minimum !== null && (
                <span className="ml-auto max-sm:hidden">
                  Writes need {counted(minimum, 'replica')} in sync.
                </span>
              )}
            </>
          }
          columns={[
            {
              header: 'Partition',
              phone: 84,
              width: 96,
              sort: 'id',
              cell: (row) => (
                <NameLink
                  href={links.topic(id, topic.name, { tab: 'messages', partition: `${row.id}` })}
                >{`${row.id}`}</NameLink>
              ),
            },
            {
              header: 'State',
              phone: 136,
              width: 156,
              sort: 'state',
              cell: (row) => <PartitionStatus state={row.state} />,
            },
            {
              header: 'Leader',
              width: 124,
              sort: 'leader',
              cell: (row) =>
                row.leader === null ? (
                  <NoLeader topic={topic.name} row={row} />
                ) : (
                  <NameLink quiet href={links.node(id, row.leader)}>{`Node ${row.leader}`}</NameLink>
                ),
            },
            { header: 'Replicas', width: 104, cell: (row) => <Literal value={row.replicas.join(', ')} /> },
            {
              header: 'In sync',
              width: 104,
              cell: (row) => <Literal value={(row.state !== 'offline' && row.isr.join(', ')) || 'none'} />,
            },
            {
              header: 'Start offset',
              width: 116,
              numeric: true,
              cell: (row) => <Literal value={row.startOffset} />,
            },
            {
              header: 'End offset',
              width: 116,
              numeric: true,
              cell: (row) => <Literal value={row.endOffset} />,
            },
            {
              header: 'In',
              width: 80,
              numeric: true,
              sort: 'inRate',
              cell: (row) => <Rate value={row.inRate} />,
            },
            {
              header: 'Messages',
              phone: 88,
              width: 104,
              numeric: true,
              sort: 'messages',
              cell: (row) => <Exact value={storedIn(row)} qualifier={topic.compacted && 'atMost'} />,
            },
            {
              header: 'Share',
              width: 104,
              numeric: true,
              cell: (row) => <Share part={storedIn(row)} whole={messages} />,
            },
            can('reassignments') && {
              header: 'Reassign',
              phone: 44,
              unlabelled: true,
              width: 48,
              cell: (row) => (
                <DialogButton
                  small
                  variant="ghost"
                  name="partition.reassign"
                  icon={ArrowRightLeft}
                  label={`Reassign partition ${row.id}`}
                  dialog={(props) => <ReassignDialog topic={topic.name} partition={row} {...props} />}
                />
              ),
            },
          ]}
        />
      </div>
    </>
  );
}

function Share({ part, whole }: { part: number | null; whole: number | null }): ReactNode {
  if (part === null || !whole) return <Unknown why={whole === 0 ? 'The topic is empty' : undefined} />;
  return (
    <span title="Of the topic’s messages" className="flex items-center gap-1">
      <Bar share={part / whole} />
      <span className="w-12 shrink-0">{formatShare(part / whole)}</span>
    </span>
  );
}

function NoLeader({ topic, row }: { topic: string; row: PartitionRow }): ReactNode {
  return useCluster().can('nodeControl') && row.replicas.length > 1 ? (
    <ForceElectionButton topic={topic} partition={row.id} />
  ) : (
    <Unknown why="No leader" />
  );
}
