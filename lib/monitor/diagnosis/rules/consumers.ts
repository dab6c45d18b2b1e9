import { duration } from '@/lib/support/words';
import type { ClusterView } from '../../collecting/cluster-view';
import type { Symptom } from './rule';

export function* consumerTrouble(view: ClusterView): Iterable<Symptom> {
  for (const { subject: target, status, stalledMs } of view.consumers) {
    const { verdict, explanation: message, stuckOn } = status;
    if (verdict === 'stuck') {
      const place =
        stuckOn && ` It is at offset ${stuckOn.offset} of ${stuckOn.topic}, partition ${stuckOn.partition}.`;
      const advice = 'Check its clients, and the message that it waits on; skip that one if it is the cause.';
      yield {
        rule: 'consumer_stuck',
        severity: 'critical',
        target,
        message: message + (place ?? ''),
        advice,
        stuckOn,
        lastedMs: stalledMs,
      };
    } else if (verdict === 'falling_behind') {
      const advice = 'Add consumers, or find out what slowed them.';
      yield { rule: 'consumer_falling_behind', severity: 'warning', target, message, advice };
    } else if (verdict === 'no_consumers') {
      const advice = `Start a consumer, or delete the ${target.kind} if nobody needs it.`;
      // Long enough for a deploy to pass unremarked.
      yield { rule: 'no_consumers', severity: 'warning', target, message, advice, holdMs: 30_000 };
    }
  }
}

/** The oldest unread message has used up four fifths of its time. */
export function* retentionRisk(view: ClusterView): Iterable<Symptom> {
  for (const { subject, status } of view.groups.values()) {
    const { expiresInMs, age, verdict } = status;
    if (expiresInMs === null || !age || expiresInMs > age.ms / 4) continue;
    if (verdict === 'caught_up' || (status.catchUpMs ?? Infinity) < expiresInMs) continue;
    yield {
      rule: 'retention_risk',
      severity: 'critical',
      target: subject,
      message: `Its oldest unread message is ${duration(age.ms)} old, and retention may delete it ${expiresInMs > 0 ? `in ${duration(expiresInMs)}` : 'at any moment'}.`,
      advice: 'Raise retention.ms on the topic until the group has caught up.',
      holdMs: 10_000,
    };
  }
}

export function* rebalanceLoop(view: ClusterView): Iterable<Symptom> {
  for (const { subject, rebalances, snapshot } of view.groups.values()) {
    const perMinute = (rebalances.rate ?? 0) * 60;
    const looping = perMinute >= 2;
    if (!looping && !snapshot.state.includes('Rebalanc') && snapshot.state !== 'Reconciling') continue;
    yield {
      rule: 'rebalance_loop',
      severity: 'warning',
      target: subject,
      message: looping
        ? `It keeps rebalancing, about ${Math.round(perMinute)} times a minute.`
        : `It does not get past the state ${snapshot.state}.`,
      advice: 'Look for a member that crashes, or that takes longer than max.poll.interval.ms over a batch.',
      // Longer than the meter's window, so that the rebalances of one deploy have left it.
      holdMs: 150_000,
    };
  }
}
