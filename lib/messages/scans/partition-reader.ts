import { setTimeout as sleep } from 'node:timers/promises';
import { isRefusal, Refusal } from '@/lib/support/refusal';
import { baseOffset, splitBatches } from '@/lib/wire/records/batch';
import { totalBytes } from '@/lib/support/bytes';
import type { TopicReader } from '../reader';
import { pack, packedBytes } from './packed-messages';
import type { ScanMemory } from './scan-memory';
import type { Slice, SliceOutcome, TimeWindow } from './slice';

/** The offsets of one partition from `low`, and before `high`. */
export interface Span {
  partition: number;
  low: number;
  high: number;
}

export function countOffsets(spans: readonly Span[]): number {
  return spans.reduce((sum, { low, high }) => sum + Math.max(0, high - low), 0);
}

export interface ReadPlan {
  backward: boolean;
  window: TimeWindow;
  memory: ScanMemory;
}

type Stretch = Pick<Slice, 'records' | 'low' | 'high'>;

export const FIRST_SLICE_BYTES = 32 * 1024;
/** A log gives whole batches, however little is asked for, and Kafka's usually hold up to this. */
const USUAL_BATCH_BYTES = 1024 ** 2;
/** A cluster that gives nothing, and names no quota as the reason, is asked again for this long. */
export const PATIENCE_MS = 120_000;
const RETRY_MS = { least: 20, most: 500 };
/** How long after its last pause a scan still says that it is being held up. */
const NOTICE_MS = 3000;

const sizeOfRecords = ({ records }: Stretch): number =>
  records instanceof Uint8Array ? records.length : packedBytes(records);

/** Reads one partition in one direction, a slice at a time. `span` is what is left, and shrinks from that end. */
export class PartitionReader {
  readonly span: Span;
  scannedBytes = 0;
  /** Whether messages of its span were removed before it came to them. */
  overtaken = false;
  /** Why it last had to wait, and until when that is worth telling. */
  delay: { reason: string; untilMs: number } | undefined;
  private emptySinceMs: number | undefined;
  private lastReadBytes = USUAL_BATCH_BYTES;
  private bytesPerOffset = 256;

  constructor(
    private readonly reader: TopicReader,
    span: Span,
    private readonly plan: ReadPlan,
  ) {
    this.span = { ...span };
  }

  get isAtEnd(): boolean {
    return this.span.low >= this.span.high;
  }

  /** How much a read of that size is likely to bring. */
  likelyBytes(sliceBytes: number): number {
    return Math.max(sliceBytes, this.lastReadBytes);
  }

  /** Hands the next slice to `work`. Where the log has none to give just now, it waits a little and gives undefined. */
  async advance<Outcome extends SliceOutcome>(
    sliceBytes: number,
    work: (slice: Slice) => Promise<Outcome>,
  ): Promise<Outcome | undefined> {
    const { span, reader } = this;
    const { backward, window, memory } = this.plan;
    const step = async (): Promise<Outcome | { throttledMs: number }> => {
      const stretch = await (backward ? this.readBefore(sliceBytes) : this.readFrom(span.low, sliceBytes));
      if ('throttledMs' in stretch) return stretch;
      const readBytes = sizeOfRecords(stretch);
      const outcome = await work({ ...stretch, partition: span.partition, backward, window });
      if (backward) span.high = outcome.stoppedAt ?? stretch.low;
      else span.low = outcome.stoppedAt ?? stretch.high;
      this.scannedBytes += this.lastReadBytes = readBytes;
      this.bytesPerOffset = Math.max(this.bytesPerOffset / 16, readBytes / (stretch.high - stretch.low));
      this.emptySinceMs = undefined;
      return outcome;
    };
    try {
      const result = await (reader.isBulk
        ? memory.whileReading(reader.log, this.likelyBytes(sliceBytes), step)
        : step());
      if (!('throttledMs' in result)) return result;
      await this.waitForLog(result.throttledMs);
    } catch (error) {
      if (!isRefusal(error) || error.code !== 'offset_out_of_range' || !(await this.followLog())) throw error;
    }
    return undefined;
  }

  /** Kafka answers with nothing, and no error, when a quota is met or a tiered read is slow. */
  private async waitForLog(throttledMs: number): Promise<void> {
    const nowMs = performance.now();
    if (throttledMs > 0) this.emptySinceMs = undefined;
    else if (this.emptySinceMs === undefined && (await this.followLog())) return;
    const waitedMs = throttledMs > 0 ? 0 : nowMs - (this.emptySinceMs ??= nowMs);
    if (waitedMs > PATIENCE_MS)
      throw new Refusal(
        'unavailable',
        `The cluster has answered with no messages for ${PATIENCE_MS / 60_000} minutes, though it has more.`,
      );
    this.delay = {
      reason:
        throttledMs > 0
          ? 'A quota of the cluster is slowing the reading.'
          : 'The cluster is slow to give these messages, as from tiered storage.',
      untilMs: nowMs + NOTICE_MS,
    };
    await sleep(Math.min(RETRY_MS.most, Math.max(RETRY_MS.least, throttledMs || waitedMs / 4)));
  }

  /** Retention, or an operator, may have cut the log since the scan began. Gives whether the span had to shrink. */
  private async followLog(): Promise<boolean> {
    const { span, reader } = this;
    const range = (await reader.log.ranges(reader.topic)).find(
      ({ partition }) => partition === span.partition,
    );
    if (!range) return false;
    const endOffset = range.endOffset + (range.heldBack ?? 0);
    if (range.startOffset <= span.low && endOffset >= span.high) return false;
    span.low = Math.max(span.low, range.startOffset);
    span.high = Math.min(span.high, endOffset);
    return (this.overtaken = true);
  }

  private async readFrom(low: number, sliceBytes: number): Promise<Stretch | { throttledMs: number }> {
    const { span, reader } = this;
    const read = await reader.log.read(reader.topic, span.partition, low, sliceBytes);
    if (read.nextOffset <= low) return { throttledMs: read.throttledMs ?? 0 };
    const records = 'batches' in read ? read.batches : pack(read.messages);
    return { records, low, high: Math.min(span.high, read.nextOffset) };
  }

  /** Logs read only forward. So step back, and if that slice falls short of the top, step back less. */
  private async readBefore(sliceBytes: number): Promise<Stretch | { throttledMs: number }> {
    const { span } = this;
    const offsets = Math.ceil((0.8 * sliceBytes) / this.bytesPerOffset);
    for (let low = Math.max(span.low, span.high - offsets); ;) {
      const stretch = await this.readFrom(low, sliceBytes);
      if ('throttledMs' in stretch) return stretch;
      if (stretch.high === span.high) return this.fitToBatches(stretch);
      this.bytesPerOffset = Math.max(this.bytesPerOffset, sizeOfRecords(stretch) / (stretch.high - low));
      low = Math.max(stretch.high, span.high - Math.ceil((stretch.high - low) * 0.8));
    }
  }

  /**
   * A slice starts at a batch and may run far past the top. Taking all of the first batch and none of
   * the excess reads nothing twice, and gives the next step back a true measure of bytes for each offset.
   */
  private fitToBatches(stretch: Stretch): Stretch {
    const { records, low, high } = stretch;
    if (!(records instanceof Uint8Array)) return stretch;
    const wanted = splitBatches(records).filter((batch) => baseOffset(batch) < high);
    const firstOffset = wanted[0] ? baseOffset(wanted[0]) : low;
    return {
      records: records.subarray(0, totalBytes(wanted)),
      low: Math.max(this.span.low, Math.min(low, firstOffset)),
      high,
    };
  }
}
