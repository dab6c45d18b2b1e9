import TinyQueue from 'tinyqueue';
import type { ScanProgress } from '@/lib/model/api/messages';
import { type StoredMessage, sizeOf } from '@/lib/model/message';
import { isRefusal } from '@/lib/support/refusal';
import { countOffsets, PartitionScan, type Span } from './partition-scan';
import type { LogReader } from './reader';

export interface ScanLimits {
  signal: AbortSignal;
  messages?: number;
  bytes?: number;
  /** After this time it reads no more, and gives what it has found. */
  deadlineMs?: number;
  /** The most messages to give at once. */
  chunk?: number;
}

const READS_AT_ONCE = 4;
const BUFFERED_MESSAGES = 4000;
const BUFFERED_BYTES = 8 * 1024 ** 2;
const CHUNK_BYTES = 1024 ** 2;
const MAX_PROBLEMS = 20;

/** Merges the matches of a topic's partitions by time, keeping each partition's own order. */
export class Scan {
  /** Why some of the messages could not be looked at. */
  readonly problems: string[] = [];
  filterFailure: string | undefined;
  private matched = 0;
  private readonly total: number;
  private readonly parts: PartitionScan[];
  private readonly queue: TinyQueue<PartitionScan>;
  private readonly failed = new Set<PartitionScan>();

  constructor(reader: LogReader, spans: Span[], backward = false) {
    this.parts = spans.map((span) => new PartitionScan(reader, span, backward));
    this.total = this.unread;
    const sign = backward ? -1 : 1;
    const order = (a: PartitionScan, b: PartitionScan): number =>
      sign * (a.timeMs === b.timeMs ? a.span.partition - b.span.partition : a.timeMs - b.timeMs);
    this.queue = new TinyQueue(
      this.parts.filter((part) => !part.done),
      order,
    );
  }

  /** By partition: the boundary between what was given and what was not. */
  get positions(): Map<number, number> {
    return new Map(this.parts.map((part) => [part.span.partition, part.position]));
  }

  get exhausted(): boolean {
    return this.parts.every((part) => part.done || this.failed.has(part));
  }

  /** Whether a partition stopped answering. */
  get interrupted(): boolean {
    return this.failed.size > 0;
  }

  /** Whether messages were removed before it came to them. */
  get overtaken(): boolean {
    return this.parts.some((part) => part.overtaken);
  }

  get progress(): ScanProgress {
    const scannedBytes = this.parts.reduce((sum, part) => sum + part.scannedBytes, 0);
    return { scanned: this.total - this.unread, scannedBytes, total: this.total, matched: this.matched };
  }

  /** Gives the matches as they are found, and an empty list whenever it has only made progress. */
  async *run({
    signal,
    messages = Infinity,
    bytes = Infinity,
    deadlineMs = Infinity,
    chunk = 1000,
  }: ScanLimits): AsyncIterable<StoredMessage[]> {
    const { queue } = this;
    let givenBytes = 0;
    while (queue.length > 0 && this.matched < messages && givenBytes < bytes) {
      signal.throwIfAborted();
      if (!queue.peek()!.head) {
        if (Date.now() < deadlineMs) await this.refill(messages - this.matched);
        else queue.pop();
      }
      const found: StoredMessage[] = [];
      const mostBytes = Math.min(bytes, givenBytes + CHUNK_BYTES);
      while (
        queue.peek()?.head &&
        this.matched < messages &&
        found.length < chunk &&
        givenBytes < mostBytes
      ) {
        const part = queue.pop()!;
        givenBytes += sizeOf(part.head!);
        found.push(part.take());
        this.matched++;
        if (!part.done) queue.push(part);
      }
      yield found;
    }
  }

  private get unread(): number {
    return countOffsets(this.parts.map(({ span }) => span));
  }

  /** Reads on in the partitions that the merge is waiting for. */
  private async refill(wanted: number): Promise<void> {
    const { queue } = this;
    const budget = {
      maxMessages: Math.min(
        wanted,
        Math.max(16, Math.ceil(Math.min(2 * wanted, BUFFERED_MESSAGES) / queue.length)),
      ),
      maxBytes: BUFFERED_BYTES / queue.length,
    };
    const due: PartitionScan[] = [];
    while (due.length < READS_AT_ONCE && queue.length > 0 && !queue.peek()!.head) due.push(queue.pop()!);
    await Promise.all(
      due.map(async (part) => {
        try {
          const sifted = await part.advance(budget);
          this.note(...(sifted?.unreadable ?? []));
          this.filterFailure ??= sifted?.filterFailure;
          if (!part.done) queue.push(part);
        } catch (error) {
          if (
            !isRefusal(error) ||
            ['too_large', 'not_found', 'invalid_request', 'forbidden'].includes(error.code)
          )
            throw error;
          this.failed.add(part);
          this.note(`Partition ${part.span.partition} was not read to its end: ${error.message}`);
        }
      }),
    );
  }

  private note(...problems: string[]): void {
    for (const problem of problems) {
      if (this.problems.length < MAX_PROBLEMS && !this.problems.includes(problem))
        this.problems.push(problem);
    }
  }
}
