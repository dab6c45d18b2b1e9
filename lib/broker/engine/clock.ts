export type Cancel = () => void;

/** The engine's only source of time, so that a test can run hours in a moment. */
export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  after(delayMs: number, task: () => void): Cancel;
  /** Runs the task once the input that has already arrived is handled. */
  soon(task: () => void): void;
}

export const systemClock: Clock = {
  now: Date.now,
  after(delayMs, task) {
    const timer = setTimeout(task, Math.min(delayMs, 2 ** 31 - 1));
    return () => clearTimeout(timer);
  },
  soon: (task) => void setImmediate(task),
};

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

/** Lets clients be served in the middle of a long job. */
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
