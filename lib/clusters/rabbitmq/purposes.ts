/** Tells the queues where messages are meant to sit from those where sitting is a fault. */
import { qualify } from '@/lib/model/queue-names';
import type { QueueSnapshot } from '@/lib/model/queue-snapshot';
import { type Binding, matchesTopic } from '@/lib/model/routing';
import type { QueueAnswer } from './answers';
import { limitOf, settingOf } from './queue-settings';

const NAMED_AS_DELAY = /retry|delay|wait/i;

export const deadLetterExchangeOf = (queue: QueueAnswer): string | undefined =>
  settingOf(queue, 'dead-letter-exchange');

/** Both by qualified name. */
export interface DeadLetterRoutes {
  /** Any other queue is for work. */
  purposes: Map<string, QueueSnapshot['purpose']>;
  /** The queues whose dead letters each one gets. */
  senders: Map<string, string[]>;
}

export function deadLetterRoutesOf(queues: QueueAnswer[], bindings: Binding[]): DeadLetterRoutes {
  const bound = new Map<string, Binding[]>();
  for (const binding of bindings.filter(({ destinationType }) => destinationType === 'queue')) {
    const source = qualify({ name: binding.source, vhost: binding.vhost });
    (bound.get(source) ?? bound.set(source, []).get(source)!).push(binding);
  }

  function targetsOf(queue: QueueAnswer): string[] {
    const { vhost } = queue;
    const [exchange, key] = [deadLetterExchangeOf(queue)!, settingOf(queue, 'dead-letter-routing-key')];
    if (exchange === '') return key === undefined ? [] : [qualify({ name: key, vhost })];
    const all = bound.get(qualify({ name: exchange, vhost })) ?? [];
    // A queue that dead-letters into its own exchange says nothing about its neighbours there.
    if (key === undefined && all.some(({ destination }) => destination === queue.name)) return [];
    return all
      .filter(({ routingKey }) => key === undefined || routingKey === '' || matchesTopic(routingKey, key))
      .map(({ destination }) => qualify({ name: destination, vhost }));
  }

  const sending = queues.filter((queue) => deadLetterExchangeOf(queue) !== undefined);
  const targets = new Map(sending.map((queue) => [queue, targetsOf(queue)]));
  const senders = new Map<string, string[]>();
  for (const [queue, names] of targets)
    for (const name of names) (senders.get(name) ?? senders.set(name, []).get(name)!).push(qualify(queue));
  const delays = (queue: QueueAnswer): boolean =>
    !queue.message_stats?.deliver &&
    (NAMED_AS_DELAY.test(queue.name) ||
      (limitOf(queue, 'message-ttl') !== null && senders.has(qualify(queue))));

  const purposes = new Map<string, QueueSnapshot['purpose']>();
  for (const queue of sending.filter((sender) => !delays(sender)))
    for (const target of targets.get(queue)!) purposes.set(target, 'deadLetters');
  // One that has a dead-letter exchange of its own is a stage, not an end.
  for (const queue of sending) purposes.set(qualify(queue), delays(queue) ? 'delay' : 'work');
  return { purposes, senders };
}
