import type { NodeId } from '@/lib/model/snapshot';
import { counted, few } from '@/lib/support/words';
import type { ClusterView } from '../../collecting/cluster-view';
import { firstDown } from '../causes';
import { partitionState } from '../replication';
import type { Symptom } from './rule';

const troubles = [
  {
    state: 'offline',
    rule: 'partitions_offline',
    severity: 'critical',
    words: 'offline, and can be neither read nor written',
    advice:
      'Start a node that was in sync. Forcing an election instead loses the messages that only that node has.',
  },
  {
    state: 'belowMinimum',
    rule: 'below_min_isr',
    severity: 'critical',
    words: 'below the minimum of in-sync replicas, and refusing writes',
    advice:
      'Bring a missing node back. Lowering min.insync.replicas also restores writes, but with fewer copies of each.',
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
    if (view.states[state] === 0) continue;
    // A queue that cannot serve has a finding of its own.
    const topics = [...view.topics.values()].filter(
      ({ states, queue }) => states[state] > 0 && !queue?.queue.problem,
    );
    const count = topics.reduce((sum, { states }) => sum + states[state], 0);
    if (count === 0) continue;
    const missing = new Set<NodeId>();
    for (const { snapshot } of topics) {
      for (const partition of snapshot.partitions) {
        if (partitionState(partition, snapshot) !== state) continue;
        for (const node of partition.replicas) {
          if (state === 'offline' || !partition.isr.includes(node)) missing.add(node);
        }
      }
    }
    const names = few(topics.map(({ subject }) => subject.name));
    const nodes = [...missing].sort((a, b) => String(a).localeCompare(String(b), 'en', { numeric: true }));
    const reason =
      nodes.length > 0 ? `Missing: node ${few(nodes)}.` : 'The topic has fewer replicas than its minimum.';
    yield {
      rule,
      severity,
      target: view.subject,
      message: `${topics[0]!.queue ? `${counted(count, 'queue')} (${names})` : `${counted(count, 'partition')} of ${names}`} ${count === 1 ? 'is' : 'are'} ${words}. ${reason}`,
      // A node that has just returned is still the cause, until it has caught up.
      cause: firstDown(view, nodes) ?? (nodes.length > 0 ? `node ${nodes[0]}` : undefined),
      advice,
    };
  }
}
