import { getHeapStatistics } from 'node:v8';
import type { StateCounts } from './unfinished';

const MAX_DEFERRED = 2_000_000;
const MAX_DEAD = 2_000_000;
const MAX_BLOCKED = 100_000;
/** Each takes about 300 bytes of heap, and a start must load them all again. */
const MAX_UNDELIVERABLE_IN_ALL = Math.min(4_000_000, Math.floor(getHeapStatistics().heap_size_limit / 1000));
/** A channel with no more than this is not stopped for what others hold. */
const HARMLESS_UNDELIVERABLE = 1000;

function undeliverable({ deferred, dead, blocked }: StateCounts): number {
  return deferred + dead + blocked;
}

/** Bounds the messages that channels have read but cannot deliver: for each channel, and for all together. */
export class ChannelLimits {
  private isOverTotal = false;

  /** Why a channel with these counts may read no new messages, if it may not. */
  reached(counts: StateCounts): string | null {
    if (counts.deferred >= MAX_DEFERRED) return `${MAX_DEFERRED} messages are deferred.`;
    if (counts.dead >= MAX_DEAD) return `There are ${MAX_DEAD} dead letters. Requeue or discard some.`;
    if (counts.blocked >= MAX_BLOCKED) return `${MAX_BLOCKED} messages wait behind others of their key.`;
    if (!this.isOverTotal || undeliverable(counts) <= HARMLESS_UNDELIVERABLE) return null;
    return `All channels together hold ${MAX_UNDELIVERABLE_IN_ALL} deferred, dead or blocked messages. Requeue or discard some.`;
  }

  recount(channels: readonly { counts: StateCounts; wake(): void }[]): void {
    const wasOverTotal = this.isOverTotal;
    this.isOverTotal =
      channels.reduce((sum, { counts }) => sum + undeliverable(counts), 0) >= MAX_UNDELIVERABLE_IN_ALL;
    if (wasOverTotal && !this.isOverTotal) for (const channel of channels) channel.wake();
  }
}
