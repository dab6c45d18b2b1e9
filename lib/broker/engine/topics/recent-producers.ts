import type { TopicSnapshot } from '@/lib/model/snapshot';

const MOST_PRODUCERS = 32;
const MAX_ID_LENGTH = 255;
const WINDOW_MS = 5000;
const FORGET_AFTER_MS = 10 * 60_000;

interface Tally {
  count: number;
  sinceMs: number;
  activeAtMs: number;
  rate: number | null;
}

/** Who has published to a topic lately, by client id. Past its bound, newcomers go uncounted until others fall silent. */
export class RecentProducers {
  private tallies: Map<string, Tally> | undefined;

  constructor(private readonly clock: { now(): number }) {}

  note(clientId: string, count: number): void {
    const tallies = (this.tallies ??= new Map<string, Tally>());
    const id = clientId.slice(0, MAX_ID_LENGTH);
    const tally = tallies.get(id);
    if (tally) tally.count += count;
    else if (tallies.size < MOST_PRODUCERS) {
      const nowMs = this.clock.now();
      tallies.set(id, { count, sinceMs: nowMs, activeAtMs: nowMs, rate: null });
    }
  }

  list(): TopicSnapshot['producers'] {
    if (!this.tallies) return undefined;
    const nowMs = this.clock.now();
    for (const [id, tally] of this.tallies) {
      if (nowMs - tally.sinceMs < WINDOW_MS) continue;
      if (tally.count > 0) tally.activeAtMs = nowMs;
      else if (nowMs - tally.activeAtMs > FORGET_AFTER_MS) this.tallies.delete(id);
      tally.rate = Math.round((tally.count * 100_000) / (nowMs - tally.sinceMs)) / 100;
      tally.count = 0;
      tally.sinceMs = nowMs;
    }
    return Array.from(this.tallies, ([clientId, { rate }]) => ({ clientId, rate }));
  }
}
