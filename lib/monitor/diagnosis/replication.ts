import type { PartitionState } from '@/lib/model/api/topics';
import type { PartitionSnapshot, TopicSnapshot } from '@/lib/model/snapshot';

export function partitionState(
  { leader, isr, replicas }: PartitionSnapshot,
  topic: TopicSnapshot,
): PartitionState {
  if (leader === null) return 'offline';
  if (isr.length < minimumInSync(topic)) return 'belowMinimum';
  return isr.length < replicas.length ? 'underReplicated' : 'healthy';
}

/** What the partition would come to without one node, or null if that node makes no difference. */
export function stateWithout(
  node: number,
  partition: PartitionSnapshot,
  topic: TopicSnapshot,
): PartitionState | null {
  const { leader, isr } = partition;
  if (leader === null || !isr.includes(node)) return null;
  if (isr.length === 1) return 'offline';
  return isr.length - 1 < minimumInSync(topic) ? 'belowMinimum' : 'underReplicated';
}

function minimumInSync(topic: TopicSnapshot): number {
  return topic.minInSyncReplicas ?? 1;
}

export function noPartitions(): Record<PartitionState, number> {
  return { offline: 0, belowMinimum: 0, underReplicated: 0, healthy: 0 };
}
