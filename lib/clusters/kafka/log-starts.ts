import type { TopicMetadata } from './brokers';
import type { Link } from './link';
import { collectOffsets, EARLIEST, listOffsets, narrowed, type Offsets, type Wanted } from './offsets';

/** Starts move seldom, so a large cluster is asked for them less often than for ends. */
const STARTS_FRESH_MS_A_PARTITION = 0.3;

/** Where each partition starts. An empty one starts where it ends, until that moves. */
export class LogStarts {
  private starts: Offsets = new Map();
  private earlierStarts: Offsets = new Map();
  private needsStarts = false;
  private startsAtMs = 0;
  private ids = new Map<string | null, string>();

  /** Null unless both are known. A start is read later than its end, and may have passed it. */
  of(topic: string, index: number, end: number | undefined): number | null {
    const start = this.starts.get(topic)?.[index];
    return start === undefined || end === undefined ? null : Math.min(start, end);
  }

  /** The console has changed this topic. */
  forget(topic: string): void {
    this.ids.delete(topic);
    this.startsAtMs = 0;
  }

  beginSample(topics: TopicMetadata[], partitionCount: number): void {
    this.needsStarts = Date.now() - this.startsAtMs >= partitionCount * STARTS_FRESH_MS_A_PARTITION;
    if (!this.needsStarts) return;
    this.startsAtMs = Date.now();
    // Nothing carries over to another topic of the same name.
    for (const { name, id } of topics) if (this.ids.get(name) !== id) this.starts.delete(name!);
    this.ids = new Map(topics.map(({ name, id }) => [name, id]));
    this.earlierStarts = this.starts;
    this.starts = new Map();
  }

  /** Call it after the ends were read. */
  async read(link: Link, led: Wanted, ends: Offsets): Promise<void> {
    if (!this.needsStarts) return;
    const { starts } = this;
    const unsure = narrowed(led, (name, index) => {
      const start = this.earlierStarts.get(name)?.[index];
      if (start === undefined || start !== ends.get(name)?.[index]) return true;
      (starts.get(name) ?? starts.set(name, []).get(name)!)[index] = start;
      return false;
    });
    if (unsure.length > 0) collectOffsets(starts, await listOffsets(link, unsure, EARLIEST));
  }
}
