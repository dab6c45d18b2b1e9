import type { PageEnd, PageQuery } from '@/lib/model/api/messages';
import type { TopicReader } from '../reader';
import { type Cursor, decodeCursor, encodeCursor } from './cursor';
import { Scan } from './scan';
import {
  describeHeldBack,
  findRanges,
  mapRanges,
  narrowToWindow,
  type Positions,
  positionsAt,
  startingPositions,
  timeOf,
  TRANSACTION_WAIT_MS,
} from './selection';

export interface Page {
  scan: Scan;
  /** It is read against the order in which it is listed. */
  reversed: boolean;
  /** Where the scan stands, and how to go on from there. */
  end(): Omit<PageEnd, 'nearMiss'>;
}

/** A cursor holds one boundary for each partition, so the pages together hold each message exactly once. */
export async function openPage(reader: TopicReader, query: PageQuery): Promise<Page> {
  await reader.checkFilter();
  const cursor = query.cursor === undefined ? undefined : decodeCursor(query.cursor);
  const newestFirst =
    cursor?.newestFirst ??
    (query.direction ?? (query.from === 'latest' ? 'backward' : 'forward')) === 'backward';
  const reversed = cursor?.previous ?? false;
  const backward = newestFirst !== reversed;
  const [fromMs, untilMs] = [cursor ? cursor.fromMs : timeOf(query.from), timeOf(query.until)];
  const window = newestFirst ? { minMs: untilMs, maxMs: fromMs } : { minMs: fromMs, maxMs: untilMs };
  const { ranges, offline } = await findRanges(reader, query.partition, TRANSACTION_WAIT_MS.page);

  // A message of any time may lie at the end of a partition.
  const from = backward && fromMs !== undefined ? 'latest' : query.from;
  const starts = cursor
    ? await mapRanges(
        ranges,
        (range) =>
          cursor.positions.get(range.partition) ?? (newestFirst ? range.endOffset : range.startOffset),
      )
    : await startingPositions(reader, ranges, from, backward);
  const ahead = ranges.map(({ partition, startOffset, endOffset }) => {
    const start = starts.get(partition)!;
    return backward
      ? { partition, low: startOffset, high: start }
      : { partition, low: start, high: endOffset };
  });
  const bounds = backward ? window : { maxMs: window.maxMs };
  const spans = await narrowToWindow(reader, ranges, ahead, bounds, query.assumeOrdered);
  const scan = new Scan(reader, spans, { backward, window });
  const heldBack = describeHeldBack(
    ranges.filter(({ endOffset }, index) => spans[index]!.high === endOffset),
  );

  // A partition that is offline for now keeps its place.
  const cursorAt = (positions: Positions, changes: Pick<Cursor, 'previous' | 'fromMs'>): string =>
    encodeCursor({
      newestFirst,
      ...changes,
      positions: new Map([...(cursor?.positions ?? []), ...positions]),
    });
  const hasMore = (positions: Positions, below: boolean): boolean =>
    ranges.some((range) => positions.get(range.partition) !== (below ? range.startOffset : range.endOffset));

  // Before the time that the pages start from, they go on by position alone.
  let beforeStart: string | null = null;
  if (fromMs !== undefined && (!cursor || reversed)) {
    const origin =
      !cursor && !backward ? starts : await positionsAt(reader, ranges, fromMs + Number(newestFirst));
    if (hasMore(origin, !newestFirst)) beforeStart = cursorAt(origin, { previous: true });
  }
  const turnedBack = hasMore(starts, !backward) ? cursorAt(starts, { previous: !reversed, fromMs }) : null;
  const behind = !cursor && fromMs !== undefined ? beforeStart : turnedBack;

  return {
    scan,
    reversed,
    end() {
      const { status, exhausted } = scan;
      const afterEnd = reversed ? beforeStart : null;
      const onward = exhausted ? afterEnd : cursorAt(scan.positions, { previous: reversed, fromMs });
      return {
        ...status.progress,
        next: reversed ? behind : onward,
        previous: reversed ? onward : behind,
        problems: [...offline, ...heldBack, ...status.problems],
        openTransaction: heldBack.length > 0,
        complete: exhausted && status.sawAll && offline.length + heldBack.length === 0,
      };
    },
  };
}
