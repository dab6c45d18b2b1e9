import Denque from 'denque';
import type { Clock } from './clock';

const SLICE_MS = 4;

/**
 * Shares the thread between long jobs and clients. All long jobs together get a few milliseconds of
 * each turn of the event loop, and take turns at it, so a publish is never far from being read.
 */
export class TimeSlices {
  /** Null while no long job has run in this turn. */
  private endsAtMs: number | null = null;
  private readonly paused = new Denque<() => void>();
  private readonly chores = new Denque<Iterable<unknown>>();

  /** With slices of 0 ms, as in the simulation, every job pauses wherever it can. */
  constructor(
    private readonly clock: Clock,
    private readonly sliceMs = SLICE_MS,
  ) {}

  get isSpent(): boolean {
    const endsAtMs = this.endsAtMs ?? this.startSlice();
    return this.clock.steadyNow() >= endsAtMs;
  }

  /** Await this between the steps of a long job. Anything may have changed by the time it returns. */
  pause(): Promise<void> | undefined {
    if (this.isSpent) return new Promise((resolve) => this.paused.push(resolve));
  }

  async each<Item>(items: Iterable<Item>, work: (item: Item) => void = () => {}): Promise<void> {
    for (const item of items) {
      work(item);
      if (this.isSpent) await this.pause();
    }
  }

  /** For a job that nobody waits for, and that may pause at each `yield`. All of these count as one job. */
  addChore(steps: Iterable<unknown>): void {
    if (this.chores.push(steps) === 1) void this.doChores();
  }

  private async doChores(): Promise<void> {
    for (; this.chores.length > 0; this.chores.shift()) await this.each(this.chores.peekFront()!);
  }

  private startSlice(): number {
    this.clock.soon(() => {
      this.endsAtMs = null;
      if (this.paused.isEmpty()) return;
      this.startSlice();
      this.paused.shift()!();
    });
    return (this.endsAtMs = this.clock.steadyNow() + this.sliceMs);
  }
}

/** Runs a job that could pause, without pausing. */
export function runToEnd(steps: Iterator<unknown>): void {
  while (!steps.next().done);
}
