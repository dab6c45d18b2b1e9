import type { Subscription } from './subscription';

/** A running consumer jumps ahead within seconds, which wipes the evidence. A loss is remembered this long. */
const REMEMBERED_MS = 60_000;

export interface Loss {
  offsets: number;
  /** It happened while Sluice watched. */
  witnessed: boolean;
  lastSeenMs: number;
}

/** The offsets that each topic deleted before a group had read them. */
export class ExpiryLog {
  readonly losses = new Map<string, Loss>();
  private previous: Map<string, number> | undefined;
  private foundLost = new Map<string, number>();

  record(atMs: number, subscriptions: Iterable<Subscription>): void {
    const current = new Map<string, number>();
    for (const { name, topic, totals, abandoned } of subscriptions) {
      const { compacted, retentionMs } = topic.snapshot;
      if (abandoned || topic.wasJustEmptied) this.losses.delete(name);
      // Compaction alone removes only what a later message has replaced.
      else if (totals.expired > 0 && !(compacted && retentionMs === null)) current.set(name, totals.expired);
    }
    if (!this.previous) this.foundLost = current;
    for (const [name, offsets] of current) {
      // Commits are read before log starts are, so a single sample can show a loss that never was.
      if (!this.previous?.has(name)) continue;
      const witnessed = offsets !== this.foundLost.get(name);
      this.losses.set(name, { offsets, witnessed, lastSeenMs: atMs });
    }
    this.previous = current;
    for (const [name, { lastSeenMs }] of this.losses)
      if (atMs - lastSeenMs > REMEMBERED_MS) this.losses.delete(name);
  }

  clear(): void {
    this.losses.clear();
  }
}
