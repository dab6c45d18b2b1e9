import type { Age } from '@/lib/model/api/consumers';

const MAX_POINTS = 64;

/** When a topic's counter passed each value, to estimate ages where messages carry no time that we can read. */
export class Arrivals {
  private points: { atMs: number; published: number }[] = [];

  note(atMs: number, published: number | null): void {
    if (published === null) return;
    if (published < (this.points.at(-1)?.published ?? 0)) this.points = [];
    // An idle stretch needs only its two ends.
    if (this.points.at(-2)?.published === published) this.points.pop();
    this.points.push({ atMs, published });
    if (this.points.length > MAX_POINTS) this.thin(atMs);
  }

  /** The age of the oldest of the last `backlog` messages. It never extrapolates. */
  ageOf(backlog: number, nowMs: number): Age | null {
    const last = this.points.at(-1);
    if (!last) return null;
    const position = last.published - backlog;
    const index = this.points.findIndex((point) => point.published > position);
    const after = this.points[index] ?? last;
    const before = this.points[index - 1];
    if (!before) return { ms: nowMs - after.atMs, basis: 'atLeast' };
    const share = (position + 1 - before.published) / (after.published - before.published);
    return { ms: Math.round(nowMs - before.atMs - share * (after.atMs - before.atMs)), basis: 'estimated' };
  }

  /** Drops the point whose neighbours are closest for their age, so that the error stays a share of the age. */
  private thin(nowMs: number): void {
    let best = 1;
    let least = Infinity;
    for (let index = 1; index < this.points.length - 1; index++) {
      const startMs = this.points[index - 1]!.atMs;
      const cost = (this.points[index + 1]!.atMs - startMs) / (nowMs - startMs);
      if (cost < least) [best, least] = [index, cost];
    }
    this.points.splice(best, 1);
  }
}
