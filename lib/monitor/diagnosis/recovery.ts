import type { Finding, FindingRule } from '@/lib/model/api/monitoring';
import type { ClusterView } from '../collecting/cluster-view';
import { ConsumerTracker } from '../collecting/consumer-tracker';
import { GroupTracker } from '../collecting/group-tracker';
import { SETTLED_AFTER_MS } from '../collecting/rebalances';
import type { Tracked } from '../collecting/subject';

interface Recovery {
  /** What the all-clear says. */
  words: string;
  /** After a restart, how long Sluice must watch before the rule could show the fault again. */
  watchMs?: number;
}

const recoveries: Record<FindingRule, Recovery> = {
  cluster_unreachable: { words: 'The cluster answers again.' },
  node_down: { words: 'The node is up again.' },
  node_failing: { words: 'The node reports no fault any more.' },
  quorum_lost: { words: 'The controllers have a leader again.' },
  controller_down: { words: 'The controller follows the quorum again.' },
  resource_alarm: { words: 'The alarm has cleared, and publishers go on.' },
  queue_unavailable: { words: 'The queue serves again.' },
  prefetch_held: { words: 'No consumer sits on its whole prefetch any more.', watchMs: 60_000 },
  queue_near_limit: { words: 'The queue has room again.' },
  unroutable: { words: 'No message has gone unrouted for half a minute.', watchMs: 30_000 },
  disk_filling: { words: 'The disk has room again.', watchMs: 30_000 },
  partitions_offline: { words: 'Every partition has a leader again.' },
  below_min_isr: { words: 'Every partition has enough in-sync replicas again.', watchMs: 5000 },
  under_replicated: { words: 'All replicas are in sync again.' },
  incomplete_view: { words: 'Sluice can see that part of the cluster again.' },
  hot_partition: { words: 'The partition is no longer hot.', watchMs: 15_000 },
  open_transaction: { words: 'The transaction has ended.', watchMs: 20_000 },
  connector_failed: { words: 'None of its tasks is failing any more.' },
  paused_backlog: { words: 'It has been resumed.' },
  consumer_stuck: { words: 'It is making progress again.' },
  consumer_falling_behind: { words: 'It is keeping up again.' },
  no_consumers: { words: 'Its backlog is being worked off, or is gone.' },
  messages_expired: { words: 'No more messages are being lost.', watchMs: 10_000 },
  retention_risk: { words: 'Its unread messages are no longer about to expire.', watchMs: 10_000 },
  key_blocked: { words: 'No key is blocked any more.', watchMs: 10_000 },
  retry_storm: { words: 'Most deliveries finish again.', watchMs: 10_000 },
  dead_letters_growing: { words: 'It has gained no dead letter for a minute.', watchMs: 60_000 },
  rebalance_loop: { words: 'The group has settled.', watchMs: SETTLED_AFTER_MS },
  threshold: { words: 'The figure is back within the threshold.' },
};

/**
 * For a finding whose symptom no longer shows: the words of its all-clear, or null while nothing proves
 * that it is over. A symptom also vanishes when its subject goes out of sight, and when Sluice restarts.
 */
export function recoveryOf({ rule, target, stuckOn }: Finding, view: ClusterView): string | null {
  const tracked = view.find(target);
  if (!tracked) {
    if (target.kind === 'node') return 'The node is no longer part of the cluster.';
    return view.outOfSight && ['group', 'connector'].includes(target.kind)
      ? null
      : `The ${target.kind} no longer exists.`;
  }
  const { words, watchMs = 0 } = recoveries[rule];
  if (view.watchedMs < watchMs || (tracked.outOfSight && tracked !== view)) return null;
  if (tracked instanceof GroupTracker && stuckOn && tracked.mayWaitOn(stuckOn)) return null;
  if (rule === 'consumer_stuck' || rule === 'consumer_falling_behind' || rule === 'no_consumers')
    return tracked instanceof ConsumerTracker && tracked.working ? words : null;
  return persists(rule, tracked, view) ? null : words;
}

function persists(rule: FindingRule, { subject }: Tracked, view: ClusterView): boolean {
  const { kind, name, topic = '' } = subject;
  if (rule === 'quorum_lost' || rule === 'controller_down') return (view.quorum?.leader ?? null) === null;
  if (rule === 'rebalance_loop') return view.groups.get(name)?.rebalances.count !== 0;
  if (rule !== 'paused_backlog') return false;
  const pausable =
    kind === 'channel' ? view.topics.get(topic)?.channels : kind === 'group' ? view.groups : view.topics;
  return pausable?.get(name)?.snapshot.paused ?? false;
}
