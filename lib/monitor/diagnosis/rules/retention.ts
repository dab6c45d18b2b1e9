import { amount, counted, duration, few } from '@/lib/support/words';
import type { ClusterView } from '../../collecting/cluster-view';
import { topicsInTrouble } from './consumers';
import type { Symptom } from './rule';

/** The oldest unread message has used up four fifths of its time. */
export function* retentionRisk(view: ClusterView): Iterable<Symptom> {
  for (const group of view.groups.values()) {
    const { expiresInMs, age, verdict, catchUpMs } = group.status;
    if (expiresInMs === null || !age || expiresInMs > age.ms / 4) continue;
    if (verdict === 'caught_up' || (catchUpMs ?? Infinity) < expiresInMs) continue;
    yield {
      rule: 'retention_risk',
      severity: 'critical',
      target: group.subject,
      topics: topicsInTrouble(group),
      message: `Its oldest unread message is ${duration(age.ms)} old, and retention may delete it ${expiresInMs > 0 ? `in ${duration(expiresInMs)}` : 'at any moment'}.`,
      advice: 'Raise retention.ms on the topic until the group has caught up.',
      holdMs: 10_000,
    };
  }
}

export function* messagesExpired(view: ClusterView): Iterable<Symptom> {
  for (const { subject, expiries } of view.groups.values()) {
    if (expiries.losses.size === 0) continue;
    const topics = [...expiries.losses.keys()];
    const losses = [...expiries.losses.values()];
    const count = losses.reduce((sum, { offsets }) => sum + offsets, 0);
    yield {
      rule: 'messages_expired',
      // A loss that Sluice only found may be months old.
      severity: losses.some(({ witnessed }) => witnessed) ? 'critical' : 'warning',
      target: subject,
      topics,
      message: `${counted(count, 'message')} of ${few(topics)} ${count === 1 ? 'was' : 'were'} deleted before the group had read ${count === 1 ? 'it' : 'them'}.`,
      advice:
        "Raise the topic's retention, and have the producers send those messages again if they matter. Reset the group to the earliest offset before it restarts, or it may skip the rest too.",
    };
  }
  for (const { subject, drops, channels } of view.topics.values()) {
    if (!drops.rate || channels.size === 0) continue;
    yield {
      rule: 'messages_expired',
      severity: 'warning',
      target: subject,
      message: `It keeps its messages in memory, and drops about ${amount(Math.round(drops.rate * 60))} a minute unread.`,
      advice: 'Add consumers, or publish to a topic that is stored on disk.',
    };
  }
}
