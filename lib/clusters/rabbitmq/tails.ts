import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { type NamespacedName, qualify, unqualify } from '@/lib/model/queue-names';
import { type Binding, copiesToEachBinding, DEFAULT_EXCHANGE } from '@/lib/model/routing';
import type { AmqpMessage } from '@/lib/wire/amqp/channel';
import { type NewTable, table } from '@/lib/wire/amqp/fields';
import type { ExchangesFacet } from '../queue-facets';
import type { StreamFacet } from '../cluster';
import { type Channels, explained } from './channels';
import { toStreamed } from './messages';

const TAP = 'sluice.tail.';
const PREFETCH = 1000;
const CHECK_EVERY_MS = 2000;

export const isTap = (queue: string): boolean => queue.startsWith(TAP);

type Definitions = Pick<ExchangesFacet, 'list'> & { bindingsOf(queue: NamespacedName): Promise<Binding[]> };

/**
 * A tail reads a tap: a temporary queue with the same bindings as the one it watches, and no others.
 * So it gets copies, and a message that was unroutable stays so.
 */
export class Tails implements StreamFacet {
  /** What Sluice itself sends straight to a queue, which no binding can see. */
  private readonly own = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly channels: Channels,
    private readonly definitions: Definitions,
  ) {}

  noteQueued(queue: NamespacedName, message: AmqpMessage): void {
    this.own.emit(`to ${qualify(queue)}`, message);
  }

  async open(...[topic, listener, signal]: Parameters<StreamFacet['open']>): ReturnType<StreamFacet['open']> {
    const queue = unqualify(topic);
    const { definitions } = this;
    const [bindings, exchanges] = await Promise.all([
      definitions.bindingsOf(queue),
      definitions.list(queue.vhost),
    ]);
    const sharing = exchanges.filter(
      ({ name, type }) => !copiesToEachBinding(type) && bindings.some(({ source }) => source === name),
    );
    const channel = await this.channels.open(queue.vhost, 'tail');
    const { connection } = channel;
    const show = (message: AmqpMessage): void => {
      const streamed = toStreamed(message);
      listener.message(streamed.timestampMs < 0 ? { ...streamed, timestampMs: Date.now() } : streamed);
    };
    // A binding that only the tap still had would keep messages from an alternate exchange.
    const check = setInterval(() => {
      definitions.bindingsOf(queue).then(
        (now) =>
          isDeepStrictEqual(now, bindings) ||
          stop('The queue’s bindings have changed. Start the tail again.'),
        (error: Error) => stop(error.message),
      );
    }, CHECK_EVERY_MS);
    const stop = (reason?: string): void => {
      clearInterval(check);
      this.own.off(`to ${topic}`, show);
      void connection.removeAllListeners('method').off('closed', onClosed).close();
      if (reason) listener.ended(reason);
    };
    const onClosed = (error: Error): void => stop(explained(error).message);
    try {
      const tap = TAP + randomUUID();
      // These outrank any policy, which could make a full tap refuse publishers or feed a dead-letter queue.
      await channel.declareExclusive(tap, {
        'x-queue-type': 'classic',
        'x-max-length': 10_000,
        'x-max-length-bytes': 64 * 1024 ** 2,
        'x-overflow': 'drop-head',
        'x-dead-letter-exchange': tap,
      });
      await channel.consume(
        tap,
        { prefetch: PREFETCH },
        (delivery) => (channel.acknowledge(delivery), show(delivery)),
      );
      for (const { source, routingKey, arguments: settings } of bindings)
        if (!sharing.some(({ name }) => name === source))
          await channel.bind(tap, source, routingKey, table(settings as NewTable));
      signal.throwIfAborted();
    } catch (error) {
      stop();
      throw explained(error);
    }
    this.own.on(`to ${topic}`, show);
    connection.on('closed', onClosed);
    signal.addEventListener('abort', () => stop());
    return {
      skipped: [
        {
          node: DEFAULT_EXCHANGE,
          reason: 'It takes no bindings, so what other clients send straight to this queue is not shown.',
        },
        ...sharing.map(({ name, type }) => ({
          node: name,
          reason: `An exchange of type ${type} may share messages out, so a tail could steal some.`,
        })),
      ],
    };
  }
}
