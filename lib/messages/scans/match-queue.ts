import type { StoredMessage } from '@/lib/model/message';
import { isFiltered } from '../filters/failure';
import type { TopicReader } from '../reader';
import { packedBytes, type PackedMessages, unpack } from './packed-messages';
import { FIRST_SLICE_BYTES, PartitionReader, type ReadPlan, type Span } from './partition-reader';
import type { MatchLimits, SliceOutcome } from './slice';

const MAX_SLICE_BYTES = 4 * 1024 ** 2;

/** The matches of one partition that were read and not yet taken. */
export class MatchQueue {
  readonly source: PartitionReader;
  /** The next match. */
  head: StoredMessage | undefined;
  bufferedBytes = 0;
  private rest: Iterator<StoredMessage, undefined> | undefined;
  private frontierMs: number;
  private sliceBytes = FIRST_SLICE_BYTES;

  constructor(
    private readonly reader: TopicReader,
    span: Span,
    private readonly plan: ReadPlan,
  ) {
    this.source = new PartitionReader(reader, span, plan);
    this.frontierMs = plan.backward ? Infinity : -Infinity;
  }

  get isDone(): boolean {
    return !this.head && this.source.isAtEnd;
  }

  /** The time of its next match; or, before that is found, of the place that the search has reached. */
  get timeMs(): number {
    return this.head?.timestampMs ?? this.frontierMs;
  }

  /** The boundary between what was taken and what was not. */
  get position(): number {
    const { head } = this;
    const { span } = this.source;
    return this.plan.backward ? (head ? head.offset + 1 : span.high) : (head?.offset ?? span.low);
  }

  get nextReadBytes(): number {
    return this.source.likelyBytes(this.sliceBytes);
  }

  take(): StoredMessage {
    const taken = this.head!;
    this.head = this.rest!.next().value;
    if (!this.head) this.hold(undefined);
    return taken;
  }

  /** Frees the matches that wait here. They are read again when their turn comes. */
  forget(): void {
    if (!this.head) return;
    this.frontierMs = this.timeMs;
    this.source.span[this.plan.backward ? 'high' : 'low'] = this.position;
    this.hold(undefined);
  }

  /** Reads on by one slice, which may hold no match. */
  async refill(limits: MatchLimits): Promise<SliceOutcome | undefined> {
    const { reader } = this;
    const outcome = await this.source.advance(this.sliceBytes, (slice) =>
      reader.run('filterSlice', slice, limits),
    );
    if (!outcome) return undefined;
    this.hold(outcome.matches);
    this.frontierMs = outcome.frontierMs ?? this.frontierMs;
    const growth = outcome.stoppedAt === null ? 4 : 0.75;
    // Without a filter, all that is read has to be kept, unless it lies outside the window.
    const keepsAll = !isFiltered(reader.filter) && this.head !== undefined;
    const most = Math.min(MAX_SLICE_BYTES, keepsAll ? 0.8 * limits.maxBytes : Infinity);
    this.sliceBytes = Math.ceil(Math.max(FIRST_SLICE_BYTES, Math.min(most, this.sliceBytes * growth)));
    return outcome;
  }

  private hold(matches: PackedMessages | undefined): void {
    this.rest = matches && unpack(matches);
    this.head = this.rest?.next().value;
    this.bufferedBytes = matches && this.head ? packedBytes(matches) : 0;
  }
}
