import { amount, counted } from '@/lib/support/words';
import type { ClusterView } from '../../collecting/cluster-view';
import type { Symptom } from './rule';

/** More deliveries fail than succeed. */
export function* retryStorm(view: ClusterView): Iterable<Symptom> {
  for (const { subject, requeues, timeouts, out } of view.channels) {
    const failures = (requeues.rate ?? 0) + (timeouts.rate ?? 0);
    if (failures < 1 || failures <= (out.rate ?? 0)) continue;
    yield {
      rule: 'retry_storm',
      severity: 'warning',
      target: subject,
      ...(subject.kind === 'queue'
        ? {
            message: `${amount(failures)} messages a second are delivered again, and ${amount(out.rate ?? 0)} are acknowledged.`,
            advice:
              'Find the consumer that rejects with requeue. Give the queue a dead-letter exchange, and reject without requeue what can never succeed.',
          }
        : {
            message: `${amount(failures)} deliveries a second are requeued or time out, and ${amount(out.rate ?? 0)} finish.`,
            advice:
              'Pause the channel while you repair its consumers, or give it a backoff and a limit on attempts.',
          }),
      holdMs: 20_000,
    };
  }
}

export function* keyBlocked(view: ClusterView): Iterable<Symptom> {
  for (const { subject, blockage } of view.channels) {
    if (blockage === null) continue;
    yield {
      rule: 'key_blocked',
      severity: 'warning',
      target: subject,
      message: blockage,
      advice: 'The Blocked tab shows the message that they wait behind. Repair its cause, or discard it.',
    };
  }
}

export function* deadLettersGrowing(view: ClusterView): Iterable<Symptom> {
  for (const { subject, deaths, status } of view.consumers) {
    if (!deaths.rate) continue;
    yield {
      rule: 'dead_letters_growing',
      severity: 'warning',
      target: subject,
      message: `It has ${counted(status.dead ?? 0, 'dead letter')}, growing by about ${amount(Math.round(deaths.rate * 60))} a minute.`,
      advice: 'Read the dead letters, repair the cause, and then requeue or replay them.',
      holdMs: 10_000,
    };
  }
}
