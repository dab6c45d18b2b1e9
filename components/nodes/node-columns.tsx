import type { ReactNode } from 'react';
import { links } from '@/components/live/links';
import { Exact } from '@/components/ui/figures';
import { NameLink } from '@/components/ui/name';
import { Status } from '@/components/ui/status';
import type { Column } from '@/components/ui/table/column';
import type { NodeId } from '@/lib/model/snapshot';
import { useCurrentTone } from '@/components/health/health';

interface OnNode {
  node: NodeId;
  paused: boolean;
  depth: number | null;
  tombstoned?: boolean;
}

/** The first columns of a topic or a channel on each node that holds a queue of its own. */
export function nodeColumns(cluster: string): Column<OnNode>[] {
  return [
    {
      header: 'Node',
      phone: 'auto',
      cell: ({ node }) => <NameLink href={links.node(cluster, node)}>{`${node}`}</NameLink>,
    },
    { header: 'Status', phone: 108, width: 132, cell: (row) => <QueueStatus {...row} /> },
    { header: 'Depth', phone: 76, width: 120, numeric: true, cell: ({ depth }) => <Exact value={depth} /> },
  ];
}

/** It says nothing of health, which is judged for all nodes together. */
function QueueStatus({ paused, tombstoned, depth }: OnNode): ReactNode {
  const tone = useCurrentTone('ok');
  if (depth === null) return <Status tone="unknown">No answer</Status>;
  if (tombstoned)
    return (
      <Status tone="paused" title="Lookups don’t name this node for this topic">
        Tombstoned
      </Status>
    );
  if (paused) return <Status tone="paused">Paused</Status>;
  return <Status tone={tone}>{tone === 'ok' ? 'Active' : 'Unknown'}</Status>;
}
