import { tidy } from '../collecting/meter';

export interface Trend {
  /** The least backlog in each third of the window, oldest first. Null until a whole window was seen. */
  floors: [number, number, number] | null;
  spanMs: number;
  /** Messages finished a second, over the window. */
  outRate: number;
  growthRate: number | null;
  /** The least backlog of the last few seconds. */
  recentFloor: number;
  lastWaitMs: number;
}

const BUCKET_MS = 5000;
const LEAST_THIRD_MS = 20_000;
const GROWTH_WINDOW_MS = 15_000;
/** Shorter waits are ordinary work, and longer ones are nobody's habit. */
const SHORTEST_WAIT_MS = 8000;
const LONGEST_WAIT_MS = 15 * 60_000;
/** After this much steady work, a single wait is put down to a fault. */
const ONE_OFF_MS = 45_000;
const WAITS_KEPT = 8;

interface Bucket {
  atMs: number;
  backlog: number;
  finished: number;
  floor: number;
}

/** Remembers enough of one consumer's past to tell a trend from a burst, and a stall from a habit. */
export class BacklogWatch {
  private buckets: Bucket[] = [];
  private finished = 0;
  private startedAtMs: number | undefined;
  private progressAtMs = -Infinity;
  private waitsMs: number[] = [];
  private waitEndedAtMs = 0;

  /** Whether it has been seen to finish work promptly, other than on the heels of a wait. */
  private prompt = false;
  /** Whether its last wait ended as a batch's does, with most of the backlog gone at once. */
  private batched = false;

  /** One that `commits` may do so seldom, so the first wait that it is seen to end can be its habit. */
  constructor(private readonly commits = false) {}

  /** For a habit that was learnt before a restart. */
  assumeHabit(habitMs: number): void {
    this.waitsMs = [habitMs, habitMs];
  }

  /**
   * `endedWaitMs` is the longest stall that this sample's progress put an end to. `ageMs` is that of the
   * oldest message before it, which tells the length of a stall that began before anybody watched.
   */
  record(atMs: number, backlog: number | null, finished: number, endedWaitMs: number, ageMs = 0): void {
    this.startedAtMs ??= atMs;
    this.finished += finished;
    if (finished > 0) {
      const first = this.progressAtMs === -Infinity;
      const batch = this.commits && finished >= (backlog ?? Infinity);
      if (first) this.waitEndedAtMs = atMs;
      const waitedAllAlong = endedWaitMs >= Math.max(SHORTEST_WAIT_MS, atMs - this.startedAtMs);
      const unseenMs = first && batch && waitedAllAlong && ageMs <= LONGEST_WAIT_MS ? ageMs : 0;
      this.learnWait(atMs, Math.max(endedWaitMs, unseenMs), batch);
      this.progressAtMs = atMs;
    }
    if (backlog === null) {
      this.buckets = [];
      return;
    }
    const open = this.buckets.at(-1);
    if (open && atMs - open.atMs < BUCKET_MS) open.floor = Math.min(open.floor, backlog);
    else this.buckets.push({ atMs, backlog, finished: this.finished, floor: backlog });
    while (atMs - (this.buckets[1]?.atMs ?? atMs) >= 3 * this.thirdMs) this.buckets.shift();
  }

  /** One long wait may have been a fault. Two are a habit, and so is one that is all it has been seen to do. */
  get habitMs(): number {
    if (this.waitsMs.length === 0) return 0;
    const [longest = 0, second] = this.waitsMs.toSorted((a, b) => b - a);
    return second ?? (this.batched && !this.prompt ? longest : 0);
  }

  idleMs(nowMs: number): number {
    return nowMs - this.progressAtMs;
  }

  trend(nowMs: number, backlog: number): Trend {
    const lastWaitMs = this.waitsMs.at(-1) ?? 0;
    const [oldest] = this.buckets;
    const spanMs = oldest ? nowMs - oldest.atMs : 0;
    if (!oldest || spanMs <= 0)
      return { floors: null, spanMs, outRate: 0, growthRate: null, recentFloor: backlog, lastWaitMs };

    const floors: [number, number, number] = [Infinity, Infinity, backlog];
    for (const bucket of this.buckets) {
      const third = Math.min(2, Math.floor((3 * (bucket.atMs - oldest.atMs)) / spanMs)) as 0 | 1 | 2;
      floors[third] = Math.min(floors[third], bucket.floor);
    }
    const growthWindowMs = Math.max(GROWTH_WINDOW_MS, lastWaitMs);
    const base = this.buckets.findLast((bucket) => nowMs - bucket.atMs >= growthWindowMs) ?? oldest;
    return {
      floors: spanMs >= 3 * this.thirdMs && floors.every(Number.isFinite) ? floors : null,
      spanMs,
      outRate: ((this.finished - oldest.finished) * 1000) / spanMs,
      growthRate: tidy(((backlog - base.backlog) * 1000) / (nowMs - base.atMs)),
      recentFloor: Math.min(backlog, ...this.buckets.slice(-2).map(({ floor }) => floor)),
      lastWaitMs,
    };
  }

  /** Each third must hold a low point, so it spans the consumer's last wait. */
  private get thirdMs(): number {
    return Math.max(LEAST_THIRD_MS, 1.2 * (this.waitsMs.at(-1) ?? 0) + BUCKET_MS);
  }

  private learnWait(atMs: number, waitMs: number, batch: boolean): void {
    const lastMs = this.waitsMs.at(-1);
    const sinceMs = atMs - this.waitEndedAtMs;
    if (waitMs >= SHORTEST_WAIT_MS && waitMs <= LONGEST_WAIT_MS) {
      // Partitions that are released together end one wait, not several.
      if (lastMs !== undefined && sinceMs < waitMs / 2) return;
      this.waitsMs = [...this.waitsMs.slice(1 - WAITS_KEPT), waitMs];
      this.waitEndedAtMs = atMs;
      this.batched = batch;
      return;
    }
    this.prompt ||= sinceMs > SHORTEST_WAIT_MS;
    if (lastMs === undefined) return;
    const { habitMs } = this;
    if (sinceMs > (habitMs > 0 ? 2 * Math.max(lastMs, habitMs) : Math.min(2 * lastMs, ONE_OFF_MS)))
      this.waitsMs = [];
  }
}
