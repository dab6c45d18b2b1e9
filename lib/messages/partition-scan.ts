import type { StoredMessage } from '@/lib/model/message';
import { isRefusal } from '@/lib/support/refusal';
import { baseOffset, splitBatches } from '@/lib/wire/records/batch';
import { isFiltered } from './matcher';
import type { LogReader } from './reader';
import type { Sifted } from './sift';

/** The offsets of one partition from `low`, and before `high`. */
export interface Span {
  partition: number;
  low: number;
  high: number;
}

export function countOffsets(spans: readonly Span[]): number {
  return spans.reduce((sum, { low, high }) => sum + Math.max(0, high - low), 0);
}

export interface ScanBudget {
  maxMessages: number;
  maxBytes: number;
}

interface Stretch {
  batches: Uint8Array;
  low: number;
  high: number;
}

const FIRST_SLICE_BYTES = 32 * 1024;
const MAX_SLICE_BYTES = 4 * 1024 ** 2;

/** Reads one partition in one direction. `span` is what is left to read, and shrinks from that end. */
export class PartitionScan {
  readonly span: Span;
  scannedBytes = 0;
  /** Whether messages of its span were removed before it came to them. */
  overtaken = false;
  /** Read and not yet taken, with the next one last. */
  private matches: StoredMessage[] = [];
  private frontierMs: number;
  private sliceBytes = FIRST_SLICE_BYTES;
  /** How many offsets to step back, aiming at one slice. */
  private window = 128;

  constructor(
    private readonly reader: LogReader,
    span: Span,
    private readonly backward: boolean,
  ) {
    this.span = { ...span };
    this.frontierMs = backward ? Infinity : -Infinity;
  }

  get head(): StoredMessage | undefined {
    return this.matches.at(-1);
  }

  get done(): boolean {
    return !this.head && this.span.low >= this.span.high;
  }

  /** The time of its next match; or, before that is found, of the place that the search has reached. */
  get timeMs(): number {
    return this.head?.timestampMs ?? this.frontierMs;
  }

  /** The boundary between what was taken and what was not. */
  get position(): number {
    const { head, span } = this;
    return this.backward ? (head ? head.offset + 1 : span.high) : (head?.offset ?? span.low);
  }

  take(): StoredMessage {
    return this.matches.pop()!;
  }

  /** Reads on by one slice, which may hold no match. */
  async advance(budget: ScanBudget): Promise<Sifted | undefined> {
    const { span, backward } = this;
    const { log, lens, run } = this.reader;
    let stretch: Stretch;
    try {
      stretch = await (backward ? this.readBefore() : this.readFrom(span.low));
    } catch (error) {
      if (!isRefusal(error) || error.code !== 'offset_out_of_range') throw error;
      // Retention, or an operator, has moved the log's start since the scan began.
      const range = (await log.ranges(lens.topic)).find(({ partition }) => partition === span.partition);
      if (!range || (range.startOffset <= span.low && range.endOffset >= span.high)) throw error;
      this.overtaken = true;
      span.low = Math.max(span.low, range.startOffset);
      span.high = Math.min(span.high, range.endOffset);
      return undefined;
    }
    const readBytes = stretch.batches.length;
    const sifted = await run('sift', lens, { ...stretch, ...budget, partition: span.partition, backward });
    if (backward) span.high = sifted.stoppedAt ?? stretch.low;
    else span.low = sifted.stoppedAt ?? stretch.high;
    this.matches = sifted.messages.toReversed();
    this.frontierMs = sifted.frontierMs ?? this.frontierMs;
    this.scannedBytes += readBytes;

    const growth = sifted.stoppedAt !== null ? 0.5 : isFiltered(lens.filter) ? 4 : 2;
    this.sliceBytes = Math.min(MAX_SLICE_BYTES, Math.max(FIRST_SLICE_BYTES, this.sliceBytes * growth));
    const offsets = stretch.high - stretch.low;
    this.window = Math.ceil(offsets * Math.min(16, (0.8 * this.sliceBytes) / readBytes));
    return sifted;
  }

  private async readFrom(low: number): Promise<Stretch> {
    const { span } = this;
    const { batches, nextOffset } = await this.reader.log.read(
      this.reader.lens.topic,
      span.partition,
      low,
      this.sliceBytes,
    );
    // A log that gives nothing ends here, as it does before an open transaction.
    return { batches, low, high: nextOffset > low ? Math.min(span.high, nextOffset) : span.high };
  }

  /** Logs read only forward. So step back, and if that slice falls short of the top, step back less. */
  private async readBefore(): Promise<Stretch> {
    const { span } = this;
    for (let low = Math.max(span.low, span.high - this.window); ;) {
      const stretch = await this.readFrom(low);
      if (stretch.high === span.high) return this.fitToBatches(stretch);
      low = Math.max(stretch.high, span.high - Math.ceil((stretch.high - low) * 0.8));
    }
  }

  /**
   * A slice starts at a batch and may run far past the top. Taking all of the first batch and none of
   * the excess reads nothing twice, and gives the next step back a true measure of bytes for each offset.
   */
  private fitToBatches({ batches, low, high }: Stretch): Stretch {
    const wanted = splitBatches(batches).filter((batch) => baseOffset(batch) < high);
    const firstOffset = wanted[0] ? baseOffset(wanted[0]) : low;
    return {
      batches: batches.subarray(
        0,
        wanted.reduce((bytes, batch) => bytes + batch.length, 0),
      ),
      low: Math.max(this.span.low, Math.min(low, firstOffset)),
      high,
    };
  }
}
