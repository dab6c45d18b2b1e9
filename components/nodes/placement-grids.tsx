'use client';

import type { ReactNode } from 'react';
import { useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { Loaded } from '@/components/live/loaded';
import { useLive } from '@/components/live/use-api';
import { ForceElectionButton } from './force-election';
import { PartitionStatus } from '@/components/health/health';
import { Button } from '@/components/ui/button';
import { Count, Unknown } from '@/components/ui/figures';
import { capitalise } from '@/components/ui/format';
import { NameLink } from '@/components/ui/name';
import { StatusIcon } from '@/components/ui/status';
import { LiveTable } from '@/components/ui/table/live-table';
import type { QueryOf } from '@/lib/model/api/client';
import type { NodeRow, PlacementRow } from '@/lib/model/api/nodes';
import type { PartitionRow } from '@/lib/model/api/topics';
import { counted } from '@/lib/support/words';
import { nodeName } from './node-status';
import { ReplicaMark } from './replica-mark';

const HEIGHT = 'max-h-[28rem]';

export interface GridProps {
  nodes: NodeRow[];
  query: QueryOf<'placement.list'>;
  empty: ReactNode;
  footer: (noun: string, total: number) => ReactNode;
}

export function PartitionGrid({ nodes, query, empty, footer }: GridProps): ReactNode {
  const {
    id: cluster,
    traits: { nouns, has },
  } = useCluster();
  const answer = useLive('partition.list', { cluster, query });
  return (
    <Loaded answer={answer} height="h-64">
      {({ partitions, counts, total }) => (
        <LiveTable
          label="Partitions by nodes"
          height={HEIGHT}
          view={answer.view}
          rows={partitions}
          idOf={({ topic, id }) => `${topic}/${id}`}
          empty={empty}
          footer={footer('partition', total)}
          columns={[
            {
              header: capitalise(nouns.topic),
              phone: 'auto',
              // A phone has no room for the columns of numbers and states.
              cell: ({ topic, id, state }) => (
                <span
                  data-suffix={has.partitions && `/${id}`}
                  className="flex items-center max-sm:after:content-[attr(data-suffix)]"
                >
                  {state === 'offline' && (
                    <span className="mr-1.5 flex sm:hidden">
                      <StatusIcon tone="critical" label="Offline" />
                    </span>
                  )}
                  <NameLink href={links.topic(cluster, topic, { tab: 'partitions' })}>{topic}</NameLink>
                </span>
              ),
            },
            has.partitions === true && {
              header: capitalise(nouns.partition),
              width: 104,
              numeric: true,
              cell: (row) => row.label ?? row.id,
            },
            { header: 'State', width: 160, cell: (row) => <PartitionStatus state={row.state} /> },
            {
              header: 'In sync',
              width: 130,
              cell: ({ state, isr, replicas, minInSyncReplicas: least }) => (
                <>
                  {state === 'offline' ? 0 : isr.length} of {replicas.length}
                  <span className="text-muted">{least !== null && `, needs ${least}`}</span>
                </>
              ),
            },
            ...nodes.map((node) => ({
              header: nodeName(node.id),
              width: typeof node.id === 'string' ? 160 : nodes.length > 6 ? 80 : 120,
              phone: 58,
              cell: (row: PartitionRow) => <Replica partition={row} node={node} />,
            })),
            counts.offline > 0 && {
              header: 'Repair',
              phone: 48,
              unlabelled: true,
              width: 128,
              cell: (row) =>
                row.state === 'offline' &&
                row.replicas.length > 1 && <ForceElectionButton terse topic={row.topic} partition={row.id} />,
            },
          ]}
        />
      )}
    </Loaded>
  );
}

function Replica({ partition, node }: { partition: PartitionRow; node: NodeRow }): ReactNode {
  const { id } = node;
  const position = partition.replicas.indexOf(id);
  if (position < 0) return null;
  if (!node.up) return <ReplicaMark as="down" />;
  if (partition.leader === id) return <ReplicaMark as="leader" />;
  return partition.isr.includes(id) ? (
    <ReplicaMark as="inSync" />
  ) : (
    <ReplicaMark as="behind" count={partition.replicaLag?.[position]} />
  );
}

export function TopicGrid({
  nodes,
  query,
  empty,
  footer,
  onUnfold,
}: GridProps & { onUnfold?: (topic: string) => void }): ReactNode {
  const cluster = useCluster().id;
  const answer = useLive('placement.list', { cluster, query });
  return (
    <Loaded answer={answer} height="h-64">
      {({ topics, total }) => (
        <LiveTable
          label="Topics by nodes"
          height={HEIGHT}
          view={answer.view}
          rows={topics}
          idOf={(row) => row.topic}
          empty={empty}
          footer={footer('topic', total)}
          columns={[
            {
              header: 'Topic',
              phone: 'auto',
              cell: ({ topic }) => <NameLink href={links.topic(cluster, topic)}>{topic}</NameLink>,
            },
            onUnfold !== undefined && {
              header: 'State',
              width: 160,
              cell: (row) => <PartitionStatus state={row.state} />,
            },
            onUnfold !== undefined && {
              header: 'Partitions',
              phone: 120,
              width: 150,
              cell: (row) => (
                <Button small onClick={() => onUnfold(row.topic)}>
                  {counted(row.partitionCount, 'partition')}
                </Button>
              ),
            },
            ...nodes.map((node) => ({
              header: nodeName(node.id),
              width: 160,
              phone: 120,
              numeric: !onUnfold,
              cell: (row: PlacementRow) => <Share topic={row} node={node} />,
            })),
          ]}
        />
      )}
    </Loaded>
  );
}

function Share({ topic, node }: { topic: PlacementRow; node: NodeRow }): ReactNode {
  const share = topic.nodes.find((each) => each.node === node.id);
  // Only a node that holds queues of its own takes the knowledge of them down with it.
  if (!share) return !node.up && topic.partitionCount === 0 && <Unknown why="The node is down" />;
  if (share.depth !== null) return <Count value={share.depth} />;
  const { leaders, inSync, outOfSync } = share;
  if (!node.up) return <ReplicaMark as="down" count={inSync + outOfSync} />;
  return (
    <span className="flex gap-2">
      {leaders > 0 && <ReplicaMark as="leader" count={leaders} />}
      {inSync > leaders && <ReplicaMark as="inSync" count={inSync - leaders} />}
      {outOfSync > 0 && <ReplicaMark as="behind" count={outOfSync} />}
    </span>
  );
}
