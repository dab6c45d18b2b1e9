import { Refusal } from '@/lib/support/refusal';
import { counted } from '@/lib/support/words';

const WINDOW_MS = 15 * 60_000;

/** Counts wrong passwords. The tightest limit is on a name and an address together, so one stranger locks nobody out. */
export class Throttle {
  /** Oldest first. */
  private readonly windows = new Map<string, { endsAtMs: number; failures: number }>();

  /** Runs `check` unless there were too many failures. It counts as one meanwhile, so that haste gains nothing. */
  async attempt(name: string, address: string | null, check: () => Promise<boolean>): Promise<boolean> {
    const nowMs = Date.now();
    for (const [key, { endsAtMs }] of this.windows) {
      if (endsAtMs > nowMs) break;
      this.windows.delete(key);
    }
    const limits = Object.entries({
      [`both ${address} ${name}`]: 5,
      [`name ${name}`]: 50,
      [`address ${address}`]: 50,
    });
    const windows = limits.map(([key, limit]) => {
      const window = this.windows.get(key) ?? { endsAtMs: nowMs + WINDOW_MS, failures: 0 };
      if (window.failures < limit) return { key, window };
      const wait = counted(Math.ceil((window.endsAtMs - nowMs) / 60_000), 'minute');
      throw new Refusal('limit_reached', `Too many wrong passwords. Try again in ${wait}.`);
    });
    for (const { key, window } of windows) {
      window.failures++;
      this.windows.set(key, window);
    }
    let wrong = false;
    try {
      wrong = !(await check());
      return !wrong;
    } finally {
      for (const { key, window } of wrong ? [] : windows)
        if (--window.failures === 0) this.windows.delete(key);
    }
  }

  /** For a user whose password has been reset. */
  forgive(name: string): void {
    for (const key of this.windows.keys()) if (key.endsWith(` ${name}`)) this.windows.delete(key);
  }
}
