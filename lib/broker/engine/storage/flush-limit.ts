import { afterRunning, type Cancel, type Clock } from '../clock';

const FLUSH_LIMIT_MS = 30_000;

/** A disk that hangs counts as failed, so that it cannot hold up the other nodes for ever. */
export function withinFlushLimit(clock: Clock, flush: Promise<unknown>): Promise<void> {
  return new Promise((resolve, reject) => {
    const cancel = afterRunning(clock, FLUSH_LIMIT_MS, () =>
      reject(new Error(`A flush did not finish within ${FLUSH_LIMIT_MS / 1000} s.`)),
    );
    void flush.then(() => resolve(), reject).finally(cancel);
  });
}

const STRAGGLER_LIMIT_MS = 5000;

/** For flushes on several nodes that all wait for the slowest: once one is done, the rest have little time left. */
export class FlushRace {
  private readonly overdue: Promise<never>;
  private giveUp!: (error: Error) => void;
  private cancel: Cancel | null = null;

  constructor(private readonly clock: Clock) {
    this.overdue = new Promise((_, reject) => (this.giveUp = reject));
    this.overdue.catch(() => {});
  }

  async enter(flush: Promise<unknown>): Promise<void> {
    await withinFlushLimit(this.clock, Promise.race([flush, this.overdue]));
    this.cancel ??= afterRunning(this.clock, STRAGGLER_LIMIT_MS, () =>
      this.giveUp(new Error(`A flush took ${STRAGGLER_LIMIT_MS / 1000} s longer than on another node.`)),
    );
  }

  end(): void {
    this.cancel?.();
  }
}
