import { sumBy } from 'es-toolkit';
import TinyQueue from 'tinyqueue';
import { type StoredMessage, sizeOf } from '@/lib/model/message';
import type { TopicReader } from '../reader';
import { MatchQueue } from './match-queue';
import type { ReadPlan, Span } from './partition-reader';
import { scanMemory } from './scan-memory';
import { ScanStatus } from './scan-status';

export interface ScanLimits {
  signal: AbortSignal;
  messages?: number;
  bytes?: number;
  /** After this long it reads no more, and gives what it has found. */
  timeMs?: number;
  /** The most to give at once. */
  chunkMessages?: number;
  chunkBytes?: number;
}

/** Each round of reads waits for the network once, so small ones go out in numbers. */
const AT_ONCE = { reads: 16, bytes: 16 * 1024 ** 2 };
/** A scan reads this far ahead at first, and further as its client shows that it takes what it is given. */
const FIRST_READ_AHEAD_BYTES = 2 * 1024 ** 2;
const MAX_PARTITION_BYTES = 1024 ** 2;

/** Merges the matches of a topic's partitions by time, keeping each partition's own order. */
export class Scan {
  readonly status: ScanStatus;
  private readonly plan: ReadPlan;
  private readonly partitions: MatchQueue[];
  /** Those that have more to give, the one whose turn it is first. */
  private readonly merge: TinyQueue<MatchQueue>;
  private givenBytes = 0;

  constructor(reader: TopicReader, spans: Span[], plan: Partial<ReadPlan> = {}) {
    this.plan = { backward: false, window: {}, memory: scanMemory, ...plan };
    this.partitions = spans.map((span) => new MatchQueue(reader, span, this.plan));
    this.status = new ScanStatus(this.partitions.map(({ source }) => source));
    const sign = this.plan.backward ? -1 : 1;
    this.merge = new TinyQueue(
      this.partitions.filter((partition) => !partition.isDone),
      (a, b) =>
        sign *
        (a.timeMs === b.timeMs ? a.source.span.partition - b.source.span.partition : a.timeMs - b.timeMs),
    );
  }

  /** By partition: the boundary between what was given and what was not. */
  get positions(): Map<number, number> {
    return new Map(this.partitions.map(({ source, position }) => [source.span.partition, position]));
  }

  get exhausted(): boolean {
    return this.partitions.every(({ isDone, source }) => isDone || this.status.hasFailed(source));
  }

  /** Gives the matches as they are found, and an empty list whenever it has only made progress. */
  async *run(limits: ScanLimits): AsyncIterable<StoredMessage[]> {
    const { signal, messages = Infinity, bytes = Infinity, timeMs = Infinity } = limits;
    const { chunkMessages = 1000, chunkBytes = 128 * 1024 } = limits;
    const { merge, status } = this;
    const deadlineMs = performance.now() + timeMs;
    try {
      while (merge.length > 0 && status.matched < messages && this.givenBytes < bytes) {
        signal.throwIfAborted();
        if (!merge.peek()!.head) {
          if (performance.now() < deadlineMs) await this.refill(messages - status.matched);
          else merge.pop();
        }
        const chunk = this.take(
          Math.min(chunkMessages, messages - status.matched),
          Math.min(chunkBytes, bytes - this.givenBytes),
        );
        this.accountForMemory();
        yield chunk;
      }
    } finally {
      this.plan.memory.release(this);
    }
  }

  /** All the matches at once, for scans whose limits keep them few. */
  async collect(limits: ScanLimits): Promise<StoredMessage[]> {
    const messages: StoredMessage[] = [];
    for await (const found of this.run(limits)) messages.push(...found);
    return messages;
  }

  private take(maxMessages: number, maxBytes: number): StoredMessage[] {
    const { merge } = this;
    const taken: StoredMessage[] = [];
    const endBytes = this.givenBytes + maxBytes;
    while (merge.peek()?.head && taken.length < maxMessages && this.givenBytes < endBytes) {
      const partition = merge.pop()!;
      this.givenBytes += sizeOf(partition.head!);
      taken.push(partition.take());
      if (!partition.isDone) merge.push(partition);
    }
    this.status.matched += taken.length;
    return taken;
  }

  /** Reads on in the partitions that the merge is waiting for. */
  private async refill(wanted: number): Promise<void> {
    const { merge, status } = this;
    const readAheadBytes = Math.min(
      this.plan.memory.shareBytes,
      FIRST_READ_AHEAD_BYTES + 8 * this.givenBytes,
    );
    const limits = {
      maxMessages: Math.min(wanted, Math.max(16, Math.ceil((4 * wanted) / merge.length))),
      maxBytes: Math.min(MAX_PARTITION_BYTES, readAheadBytes / merge.length),
    };
    const due: MatchQueue[] = [];
    const hasRoom = (): boolean =>
      due.length < AT_ONCE.reads && sumBy(due, ({ nextReadBytes }) => nextReadBytes) < AT_ONCE.bytes;
    while (hasRoom() && merge.length > 0 && !merge.peek()!.head) due.push(merge.pop()!);
    await Promise.all(due.map((partition) => status.record(partition.source, partition.refill(limits))));
    for (const partition of due)
      if (!partition.isDone && !status.hasFailed(partition.source)) merge.push(partition);
  }

  private accountForMemory(): void {
    const bytes = this.partitions.reduce((sum, { bufferedBytes }) => sum + bufferedBytes, 0);
    this.plan.memory.hold(this, bytes, () => this.partitions.forEach((partition) => partition.forget()));
  }
}
