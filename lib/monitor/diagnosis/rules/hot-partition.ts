import { amount } from '@/lib/support/words';
import type { ClusterView } from '../../collecting/cluster-view';
import type { Symptom } from './rule';

/** Below this, skew costs nothing. */
const LEAST_RATE = 100;
const TIMES_THE_OTHERS = 5;

export function* hotPartition(view: ClusterView): Iterable<Symptom> {
  for (const topic of view.topics.values()) {
    const { partitions, internal } = topic.snapshot;
    if (internal || partitions.length < 2 || (topic.inRate ?? 0) < LEAST_RATE) continue;
    let total = 0;
    let hottest = { id: 0, rate: 0 };
    for (const partition of partitions) {
      const rate = topic.partitionRate(partition) ?? 0;
      total += rate;
      if (rate > hottest.rate) hottest = { id: partition.id, rate };
    }
    const others = (total - hottest.rate) / (partitions.length - 1);
    if (hottest.rate < LEAST_RATE || hottest.rate < TIMES_THE_OTHERS * others) continue;
    yield {
      rule: 'hot_partition',
      severity: 'warning',
      target: topic.subject,
      // Producers of keyless messages stick to one partition for a while, and then move on.
      variant: String(hottest.id),
      holdMs: 60_000,
      message: `Partition ${hottest.id} takes ${amount(hottest.rate)} messages a second, and the others ${amount(others)} each.`,
      advice: 'Look at its keys: one of them probably carries most of the traffic.',
    };
  }
}
