/** Finds the matches in one slice of a partition. This runs in a worker. */
import { NO_TIMESTAMP, type StoredMessage, sizeOf } from '@/lib/model/message';
import { isRefusal } from '@/lib/support/refusal';
import { baseOffset, maxTimestamp, nextOffset, splitBatches } from '@/lib/wire/records/batch';
import { RecordCursor } from '@/lib/wire/records/record-cursor';
import type { FilterFailure } from '../filters/failure';
import type { Matcher } from '../filters/matcher';
import type { MessageFields } from '../filters/message-fields';
import type { Prefilter } from '../filters/prefilter';
import { pack, type PackedMessages, unpack } from './packed-messages';

/** Both ends are included. Producers choose their times, so any offset may hold any time. */
export interface TimeWindow {
  minMs?: number;
  maxMs?: number;
}

export interface Slice {
  /** Kafka's record batches, or the messages of another kind of log. */
  records: Uint8Array | PackedMessages;
  partition: number;
  /** The offsets to consider: from `low`, and before `high`. */
  low: number;
  high: number;
  /** Start with the newest. */
  backward: boolean;
  window: TimeWindow;
}

export interface SliceOutcome {
  /** Where a limit cut the work short: the first offset not done, or going backward the last one done. */
  stoppedAt: number | null;
  /** About how far in time the reading has come. */
  frontierMs: number | null;
  unreadable: string[];
  filterFailure: FilterFailure | undefined;
}

export interface MatchLimits {
  maxMessages: number;
  maxBytes: number;
}

/** Keeps a worker from staying long with one scan. */
const TIME_SLICE_MS = 200;
/** What a packed message takes besides its key, value and headers. */
const OVERHEAD_BYTES = 32;

/** Calls `visit` with each match in the order of reading, until that says it has had enough. */
export async function visitMatches(
  slice: Slice,
  matcher: Matcher,
  visit: (match: MessageFields, stored: StoredMessage) => boolean,
  visitDecodes = false,
): Promise<SliceOutcome> {
  const outcome: SliceOutcome = {
    stoppedAt: null,
    frontierMs: null,
    unreadable: [],
    filterFailure: undefined,
  };
  const deadlineMs = performance.now() + TIME_SLICE_MS;
  let tested = 0;
  for (const stored of candidates(slice, matcher.prefilter, outcome)) {
    const message = matcher.mask ? await matcher.mask.apply(stored) : stored;
    const schemaArrives = matcher.prepare(message, visitDecodes);
    if (schemaArrives) await schemaArrives;
    const match = matcher.match(message);
    if ((match && visit(match, stored)) || (++tested % 16 === 0 && performance.now() > deadlineMs)) {
      outcome.stoppedAt = slice.backward ? message.offset : message.offset + 1;
      outcome.frontierMs = message.timestampMs;
      break;
    }
  }
  return { ...outcome, filterFailure: matcher.failure };
}

export async function filterSlice(
  slice: Slice,
  { maxMessages, maxBytes }: MatchLimits,
  matcher: Matcher,
): Promise<SliceOutcome & { matches: PackedMessages }> {
  const matches: StoredMessage[] = [];
  let sizeBytes = 0;
  const outcome = await visitMatches(slice, matcher, (_, message) => {
    sizeBytes += sizeOf(message) + OVERHEAD_BYTES;
    return matches.push(message) >= maxMessages || sizeBytes >= maxBytes;
  });
  return { ...outcome, matches: pack(matches) };
}

/** The messages in range that the prefilter lets through. It notes in `outcome` what it passes. */
function* candidates(
  slice: Slice,
  prefilter: Prefilter | undefined,
  outcome: SliceOutcome,
): Iterable<StoredMessage> {
  const { records, partition, low, high, backward } = slice;
  const { minMs = -Infinity, maxMs = Infinity } = slice.window;
  const isInRange = ({ offset, timestampMs }: { offset: number; timestampMs: number }): boolean =>
    offset >= low &&
    offset < high &&
    (timestampMs === NO_TIMESTAMP || (timestampMs >= minMs && timestampMs <= maxMs));

  if (!(records instanceof Uint8Array)) {
    const messages = [...unpack(records)];
    if (backward) messages.reverse();
    yield* messages.filter(isInRange);
    outcome.frontierMs = messages.at(-1)?.timestampMs ?? null;
    return;
  }
  const batches = splitBatches(records).filter(
    (batch) => nextOffset(batch) > low && baseOffset(batch) < high,
  );
  const record = new RecordCursor();
  for (const batch of backward ? batches.reverse() : batches) {
    // Records can only be walked forward, and a page wants only the last few of them.
    const starts: number[] = [];
    try {
      record.open(batch);
      prefilter?.open(record);
      while (prefilter?.hasMore !== false && record.next() && record.offset < high) {
        if (prefilter?.keeps(record) === false || !isInRange(record)) continue;
        if (!backward) yield record.message(partition);
        else {
          // Malformed ones must show now, within this `try`.
          if (record.headerCount > 0) record.headers();
          starts.push(record.recordStart);
        }
      }
    } catch (error) {
      if (!isRefusal(error)) throw error;
      outcome.unreadable.push(
        `Offsets ${baseOffset(batch)} to ${nextOffset(batch) - 1} of partition ${partition} cannot be read: ${error.message}`,
      );
    }
    for (const start of starts.reverse()) {
      record.jumpTo(0, start);
      record.next();
      yield record.message(partition);
    }
    if (maxTimestamp(batch) >= 0) outcome.frontierMs = maxTimestamp(batch);
  }
}
