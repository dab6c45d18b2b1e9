import { setTimeout as sleep } from 'node:timers/promises';
import type { MessagePosition } from '@/lib/model/message';
import { unqualify } from '@/lib/model/queue-names';
import { Refusal } from '@/lib/support/refusal';
import type { Delivery } from '@/lib/wire/amqp/channel';
import type { LogFacet, MessageSlice, PartitionRange } from '../cluster';
import type { Channels } from './channels';
import { toStreamed } from './messages';

/** The most that one chunk of a stream holds, and that AMQP lets a consumer ask for. */
const MAX_PREFETCH = 65_535;
const POLL_MS = 200;

const offsetOf = ({ properties }: Delivery): number => Number(properties.headers.get('x-stream-offset'));

/** A stream as a log with one partition. Other queues give up what they deliver, so they cannot be read this way. */
export class StreamLog implements LogFacet {
  /** By stream: how large its messages were on the last read. */
  private readonly bytesEach = new Map<string, number>();

  constructor(
    private readonly channels: Channels,
    private readonly isStream: (queue: string) => Promise<boolean>,
  ) {}

  /** RabbitMQ gives a queue no id. */
  identify(topic: string): Promise<string> {
    return Promise.resolve(topic);
  }

  async ranges(topic: string): Promise<PartitionRange[]> {
    const [[first], lastChunk] = await Promise.all([
      this.fetch(topic, 'first', 1),
      this.fetch(topic, 'last', MAX_PREFETCH),
    ]);
    const endOffset = lastChunk.length > 0 ? offsetOf(lastChunk.at(-1)!) + 1 : 0;
    return [
      { partition: 0, startOffset: first ? Math.min(offsetOf(first), endOffset) : endOffset, endOffset },
    ];
  }

  /** A stream dates its chunks, to the second. */
  async offsetAt(topic: string, _partition: number, timestampMs: number): Promise<number> {
    const [first] = await this.fetch(topic, new Date(Math.max(0, timestampMs)), 1);
    return first ? offsetOf(first) : (await this.ranges(topic))[0]!.endOffset;
  }

  async read(topic: string, partition: number, offset: number, maxBytes: number): Promise<MessageSlice> {
    const fitting = Math.ceil(maxBytes / (this.bytesEach.get(topic) ?? maxBytes / 16));
    const deliveries = await this.fetch(topic, offset, Math.min(fitting, MAX_PREFETCH));
    if (deliveries.length === 0) return { messages: [], nextOffset: offset };
    const startOffset = offsetOf(deliveries[0]!);
    if (startOffset > offset)
      throw new Refusal('offset_out_of_range', `The stream starts at offset ${startOffset}.`);
    this.bytesEach.set(
      topic,
      100 + deliveries.reduce((sum, { body }) => sum + body.length, 0) / deliveries.length,
    );
    const messages = deliveries.map((delivery) => ({
      ...toStreamed(delivery),
      partition,
      offset: offsetOf(delivery),
    }));
    return { messages, nextOffset: messages.at(-1)!.offset + 1 };
  }

  async waitBeyond(topic: string, [position]: MessagePosition[], timeoutMs: number): Promise<void> {
    for (const untilMs = Date.now() + timeoutMs; Date.now() < untilMs; await sleep(POLL_MS))
      if ((await this.fetch(topic, position?.offset ?? 0, 1)).length > 0) return;
  }

  /** The server sends what it has as soon as a consumer starts, and before it answers the next request. */
  private async fetch(
    topic: string,
    from: 'first' | 'last' | number | Date,
    most: number,
  ): Promise<Delivery[]> {
    if (!(await this.isStream(topic)))
      throw new Refusal(
        'unsupported',
        `${topic} is not a stream, so it cannot be read without taking its messages. Peek at it instead.`,
      );
    const { name, vhost } = unqualify(topic);
    return this.channels.use(vhost, 'reading', async (channel) => {
      const deliveries: Delivery[] = [];
      const tag = await channel.consume(
        name,
        { prefetch: most, settings: { 'x-stream-offset': from } },
        (delivery) => deliveries.push(delivery),
      );
      await channel.caughtUp();
      await channel.cancel(tag);
      if (deliveries.length > 0) channel.acknowledge(deliveries.at(-1)!, { andEarlier: true });
      return deliveries;
    });
  }
}
