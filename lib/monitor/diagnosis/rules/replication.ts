import { counted, few } from '@/lib/support/words';
import type { ClusterView } from '../../collecting/cluster-view';
import { partitionState } from '../replication';
import type { Symptom } from './rule';

const troubles = [
  {
    state: 'offline',
    rule: 'partitions_offline',
    severity: 'critical',
    words: 'offline, taking no reads or writes',
    advice: 'Start a node that was in sync, or force an election and lose what the others lack.',
  },
  {
    state: 'belowMinimum',
    rule: 'below_min_isr',
    severity: 'critical',
    words: 'below the minimum of in-sync replicas, refusing writes',
    advice: 'Bring a missing node back, or lower min.insync.replicas.',
  },
  {
    state: 'underReplicated',
    rule: 'under_replicated',
    severity: 'warning',
    words: 'under-replicated',
    advice: 'Bring the missing node back, or find out why it is slow.',
  },
] as const;

/** One finding for each kind of trouble, since one lost node touches thousands of partitions. */
export function* replicationTrouble(view: ClusterView): Iterable<Symptom> {
  for (const { state, rule, severity, words, advice } of troubles) {
    const count = view.states[state];
    if (count === 0) continue;
    const topics = [...view.topics.values()].filter((topic) => topic.states[state] > 0);
    const missing = new Set<number>();
    for (const { snapshot } of topics) {
      for (const partition of snapshot.partitions) {
        if (partitionState(partition, snapshot) !== state) continue;
        for (const node of partition.replicas) {
          if (state === 'offline' || !partition.isr.includes(node)) missing.add(node);
        }
      }
    }
    const names = few(topics.map(({ subject }) => subject.name));
    const nodes = `node${missing.size === 1 ? '' : 's'} ${few([...missing].sort((a, b) => a - b))}`;
    yield {
      rule,
      severity,
      target: view.subject,
      message: `${counted(count, 'partition')} of ${names} ${count === 1 ? 'is' : 'are'} ${words}, for want of ${missing.size > 0 ? nodes : 'replicas'}.`,
      advice,
    };
  }
}
