export type Cancel = () => void;

/** The engine's only source of time, so that a test can run hours in a moment. */
export interface Clock {
  /** Milliseconds since 1970. It jumps when the system's time is set, so it is for timestamps only. */
  now(): number;
  /** For durations and deadlines. It starts out near `now`, and never jumps. */
  steadyNow(): number;
  after(delayMs: number, task: () => void): Cancel;
  /** Runs the task once the input that has already arrived is handled. */
  soon(task: () => void): void;
}

const startedAtMs = performance.timeOrigin;

export const systemClock: Clock = {
  now: () => Date.now(),
  steadyNow: () => Math.floor(startedAtMs + performance.now()),
  after(delayMs, task) {
    const timer = setTimeout(task, Math.min(delayMs, 2 ** 31 - 1));
    return () => clearTimeout(timer);
  },
  soon: (task) => void setImmediate(task),
};

/** What to add to a steady time to get the time of day. */
export function wallOffsetMs(clock: Clock): number {
  return clock.now() - clock.steadyNow();
}

const RUNNING_STEP_MS = 1000;

/** Like `after`, but counts only while the process runs: a suspension of any length uses up one second. */
export function afterRunning(clock: Clock, delayMs: number, task: () => void): Cancel {
  let cancel: Cancel;
  const wait = (leftMs: number): void => {
    cancel =
      leftMs > RUNNING_STEP_MS
        ? clock.after(RUNNING_STEP_MS, () => wait(leftMs - RUNNING_STEP_MS))
        : clock.after(leftMs, task);
  };
  wait(delayMs);
  return () => cancel();
}

/** Waits for the work, but no longer than the limit. The work goes on regardless. */
export function waitAtMost<T>(clock: Clock, limitMs: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(limitMs, () => resolve(undefined));
    void work.then(resolve, reject).finally(cancel);
  });
}

export function every(clock: Clock, intervalMs: number, task: () => void): Cancel {
  const run = (): void => {
    cancel = clock.after(intervalMs, run);
    task();
  };
  let cancel = clock.after(intervalMs, run);
  return () => cancel();
}

export function sleep(clock: Clock, delayMs: number): Promise<void> {
  return new Promise((resolve) => clock.after(delayMs, resolve));
}

export function nextTurn(clock: Clock): Promise<void> {
  return new Promise((resolve) => clock.soon(resolve));
}

/** Wraps a task so that any number of calls within a turn run it once, soon after. */
export function oncePerTurn(clock: Clock, task: () => void): () => void {
  let scheduled = false;
  const run = (): void => {
    scheduled = false;
    task();
  };
  return () => {
    if (scheduled) return;
    scheduled = true;
    clock.soon(run);
  };
}
