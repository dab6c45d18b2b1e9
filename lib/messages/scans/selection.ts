/** Turns what a caller selects into offsets. They are fixed at the start, so that a scan ends however fast its topic grows. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { PartitionRange } from '@/lib/clusters/cluster';
import type { MessageSelection } from '@/lib/model/api/messages';
import { time } from '@/lib/model/api/values';
import { Refusal } from '@/lib/support/refusal';
import { counted, few } from '@/lib/support/words';
import type { TopicReader } from '../reader';
import { countOffsets, type Span } from './partition-reader';
import type { TimeWindow } from './slice';

/** Most transactions last a moment, so a scan gives those that are open the time to end. */
export const TRANSACTION_WAIT_MS = { page: 300, whole: 2000 };
const TRANSACTION_POLL_MS = 100;

/** By partition: the boundary between two offsets. */
export type Positions = Map<number, number>;

export interface Ranges {
  ranges: PartitionRange[];
  /** Names the partitions that are offline, if any are. */
  offline: string[];
}

export interface Selected {
  spans: Span[];
  window: TimeWindow;
  /** What the spans lack, in words. */
  offline: string[];
  heldBack: string[];
}

export function timeOf(text: string | undefined): number | undefined {
  return time.safeParse(text).success ? Date.parse(text!) : undefined;
}

export async function findRanges(
  reader: TopicReader,
  only: number | undefined,
  waitMs: number,
): Promise<Ranges> {
  const { log, topic } = reader;
  const wanted = reader.outline().partitions.filter((id) => (only ?? id) === id);
  if (only !== undefined && wanted.length === 0)
    throw new Refusal('invalid_request', `partition: ${topic} has no partition ${only}.`);
  const look = async (): Promise<PartitionRange[]> =>
    (await log.ranges(topic)).filter(({ partition }) => (only ?? partition) === partition);

  let ranges = await look();
  const written = new Map(
    ranges.map(({ partition, endOffset, heldBack = 0 }) => [partition, endOffset + heldBack]),
  );
  const deadlineMs = performance.now() + waitMs;
  while (ranges.some(({ heldBack }) => heldBack) && performance.now() < deadlineMs) {
    await sleep(TRANSACTION_POLL_MS);
    // What was written after the scan began is no part of it, held back or not.
    ranges = (await look()).map((range) => ({
      ...range,
      heldBack: Math.max(0, (written.get(range.partition) ?? 0) - range.endOffset),
    }));
  }
  const online = new Set(ranges.map(({ partition }) => partition));
  const missing = wanted.filter((id) => !online.has(id));
  return {
    ranges,
    offline: missing.length > 0 ? [`Offline, and so left out: partition ${few(missing)}.`] : [],
  };
}

/** As a list of problems, which is empty if no transaction holds anything back. */
export function describeHeldBack(ranges: PartitionRange[]): string[] {
  const held = ranges.filter(({ heldBack }) => heldBack);
  if (held.length === 0) return [];
  const messages = counted(
    held.reduce((sum, { heldBack }) => sum + heldBack!, 0),
    'newer message',
  );
  const partitions = few(held.map(({ partition }) => partition));
  return [
    `An open transaction holds back up to ${messages} in partition ${partitions}. Nobody can read past it until it ends.`,
  ];
}

export async function positionsAt(
  reader: TopicReader,
  ranges: PartitionRange[],
  timeMs: number,
): Promise<Positions> {
  return mapRanges(ranges, ({ partition }) => reader.log.offsetAt(reader.topic, partition, timeMs));
}

