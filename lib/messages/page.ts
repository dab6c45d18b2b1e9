import type { PageEnd, PageQuery } from '@/lib/model/api/messages';
import { decodeCursor, encodeCursor } from './cursor';
import { describeFilterFailure } from './matcher';
import type { LogReader } from './reader';
import { Scan } from './scan';
import { type ObservedTopic, select, type StartingPoint, startingPoint } from './selection';

export const MAX_PAGE_BYTES = 16 * 1024 ** 2;

export interface Page {
  scan: Scan;
  /** It is read against the order in which it is listed. */
  reversed: boolean;
  /** Where the scan stands, and how to go on from there. */
  end(): PageEnd;
}

/** A cursor holds one boundary for each partition, so the pages together hold each message exactly once. */
export async function openPage(reader: LogReader, topic: ObservedTopic, query: PageQuery): Promise<Page> {
  await reader.run('check', reader.lens);
  const cursor = query.cursor === undefined ? undefined : decodeCursor(query.cursor);
  const newestFirst =
    cursor?.newestFirst ??
    (query.direction ?? (query.from === 'latest' ? 'backward' : 'forward')) === 'backward';
  const reversed = cursor?.previous ?? false;
  const backward = newestFirst !== reversed;
  const start: StartingPoint = cursor
    ? ({ partition, startOffset, endOffset }) =>
        cursor.positions.get(partition) ?? (newestFirst ? endOffset : startOffset)
    : startingPoint(reader, topic, query.from, backward);
  const { spans, moreBehind, offline } = await select(
    reader,
    topic,
    { ...query, until: reversed ? undefined : query.until },
    start,
    backward,
  );
  const scan = new Scan(reader, spans, backward);

  // A partition that is offline for now keeps its place.
  const cursorAt = (positions: Map<number, number>, previous: boolean): string =>
    encodeCursor({ newestFirst, previous, positions: new Map([...(cursor?.positions ?? []), ...positions]) });
  const behind = moreBehind ? cursorAt(scan.positions, !reversed) : null;
  return {
    scan,
    reversed,
    end() {
      const ahead = scan.exhausted ? null : cursorAt(scan.positions, reversed);
      const unread = [...(offline ? [offline] : []), ...scan.problems];
      return {
        ...scan.progress,
        next: reversed ? behind : ahead,
        previous: reversed ? ahead : behind,
        problems: [...unread, ...describeFilterFailure(scan.filterFailure)],
        complete: scan.exhausted && unread.length === 0,
      };
    },
  };
}
