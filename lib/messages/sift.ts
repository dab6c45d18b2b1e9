import { type StoredMessage, sizeOf } from '@/lib/model/message';
import { isRefusal } from '@/lib/support/refusal';
import { baseOffset, maxTimestamp, nextOffset, splitBatches } from '@/lib/wire/records/batch';
import { RecordCursor } from '@/lib/wire/records/record-cursor';
import type { Matcher } from './matcher';

export interface SiftRequest {
  batches: Uint8Array;
  partition: number;
  /** The offsets to consider: from `low`, and before `high`. */
  low: number;
  high: number;
  /** Start with the newest. */
  backward: boolean;
  maxMessages: number;
  maxBytes: number;
}

export interface Sifted {
  /** In the order of reading. */
  messages: StoredMessage[];
  /** Where a limit cut the work short: the first offset not done, or going backward the last one done. */
  stoppedAt: number | null;
  /** About how far in time the reading has come. */
  frontierMs: number | null;
  unreadable: string[];
  filterFailure: string | undefined;
}

/** Keeps a worker from staying long with one scan. */
const TIME_SLICE_MS = 200;

/** Picks the matching messages out of a run of batches. */
export async function sift(request: SiftRequest, matcher: Matcher): Promise<Sifted> {
  const { partition, low, high, backward, maxMessages, maxBytes } = request;
  const result: Sifted = {
    messages: [],
    stoppedAt: null,
    frontierMs: null,
    unreadable: [],
    filterFailure: undefined,
  };
  const deadlineMs = performance.now() + TIME_SLICE_MS;
  const batches = splitBatches(request.batches).filter(
    (batch) => nextOffset(batch) > low && baseOffset(batch) < high,
  );
  const cursor = new RecordCursor();
  let sizeBytes = 0;
  let tested = 0;

  scanning: for (const batch of backward ? batches.reverse() : batches) {
    let candidates: StoredMessage[] = [];
    try {
      candidates = findCandidates(cursor.open(batch), request, matcher.needle);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      result.unreadable.push(
        `Offsets ${baseOffset(batch)} to ${nextOffset(batch) - 1} of partition ${partition} cannot be read: ${error.message}`,
      );
    }
    for (const message of backward ? candidates.reverse() : candidates) {
      const schemaArrives = matcher.prepare(message);
      if (schemaArrives) await schemaArrives;
      if (matcher.matches(message)) {
        result.messages.push(message);
        sizeBytes += sizeOf(message);
      }
      if (
        result.messages.length >= maxMessages ||
        sizeBytes >= maxBytes ||
        (++tested % 16 === 0 && performance.now() > deadlineMs)
      ) {
        result.stoppedAt = backward ? message.offset : message.offset + 1;
        result.frontierMs = message.timestampMs;
        break scanning;
      }
    }
    if (maxTimestamp(batch) >= 0) result.frontierMs = maxTimestamp(batch);
  }
  return { ...result, messages: compact(result.messages, sizeBytes), filterFailure: matcher.failure };
}

/** One search through the batch's bytes finds the few records that are worth a look. */
function findCandidates(
  cursor: RecordCursor,
  { partition, low, high }: SiftRequest,
  needle: Buffer | undefined,
): StoredMessage[] {
  const candidates: StoredMessage[] = [];
  let hit = needle ? cursor.bytes.indexOf(needle) : 0;
  while (hit >= 0 && cursor.next() && cursor.offset < high) {
    if (hit >= cursor.recordEnd) continue;
    if (cursor.offset >= low) candidates.push(cursor.message(partition));
    if (needle) hit = cursor.bytes.indexOf(needle, cursor.recordEnd);
  }
  return candidates;
}

/** Moves the messages into one buffer of their own, since a view takes all that it is a view of to another thread. */
function compact(messages: StoredMessage[], sizeBytes: number): StoredMessage[] {
  const store = new Uint8Array(sizeBytes);
  let used = 0;
  const move = (bytes: Uint8Array | null): Uint8Array | null => {
    if (!bytes) return null;
    store.set(bytes, used);
    return store.subarray(used, (used += bytes.length));
  };
  return messages.map((message) => ({
    ...message,
    key: move(message.key),
    value: move(message.value),
    headers: message.headers.map(({ name, value }) => ({ name, value: move(value) })),
  }));
}
