/** For clusters whose queues stand alone, and are fed by exchanges. */
import { amount, counted, duration, few } from '@/lib/support/words';
import type { ClusterView } from '../../collecting/cluster-view';
import type { QueueTracker } from '../../collecting/queue-tracker';
import { firstDown } from '../causes';
import { STUCK_AFTER_MS } from '../pace';
import type { Symptom } from './rule';

const NEAR_LIMIT = 0.9;
/** The server's counters move only every few seconds. */
const HOLDING_MS = 30_000;

const alarmAdvice = {
  memory: 'Let consumers work off the longest queues, or give the node more memory.',
  disk: 'Free space on its disk, or purge a queue that nobody needs.',
};

export function* resourceAlarm({ nodes, routing }: ClusterView): Iterable<Symptom> {
  const { blocked } = routing;
  const victims =
    blocked.length > 0 ? ` It blocks ${counted(blocked.length, 'publisher')} now: ${few(blocked)}.` : '';
  for (const { subject, snapshot } of nodes.values()) {
    for (const alarm of snapshot.alarms ?? []) {
      yield {
        rule: 'resource_alarm',
        severity: 'critical',
        target: subject,
        variant: alarm,
        message: `Node ${subject.name} has raised its ${alarm} alarm, so no node takes publishes.${victims}`,
        advice: `${alarmAdvice[alarm]} Publishers go on by themselves once the alarm clears.`,
      };
    }
  }
}

export function* queueUnavailable(view: ClusterView): Iterable<Symptom> {
  for (const { subject, queue } of view.queues) {
    if (queue.problem === null) continue;
    const { replicas = [], isr = [] } = view.topics.get(subject.name)?.partition(0) ?? {};
    const missing = replicas.filter((node) => !isr.includes(node));
    yield {
      rule: 'queue_unavailable',
      severity: 'critical',
      target: subject,
      cause: firstDown(view, replicas),
      message: queue.problem,
      advice: `${missing.length > 0 ? `Start ${few(missing)}` : 'Read the log of its node'}. Deleting the queue would give up its messages.`,
    };
  }
}

/** Who holds up a queue, as a sentence and what to do. Null if no consumer holds its whole prefetch. */
export function blameHolders(
  tracker: QueueTracker,
  leastMs = HOLDING_MS / 2,
): Pick<Symptom, 'message' | 'advice'> | null {
  const holders = tracker.holders.filter(({ forMs }) => forMs >= leastMs);
  const [first] = holders;
  if (!first) return null;
  const others =
    holders.length > 1
      ? ` So ${holders.length === 2 ? 'does' : 'do'} ${counted(holders.length - 1, 'other')}.`
      : '';
  return {
    message: `The consumer ${first.tag} at ${first.address} holds its whole prefetch of ${amount(first.prefetch)}, and has acknowledged nothing for ${duration(first.forMs)}.${others}`,
    advice: 'Read its log, and restart it or close its connection. What it holds is then delivered again.',
  };
}

/** While its fellows keep the queue moving, one consumer can sit on its messages unseen. */
export function* prefetchHeld(view: ClusterView): Iterable<Symptom> {
  for (const tracker of view.queues) {
    if (tracker.status.verdict === 'stuck' || !tracker.out.rate || tracker.queue.type === 'stream') continue;
    if (tracker.holders.filter(({ forMs }) => forMs >= HOLDING_MS).length === tracker.queue.consumers.length)
      continue;
    const blame = blameHolders(tracker, Math.max(STUCK_AFTER_MS, 3 * tracker.usualWaitMs));
    if (blame) yield { rule: 'prefetch_held', severity: 'warning', target: tracker.subject, ...blame };
  }
}

export function* queueNearLimit(view: ClusterView): Iterable<Symptom> {
  for (const { subject, queue } of view.queues) {
    const { limit, ready, readyBytes, deadLetterExchange, type } = queue;
    if (!limit || type === 'stream') continue;
    const shareOf = (used: number | null, most: number | null): number => (used && most ? used / most : 0);
    const byCount = shareOf(ready, limit.messages);
    const share = Math.max(byCount, shareOf(readyBytes, limit.bytes));
    // A queue of one is how people keep only the latest value.
    if (share < NEAR_LIMIT || limit.messages === 1) continue;
    const most = share === byCount ? counted(limit.messages!, 'message') : counted(limit.bytes!, 'byte');
    const dropsHead = limit.overflow === 'drop-head';
    const fate = !dropsHead
      ? 'refuses new messages'
      : deadLetterExchange === null
        ? 'drops its oldest messages'
        : 'dead-letters its oldest messages';
    yield {
      rule: 'queue_near_limit',
      severity: share >= 1 ? 'critical' : 'warning',
      target: subject,
      message: `It is at ${Math.min(100, Math.floor(share * 100))}% of its limit of ${most}. At the limit it ${fate}.`,
      advice: 'Add consumers, or raise the limit in its policy.',
      holdMs: 10_000,
    };
  }
}

export function* unroutable({ subject, routing }: ClusterView): Iterable<Symptom> {
  const { drops, droppers } = routing;
  if (!drops.rate) return;
  const culprits = droppers.length > 0 ? ` They come from ${few(droppers)}.` : '';
  yield {
    rule: 'unroutable',
    severity: 'warning',
    target: subject,
    message: `About ${amount(Math.ceil(drops.rate * 60))} messages a minute match no binding, and are dropped.${culprits}`,
    advice:
      'On the Exchanges page, find one that takes more than it routes, and try the routing key. Then add the missing binding, or an alternate exchange.',
    holdMs: 10_000,
  };
}
