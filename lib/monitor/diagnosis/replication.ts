import type { PartitionState } from '@/lib/model/api/topics';
import type { NodeId, PartitionSnapshot, TopicSnapshot } from '@/lib/model/snapshot';

export function partitionState(
  { leader, isr, replicas }: PartitionSnapshot,
  topic: TopicSnapshot,
): PartitionState {
  if (leader === null) return 'offline';
  // A service that keeps its replicas to itself lists none.
  if (replicas.length === 0) return 'healthy';
  if (isr.length < minimumInSync(topic)) return 'belowMinimum';
  return isr.length < replicas.length ? 'underReplicated' : 'healthy';
}

/** What the partition comes to without some nodes. A node that has just died is still listed as in sync. */
export function stateWithout(
  isGone: (node: NodeId) => boolean,
  { leader, isr, replicas }: PartitionSnapshot,
  topic: TopicSnapshot,
): PartitionState {
  let left = 0;
  for (const node of isr) if (!isGone(node)) left++;
  if (leader === null || left === 0) return 'offline';
  if (left < minimumInSync(topic)) return 'belowMinimum';
  return left < replicas.length ? 'underReplicated' : 'healthy';
}

export function refusesWrites(state: PartitionState): state is 'offline' | 'belowMinimum' {
  return state === 'offline' || state === 'belowMinimum';
}

function minimumInSync(topic: TopicSnapshot): number {
  return topic.minInSyncReplicas ?? 1;
}

export function noPartitions(): Record<PartitionState, number> {
  return { offline: 0, belowMinimum: 0, underReplicated: 0, healthy: 0 };
}
