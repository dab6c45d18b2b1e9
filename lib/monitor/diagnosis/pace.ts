/** Shorter waits are ordinary work. */
const SHORTEST_WAIT_MS = 8000;
/** No consumer is expected to wait longer than this between commits. */
export const LONGEST_WAIT_MS = 15 * 60_000;
/** The least time without progress that can count as stuck. */
export const STUCK_AFTER_MS = 40_000;
/** A consumer gets this many times its usual wait. */
const TOLERANCE = 1.5;
/** After this much steady work, a single long wait is put down to a fault and forgotten. */
const ONE_OFF_MS = 45_000;
const WAITS_KEPT = 8;
/** What is saved for a consumer that is known to work without long waits. */
const PROMPT_MS = 1000;

/** Learns how long a consumer usually goes without progress while it has work, such as between two commits. */
export class Pace {
  private waitsMs: number[] = [];
  private waitEndedAtMs = 0;
  private progressAtMs = -Infinity;
  /** How often it has made progress soon enough not to be called stuck. */
  private timelyCount = 0;
  /** Whether it has been seen to work promptly, other than right after a long wait. */
  private prompt = false;
  /** Whether its last long wait ended as a batch does, with most of the backlog committed at once. */
  private batched = false;

  /**
   * One long wait may be a fault, so it counts only once it repeats, unless the consumer has never been
   * seen to work faster. Zero if it has no long waits.
   */
  get usualWaitMs(): number {
    if (this.waitsMs.length === 0) return 0;
    const [longest = 0, second] = this.waitsMs.toSorted((a, b) => b - a);
    return second ?? (this.batched && !this.prompt ? longest : 0);
  }

  /** How far apart the low points of its backlog lie. */
  get cycleMs(): number {
    const lastMs = this.waitsMs.at(-1) ?? 0;
    return this.usualWaitMs || (lastMs < STUCK_AFTER_MS ? lastMs : 0);
  }

  /** Until then, nothing tells a hang from the wait for a rare commit. */
  get known(): boolean {
    return this.timelyCount >= 2 || this.usualWaitMs > 0;
  }

  get stallLimitMs(): number {
    return Math.max(STUCK_AFTER_MS, TOLERANCE * this.usualWaitMs);
  }

  /** For `recall`. Zero while nothing is known. */
  get remembered(): number {
    return this.usualWaitMs || (this.known ? PROMPT_MS : 0);
  }

  recall(usualWaitMs: number): void {
    if (usualWaitMs >= SHORTEST_WAIT_MS) this.waitsMs = [usualWaitMs, usualWaitMs];
    else if (usualWaitMs > 0) this.assumePrompt();
  }

  assumePrompt(): void {
    this.timelyCount = 2;
  }

  /** It was seen before it had work, so the first wait that it ends is a whole one. */
  watchFromStart(): void {
    this.timelyCount = Math.max(1, this.timelyCount);
  }

  idleMs(nowMs: number): number {
    return nowMs - this.progressAtMs;
  }

  /** `waitMs` is the longest wait that this progress ended. */
  noteProgress(atMs: number, waitMs: number, isBatch: boolean): void {
    if (this.progressAtMs === -Infinity) this.waitEndedAtMs = atMs;
    this.progressAtMs = atMs;
    if (waitMs * TOLERANCE <= STUCK_AFTER_MS) this.timelyCount++;
    const lastMs = this.waitsMs.at(-1);
    const sinceMs = atMs - this.waitEndedAtMs;
    if (waitMs >= SHORTEST_WAIT_MS && waitMs <= LONGEST_WAIT_MS) {
      // Partitions that are released together end one wait, not several.
      if (lastMs !== undefined && sinceMs < waitMs / 2) return;
      this.waitsMs = [...this.waitsMs.slice(1 - WAITS_KEPT), waitMs];
      this.waitEndedAtMs = atMs;
      this.batched = isBatch;
      return;
    }
    this.prompt ||= sinceMs > SHORTEST_WAIT_MS;
    if (lastMs === undefined) return;
    const { usualWaitMs } = this;
    const forgetAfterMs =
      usualWaitMs > 0 ? 2 * Math.max(lastMs, usualWaitMs) : Math.min(2 * lastMs, ONE_OFF_MS);
    if (sinceMs > forgetAfterMs) this.waitsMs = [];
  }
}
