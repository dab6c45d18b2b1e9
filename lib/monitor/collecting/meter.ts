const SPARKLINE_POINTS = 60;

/** The latest values of one figure. */
export class Sparkline {
  private readonly values = new Float32Array(SPARKLINE_POINTS).fill(NaN);

  add(value: number | null): void {
    this.values.copyWithin(0, 1);
    this.values[SPARKLINE_POINTS - 1] = value ?? NaN;
  }

  toArray(): (number | null)[] {
    return Array.from(this.values, tidy);
  }
}

/** Two decimals are enough for any rate, and keep answers short. NaN is how arrays hold an unknown. */
export function tidy(value: number): number | null {
  return Number.isNaN(value) ? null : Math.round(value * 100) / 100;
}

/** Turns a counter into a rate. A counter that falls was reset: that is a gap, never a negative rate. */
export class Meter {
  /** A second, over the window. */
  rate: number | null = null;
  /** How much the counter grew at the last reading. */
  step = 0;
  private started = false;
  private readonly timesMs: number[] = [];
  private readonly counts: number[] = [];

  constructor(private readonly windowMs = 5000) {}

  /** What has only just appeared began at zero, so its first burst counts. This does nothing after a first reading. */
  startFromZero(atMs: number): void {
    if (!this.started) this.read(atMs, 0);
  }

  read(atMs: number, count: number | null): void {
    const { timesMs, counts } = this;
    this.started = true;
    if (count === null || count < (counts.at(-1) ?? 0)) this.reset();
    if (count === null) return;
    this.step = count - (counts.at(-1) ?? count);
    timesMs.push(atMs);
    counts.push(count);
    while (timesMs.length > 2 && atMs - timesMs[1]! >= this.windowMs) {
      timesMs.shift();
      counts.shift();
    }
    const spanMs = atMs - timesMs[0]!;
    this.rate = spanMs > 0 ? tidy(((count - counts[0]!) * 1000) / spanMs) : null;
  }

  reset(): void {
    this.timesMs.length = this.counts.length = this.step = 0;
    this.rate = null;
  }
}

/** The sum of the figures that are known, or null when there are figures and none is. */
export function sumKnown<Item>(items: Iterable<Item>, figure: (item: Item) => number | null): number | null {
  let sum: number | null = null;
  let any = false;
  for (const item of items) {
    any = true;
    const value = figure(item);
    if (value !== null) sum = (sum ?? 0) + value;
  }
  return any ? sum && tidy(sum) : 0;
}
