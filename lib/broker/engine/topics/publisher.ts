import { type MessagePosition, type NewMessage, sizeOf } from '@/lib/model/message';
import { Refusal } from '@/lib/support/refusal';
import type { InTurn } from '@/lib/support/turns';
import { attribute, codec, recordCount } from '@/lib/wire/records/batch';
import { BatchBuilder } from '@/lib/wire/records/batch-builder';
import { partitionForKey } from '@/lib/wire/records/partitioner';
import type { Channels } from '../channels/channels';
import { type Clock, oncePerTurn } from '../clock';
import type { Acks, Partition } from '../replication/partition';
import { dueHeader } from '../channels/due-header';
import type { TimeSlices } from '../time-slices';
import { admitBatch, checkTimestamp, keyRequired, recompress } from './produced-batch';
import { RecentProducers } from './recent-producers';
import type { TopicSettings } from './topic-config';

/** Growing a batch copies it, and a retry reads all of it, so batches stop growing here. */
const FULL_BATCH_BYTES = 32 * 1024;

/** What publishing needs from the topic. */
interface Destination {
  readonly clock: Clock;
  readonly slices: TimeSlices;
  readonly settings: TopicSettings;
  readonly partitions: readonly Partition[];
  readonly channels: Channels;
  partition(id: number): Partition;
  noteGrowth(bytes: number): void;
}

const atOnce: InTurn = async (step) => step();

/** A batch that is still taking messages, with one promise for all who wait on it. */
class OpenBatch {
  readonly builder = new BatchBuilder();
  hasDeferred = false;
  fromNsq = false;
  payloadBytes = 0;
  settle!: (baseOffset: Promise<number>) => void;
  readonly baseOffset = new Promise<number>((resolve) => (this.settle = resolve));
}

/** The ways into a topic. What arrives for a partition within one turn becomes one batch. */
export class Publisher {
  /** Counters of what was acknowledged. */
  published = 0;
  publishedBytes = 0;
  readonly producers: RecentProducers;
  private readonly open = new Map<Partition, OpenBatch>();
  private turn = 0;
  private readonly schedule: () => void;

  constructor(private readonly topic: Destination) {
    this.producers = new RecentProducers(topic.clock);
    this.schedule = oncePerTurn(topic.clock, () => this.appendOpenBatches());
  }

  /** Checks every message before it takes any. Retention spares what came over NSQ until it has had a consumer. */
  async publish(messages: readonly NewMessage[], { fromNsq = false } = {}): Promise<MessagePosition[]> {
    const targets = messages.map((message) => this.check(message));
    for (const partition of new Set(targets)) partition.checkWritable('all', 0);
    const { clock, settings } = this.topic;
    const nowMs = clock.now();
    const placed = messages.map(
      ({ value, key = null, headers = [], delayMs = 0, timestampMs = nowMs }, index) => {
        const batch = this.batchFor(targets[index]!);
        batch.builder.add({
          timestampMs: settings.stampsAppendTime ? nowMs : timestampMs,
          headers: delayMs > 0 ? [...headers, dueHeader(nowMs + Math.ceil(delayMs))] : headers,
          key,
          value,
        });
        batch.fromNsq ||= fromNsq;
        batch.hasDeferred ||= delayMs > 0;
        batch.payloadBytes += value?.length ?? 0;
        return { batch, delta: batch.builder.count - 1 };
      },
    );
    const batches = [...new Set(placed.map(({ batch }) => batch))];
    const baseOffsets = new Map(
      await Promise.all(batches.map(async (batch) => [batch, await batch.baseOffset] as const)),
    );
    return placed.map(({ batch, delta }, index) => ({
      partition: targets[index]!.id,
      offset: baseOffsets.get(batch)! + delta,
    }));
  }

  /**
   * The fast way for NSQ's bare values, which are copied at once: `spans` holds the start and end of
   * each in `source`. Calls of one turn may share their promise. It throws where it can refuse at once.
   */
  publishValues(source: Buffer, spans: readonly number[]): Promise<unknown> {
    const { settings, clock } = this.topic;
    if (settings.compacts) throw keyRequired();
    let payloadBytes = 0;
    for (let index = 0; index < spans.length; index += 2) {
      const size = spans[index + 1]! - spans[index]!;
      if (size > settings.maxMessageBytes) throw this.tooLarge();
      payloadBytes += size;
    }
    if (spans.length === 0) return Promise.resolve();
    const batch = this.batchFor(this.nextInTurn());
    batch.builder.addValues(source, spans, clock.now());
    batch.fromNsq = true;
    batch.payloadBytes += payloadBytes;
    return batch.baseOffset;
  }

  /**
   * Takes over a Kafka producer's batch, which must not be reused, and gives its first offset.
   * Checking a batch may pause, so a client that sends several keeps their order with `inTurn`.
   * `check` has the last word, in the turn of the append.
   */
  async produce(
    partition: Partition,
    batch: Buffer,
    acks: Acks,
    { inTurn = atOnce, check }: { inTurn?: InTurn; check?: () => void } = {},
  ): Promise<number> {
    const { settings, clock, slices } = this.topic;
    const { durable } = await inTurn(async () => {
      await admitBatch(batch, settings, clock.now(), slices);
      const stored =
        (settings.codec ?? codec(batch)) === codec(batch) ? batch : await recompress(batch, settings);
      check?.();
      return { durable: partition.append(stored, acks) };
    });
    const offset = await durable;
    this.count(recordCount(batch), batch.length);
    return offset;
  }

  appendOpenBatches(): void {
    for (const [partition, batch] of this.open) this.append(partition, batch);
  }

  private check(message: NewMessage): Partition {
    const { key, partition, timestampMs } = message;
    const { partitions, settings, clock } = this.topic;
    if (settings.compacts && !key) throw keyRequired();
    if (timestampMs !== undefined) checkTimestamp(timestampMs, settings, clock.now());
    if (sizeOf(message) > settings.maxMessageBytes) throw this.tooLarge();
    if (partition !== undefined) return this.topic.partition(partition);
    return key ? partitions[partitionForKey(key, partitions.length)]! : this.nextInTurn();
  }

  /** Passes over partitions that would refuse, as long as another would not. */
  private nextInTurn(): Partition {
    const { partitions } = this.topic;
    for (let tried = 1; ; tried++) {
      const partition = partitions[(this.turn = (this.turn + 1) % partitions.length)]!;
      if (tried === partitions.length || partition.hasEnoughInSync) return partition;
    }
  }

  private batchFor(partition: Partition): OpenBatch {
    let batch = this.open.get(partition);
    if (batch && batch.builder.sizeBytes < FULL_BATCH_BYTES) return batch;
    if (batch) this.append(partition, batch);
    this.open.set(partition, (batch = new OpenBatch()));
    this.schedule();
    return batch;
  }

  private append(
    partition: Partition,
    { builder, settle, payloadBytes, hasDeferred, fromNsq }: OpenBatch,
  ): void {
    this.open.delete(partition);
    const batch = builder.finish(fromNsq ? attribute.fromNsq : 0);
    settle(
      partition.append(batch, 'all').then((offset) => {
        this.count(builder.count, payloadBytes);
        if (hasDeferred) for (const channel of this.topic.channels) channel.takeDeferred(partition, batch);
        return offset;
      }),
    );
  }

  private count(messages: number, bytes: number): void {
    this.published += messages;
    this.publishedBytes += bytes;
    this.topic.noteGrowth(bytes);
  }

  private tooLarge(): Refusal {
    return new Refusal(
      'too_large',
      `A message exceeds max.message.bytes, which is ${this.topic.settings.maxMessageBytes}.`,
    );
  }
}
