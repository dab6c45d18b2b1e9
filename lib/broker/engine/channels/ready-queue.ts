import type { Entry } from './entry';

/**
 * Entries that wait to be delivered again. They leave in sweeps, each in log order, so that their
 * bodies are read in passing and not one by one. What comes during a sweep waits for the next.
 */
export class ReadyQueue {
  /** With the next one last. */
  private sweep: Entry[] = [];
  private waiting: Entry[] = [];

  push(entry: Entry): void {
    this.waiting.push(entry);
  }

  peek(): Entry | undefined {
    if (this.sweep.length === 0 && this.waiting.length > 0) {
      this.sweep = this.waiting.sort((a, b) => b.offset - a.offset);
      this.waiting = [];
    }
    return this.sweep.at(-1);
  }

  /** Removes the entry that `peek` gave. */
  shift(): Entry | undefined {
    return this.sweep.pop();
  }

  clear(): void {
    this.sweep = [];
    this.waiting = [];
  }
}