/** Where each partition is first read. What `from` names is included in either direction. */
export async function startingPositions(
  reader: TopicReader,
  ranges: PartitionRange[],
  from: string,
  backward: boolean,
): Promise<Positions> {
  const inclusive = Number(backward);
  if (from === 'earliest') return mapRanges(ranges, ({ startOffset }) => startOffset);
  if (from === 'latest') return mapRanges(ranges, ({ endOffset }) => endOffset);
  if (/^\d{1,15}$/.test(from)) return mapRanges(ranges, () => Number(from) + inclusive);
  const timeMs = timeOf(from);
  if (timeMs !== undefined) return positionsAt(reader, ranges, timeMs + inclusive);

  const [, kind, name = ''] = /^(group|channel):(.*)$/s.exec(from) ?? [];
  if (!kind)
    throw new Refusal(
      'invalid_request',
      'from: Use earliest, latest, an offset, an ISO 8601 time with its zone, group:ID or channel:NAME.',
    );
  const commits = kind === 'group' ? reader.outline().commitsOf(name) : undefined;
  if (commits)
    return mapRanges(ranges, ({ partition, startOffset }) => commits.get(partition) ?? startOffset);
  const oldest = kind === 'channel' ? reader.outline().oldestUnfinishedOf(name) : undefined;
  if (oldest === undefined) throw new Refusal('not_found', `No ${kind} "${name}" reads ${reader.topic}.`);
  if (oldest === null) return startingPositions(reader, ranges, 'latest', backward);
  const positions = await positionsAt(reader, ranges, oldest.timestampMs);
  return mapRanges(ranges, ({ partition }) =>
    partition === oldest.partition ? oldest.offset : positions.get(partition)!,
  );
}

/** Each position is kept within its partition's range. */
export async function mapRanges(
  ranges: PartitionRange[],
  positionOf: (range: PartitionRange) => Promise<number> | number,
): Promise<Positions> {
  const entries = ranges.map(async (range): Promise<[number, number]> => [
    range.partition,
    Math.min(range.endOffset, Math.max(range.startOffset, await positionOf(range))),
  ]);
  return new Map(await Promise.all(entries));
}

/**
 * Nothing before the first message of a time can be later than it, so a window's start bounds the offsets.
 * Its end does not, as an old time may follow a newer one, unless the caller vouches for the order.
 */
export async function narrowToWindow(
  reader: TopicReader,
  ranges: PartitionRange[],
  spans: Span[],
  { minMs, maxMs }: TimeWindow,
  assumeOrdered = false,
): Promise<Span[]> {
  const lows = minMs === undefined ? undefined : await positionsAt(reader, ranges, minMs);
  const highs =
    maxMs === undefined || !assumeOrdered ? undefined : await positionsAt(reader, ranges, maxMs + 1);
  return spans.map(({ partition, low, high }) => ({
    partition,
    low: Math.max(low, lows?.get(partition) ?? low),
    high: Math.min(high, highs?.get(partition) ?? high),
  }));
}

export function windowOf({ from, until }: Pick<MessageSelection, 'from' | 'until'>): TimeWindow {
  return { minMs: timeOf(from), maxMs: timeOf(until) };
}

/** For scans that go forward through a whole selection. */
export async function select(
  reader: TopicReader,
  selection: MessageSelection,
  waitMs = TRANSACTION_WAIT_MS.whole,
): Promise<Selected> {
  await reader.checkFilter();
  const { ranges, offline } = await findRanges(reader, selection.partition, waitMs);
  const starts = await startingPositions(reader, ranges, selection.from, false);
  const window = windowOf(selection);
  const whole = ranges.map(({ partition, endOffset }) => ({
    partition,
    low: starts.get(partition)!,
    high: endOffset,
  }));
  const spans = await narrowToWindow(reader, ranges, whole, { maxMs: window.maxMs }, selection.assumeOrdered);
  const reachesEnd = ranges.filter(({ endOffset }, index) => spans[index]!.high === endOffset);
  return { spans, window, offline, heldBack: describeHeldBack(reachesEnd) };
}

/** For exports and copies, which must not lack a partition. */
export async function selectWhole(reader: TopicReader, selection: MessageSelection): Promise<Selected> {
  const selected = await select(reader, selection);
  if (selected.offline[0])
    throw new Refusal(
      'partition_offline',
      `${selected.offline[0]} Wait for it, or choose another partition.`,
    );
  return selected;
}

/** About that many of the newest offsets, from each partition by its share. */
export function newestOf(spans: Span[], offsets: number): Span[] {
  const share = Math.min(1, offsets / countOffsets(spans));
  return spans.map((span) => ({ ...span, low: span.high - Math.ceil((span.high - span.low) * share) }));
}
