import { tidy } from '../collecting/meter';

export interface Trend {
  /** The lowest backlog in each third of the window, oldest first. Null until a whole window was seen. */
  floors: [number, number, number] | null;
  spanMs: number;
  /** Messages finished a second, over the window. */
  outRate: number;
  growthRate: number | null;
  /** The lowest backlog of the last few seconds. */
  recentFloor: number;
  /** The lowest backlog of the whole window. */
  lowest: number;
}

const BUCKET_MS = 5000;
const LEAST_THIRD_MS = 20_000;
const GROWTH_WINDOW_MS = 15_000;

interface Bucket {
  atMs: number;
  backlog: number;
  finished: number;
  floor: number;
}

/**
 * Remembers enough of a backlog's past to tell a trend from a burst. `cycleMs` is the time between the
 * consumer's commits, which stretches the window so that each third holds a low point.
 */
export class BacklogTrend {
  private buckets: Bucket[] = [];
  private finished = 0;

  record(atMs: number, backlog: number | null, finished: number, cycleMs: number): void {
    this.finished += finished;
    if (backlog === null) return this.restart();
    const open = this.buckets.at(-1);
    if (open && atMs - open.atMs < BUCKET_MS) open.floor = Math.min(open.floor, backlog);
    else this.buckets.push({ atMs, backlog, finished: this.finished, floor: backlog });
    while (atMs - (this.buckets[1]?.atMs ?? atMs) >= windowMs(cycleMs)) this.buckets.shift();
  }

  restart(): void {
    this.buckets = [];
  }

  read(nowMs: number, backlog: number, cycleMs: number): Trend {
    const [oldest] = this.buckets;
    const spanMs = oldest ? nowMs - oldest.atMs : 0;
    if (!oldest || spanMs <= 0)
      return { floors: null, spanMs, outRate: 0, growthRate: null, recentFloor: backlog, lowest: backlog };

    const floors: [number, number, number] = [Infinity, Infinity, backlog];
    for (const bucket of this.buckets) {
      const third = Math.min(2, Math.floor((3 * (bucket.atMs - oldest.atMs)) / spanMs)) as 0 | 1 | 2;
      floors[third] = Math.min(floors[third], bucket.floor);
    }
    const growthWindowMs = Math.max(GROWTH_WINDOW_MS, cycleMs);
    const base = this.buckets.findLast((bucket) => nowMs - bucket.atMs >= growthWindowMs) ?? oldest;
    return {
      floors: spanMs >= windowMs(cycleMs) && floors.every(Number.isFinite) ? floors : null,
      spanMs,
      lowest: Math.min(...floors),
      outRate: ((this.finished - oldest.finished) * 1000) / spanMs,
      growthRate: tidy(((backlog - base.backlog) * 1000) / (nowMs - base.atMs)),
      recentFloor: Math.min(backlog, ...this.buckets.slice(-2).map(({ floor }) => floor)),
    };
  }
}

function windowMs(cycleMs: number): number {
  return 3 * Math.max(LEAST_THIRD_MS, 1.2 * cycleMs + BUCKET_MS);
}
