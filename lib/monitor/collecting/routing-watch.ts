import type { RoutingSnapshot } from '@/lib/model/queue-snapshot';
import { Meter } from './meter';
import type { Tick } from './tick';

const WINDOW_MS = 30_000;

/** Who is losing messages to routing now, out of counters that began long ago. */
export class RoutingWatch {
  readonly drops = new Meter(WINDOW_MS);
  blocked: string[] = [];
  private counters = new Map<string, { dropped: number; grewAtMs: number }>();
  private atMs = 0;

  update({ dropped, droppers, blocked }: RoutingSnapshot, { atMs, elapsedMs }: Tick): void {
    this.blocked = blocked;
    if (elapsedMs === null) return;
    this.drops.read(atMs, dropped);
    this.counters = new Map(
      droppers.map(({ connection, dropped }) => {
        const before = this.counters.get(connection);
        const grew = dropped > (before?.dropped ?? 0) && this.atMs > 0;
        return [connection, { dropped, grewAtMs: grew ? atMs : (before?.grewAtMs ?? -Infinity) }];
      }),
    );
    this.atMs = atMs;
  }

  get droppers(): string[] {
    return [...this.counters]
      .filter(([, { grewAtMs }]) => this.atMs - grewAtMs <= WINDOW_MS)
      .map(([name]) => name);
  }
}
