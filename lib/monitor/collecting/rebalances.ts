import type { GroupSnapshot } from '@/lib/model/snapshot';

/** A group that goes this long without a rebalance has settled. */
export const SETTLED_AFTER_MS = 45_000;

/** Counts a group's rebalances since it was last settled. */
export class Rebalances {
  count = 0;
  sinceMs = 0;
  /** The most members that it had in that time. */
  mostMembers = 0;
  private lastAtMs = -Infinity;
  private last: { generation: number | null; members: Set<string> } | undefined;

  record(atMs: number, { generation, members, state }: GroupSnapshot): void {
    const { last } = this;
    // A first member shows before the generation that it brings.
    if (last?.members.size === 0 && state === 'PreparingRebalance') return;
    this.last = { generation, members: new Set(members.map(({ id }) => id)) };
    if (atMs - this.lastAtMs >= SETTLED_AFTER_MS) this.count = this.mostMembers = 0;
    // Kafka gives no generation for a classic group, but a change of members always means a rebalance.
    const changed =
      generation === null
        ? members.some(({ id }) => !last?.members.has(id))
        : generation !== last?.generation;
    // The first member to come and the last to go disturb nobody.
    if (!changed || !last?.members.size || members.length === 0) return;
    if (this.count++ === 0) this.sinceMs = atMs;
    this.lastAtMs = atMs;
    this.mostMembers = Math.max(this.mostMembers, members.length);
  }
}
