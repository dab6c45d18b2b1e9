/** Counts messages by time in one pass, with buckets that widen as the range of times grows. */
import type { Aggregate } from '@/lib/model/api/explorer';
import { LAST_DATE_MS } from '@/lib/model/message';

const MAX_BUCKETS = 120;
const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
/** Each divides the next, so that buckets merge exactly. Beyond a day they double. */
const WIDTHS_MS = [
  1,
  5,
  10,
  50,
  100,
  500,
  SECOND,
  5 * SECOND,
  10 * SECOND,
  30 * SECOND,
  MINUTE,
  5 * MINUTE,
  10 * MINUTE,
  30 * MINUTE,
  HOUR,
  3 * HOUR,
  6 * HOUR,
  12 * HOUR,
  DAY,
];

export interface Timeline {
  widthMs: number;
  earliestMs: number;
  latestMs: number;
  /** By a bucket's start divided by its width. */
  counts: Map<number, number>;
  /** Messages without a time, or with one that no date can hold. */
  undated: number;
}

export function emptyTimeline(): Timeline {
  return { widthMs: 1, earliestMs: Infinity, latestMs: -Infinity, counts: new Map(), undated: 0 };
}

export function addTime(timeline: Timeline, timeMs: number, count = 1): void {
  if (timeMs < 0 || timeMs > LAST_DATE_MS) {
    timeline.undated += count;
    return;
  }
  if (timeMs < timeline.earliestMs || timeMs > timeline.latestMs) cover(timeline, timeMs, timeMs);
  const bucket = Math.floor(timeMs / timeline.widthMs);
  timeline.counts.set(bucket, (timeline.counts.get(bucket) ?? 0) + count);
}

export function addTimeline(into: Timeline, more: Timeline): void {
  into.undated += more.undated;
  // This makes its buckets at least as wide as the other's.
  cover(into, more.earliestMs, more.latestMs);
  for (const [bucket, count] of more.counts)
    addTime(into, Math.max(more.earliestMs, bucket * more.widthMs), count);
}

export function toHistogram({
  widthMs,
  earliestMs,
  latestMs,
  counts,
  undated,
}: Timeline): Aggregate['histogram'] {
  if (counts.size === 0) return { start: null, bucketMs: widthMs, counts: [], undated };
  const [first, last] = [Math.floor(earliestMs / widthMs), Math.floor(latestMs / widthMs)];
  return {
    start: new Date(first * widthMs).toISOString(),
    bucketMs: widthMs,
    counts: Array.from({ length: last - first + 1 }, (_, index) => counts.get(first + index) ?? 0),
    undated,
  };
}

function cover(timeline: Timeline, earliestMs: number, latestMs: number): void {
  timeline.earliestMs = Math.min(timeline.earliestMs, earliestMs);
  timeline.latestMs = Math.max(timeline.latestMs, latestMs);
  while (timeline.latestMs - timeline.earliestMs >= MAX_BUCKETS * timeline.widthMs) {
    const { widthMs, counts } = timeline;
    timeline.widthMs = WIDTHS_MS.find((each) => each > widthMs) ?? 2 * widthMs;
    timeline.counts = new Map();
    for (const [bucket, count] of counts) {
      const wider = Math.floor((bucket * widthMs) / timeline.widthMs);
      timeline.counts.set(wider, (timeline.counts.get(wider) ?? 0) + count);
    }
  }
}
