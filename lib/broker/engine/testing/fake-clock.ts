import { setImmediate as settlePromises } from 'node:timers/promises';
import TinyQueue from 'tinyqueue';
import type { Cancel, Clock } from '../clock';

interface Timer {
  atMs: number;
  sequence: number;
  task: (() => void) | null;
}

/** A clock that moves only when told to, and runs its timers in a fixed order. */
export class FakeClock implements Clock {
  /** How far the time of day has been set ahead. */
  wallStepMs = 0;
  private sequence = 0;
  private readonly timers = new TinyQueue<Timer>([], (a, b) => a.atMs - b.atMs || a.sequence - b.sequence);

  constructor(private nowMs = Date.UTC(2027, 0, 1)) {}

  now(): number {
    return this.nowMs + this.wallStepMs;
  }

  steadyNow(): number {
    return this.nowMs;
  }

  after(delayMs: number, task: () => void): Cancel {
    const timer: Timer = {
      atMs: this.nowMs + Math.max(0, Math.round(delayMs)),
      sequence: this.sequence++,
      task,
    };
    this.timers.push(timer);
    return () => (timer.task = null);
  }

  soon(task: () => void): void {
    this.after(0, task);
  }

  async advance(durationMs: number): Promise<void> {
    const endMs = this.nowMs + Math.round(durationMs);
    await settlePromises();
    while ((this.timers.peek()?.atMs ?? Infinity) <= endMs) await this.runNext();
    this.nowMs = endMs;
  }

  /** Moves on until the promise settles. */
  async until<T>(promise: Promise<T>, limitMs = 120_000): Promise<T> {
    const endMs = this.nowMs + limitMs;
    let settled = false;
    const done = (): boolean => (settled = true);
    promise.then(done, done);
    await settlePromises();
    while (!settled) {
      if ((this.timers.peek()?.atMs ?? Infinity) > endMs)
        throw new Error(`Still waiting after ${limitMs} ms.`);
      await this.runNext();
    }
    return promise;
  }

  /** Time passes and nothing runs, as in a stopped process. Overdue timers fire at the next `advance`. */
  suspend(durationMs: number): void {
    this.nowMs += durationMs;
  }

  /** Forgets every timer, as the end of a process does. */
  abandonTimers(): void {
    while (this.timers.pop());
  }

  private async runNext(): Promise<void> {
    const { atMs, task } = this.timers.pop()!;
    if (!task) return;
    this.nowMs = Math.max(this.nowMs, atMs);
    task();
    await settlePromises();
  }
}
