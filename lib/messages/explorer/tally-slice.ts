import type { FieldPath } from '@/lib/model/field-path';
import { sizeOf } from '@/lib/model/message';
import type { Matcher } from '../filters/matcher';
import { type Slice, type SliceOutcome, visitMatches } from '../scans/slice';
import { groupIdOf } from './group-ids';
import { Groups } from './groups';
import { emptyTally, type Tally } from './tally';
import { addTime } from './timeline';

export interface Grouping {
  by?: FieldPath;
  /** The field to sum. */
  of?: FieldPath;
}

/** Bounds what one answer of a worker holds, and how long the main thread spends on it. */
const MAX_GROUPS = 20_000;
const NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;

/** Avro's decimals, headers and imported CSV hold their numbers as text. */
function numberIn(data: unknown): number {
  const isNumeric =
    typeof data === 'string' ? NUMBER.test(data) : typeof data === 'number' || typeof data === 'bigint';
  return isNumeric ? Number(data) : NaN;
}

/** Counts the matches in one slice of a partition. This runs in a worker. */
export async function tallySlice(
  slice: Slice,
  { by, of }: Grouping,
  matcher: Matcher,
): Promise<SliceOutcome & { tally: Tally }> {
  const tally = emptyTally();
  const groups = new Groups();
  const decodes = [by, of].some((path) => path?.[0] === 'value' || path?.[0] === 'key');
  const [groupOf, figureOf] = [by, of].map((path) => path && matcher.readerOf(path));
  // Neighbours often share their millisecond, and then go on the timeline together.
  const run = { timeMs: -1, count: 0 };
  const outcome = await visitMatches(
    slice,
    matcher,
    (fields) => {
      const { message } = fields;
      const sizeBytes = sizeOf(message);
      tally.matched++;
      if (message.value === null) tally.tombstones++;
      if (message.key === null) tally.keyless++;
      tally.sizeBytes += sizeBytes;
      tally.largestBytes = Math.max(tally.largestBytes, sizeBytes);
      tally.sizes[32 - Math.clz32(Math.max(0, sizeBytes - 1))]!++;
      if (message.timestampMs !== run.timeMs) {
        addTime(tally.timeline, run.timeMs, run.count);
        run.timeMs = message.timestampMs;
        run.count = 0;
      }
      run.count++;

      const row = groups.rowOf(groupOf ? groupIdOf(groupOf(fields)) : '');
      const number = figureOf ? numberIn(figureOf(fields)) : NaN;
      groups.add(row, 1, Number(Number.isFinite(number)), number, number, number);
      if (fields.problem) matcher.noteFailure(fields);
      return groups.ids.length >= MAX_GROUPS;
    },
    decodes,
  );
  addTime(tally.timeline, run.timeMs, run.count);
  return { ...outcome, tally: { ...tally, groups: groups.pack() } };
}
