import type { ReactNode } from 'react';
import { useCurrentTone } from '@/components/health/health';
import { useStale } from '@/components/live/cluster';
import { formatDuration } from '@/components/ui/format';
import { Status } from '@/components/ui/status';
import type { NodeRow } from '@/lib/model/api/nodes';
import type { NodeId } from '@/lib/model/snapshot';

export function nodeName(id: NodeId): string {
  return typeof id === 'number' ? `Node ${id}` : id;
}

/** As grave as its finding: critical only where no other node can stand in for it. */
export function downTone({ health }: NodeRow): 'critical' | 'warning' {
  return health === 'critical' ? health : 'warning';
}

export function NodeStatus({ node }: { node: NodeRow }): ReactNode {
  const health = useCurrentTone(node.health);
  const stale = useStale();
  const title = node.problem ?? undefined;
  if (!node.up)
    return (
      <Status tone={downTone(node)} title={title}>
        Down
      </Status>
    );
  if (stale)
    return (
      <Status tone="unknown" title="It was up when the cluster last answered">
        No answer
      </Status>
    );
  if (node.slowdownMs) return <Status tone="warning">Slowed {formatDuration(node.slowdownMs)}</Status>;
  return (
    <Status tone={health} title={title}>
      Up
    </Status>
  );
}
