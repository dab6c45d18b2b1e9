import { getHeapStatistics } from 'node:v8';
import type { Channel } from './channel';
import type { StateCounts } from './unfinished';

const MAX_DEFERRED = 2_000_000;
const MAX_DEAD = 2_000_000;
const MAX_BLOCKED = 100_000;
/** Each takes about 300 bytes of heap, and a start must load them all again. */
const MAX_SET_ASIDE_IN_ALL = Math.min(4_000_000, Math.floor(getHeapStatistics().heap_size_limit / 1000));
/** A channel with no more than this is not stopped for what others have set aside. */
const HARMLESS_SET_ASIDE = 1000;

function setAside({ deferred, dead, blocked }: StateCounts): number {
  return deferred + dead + blocked;
}

/** Bounds the messages that channels have read but cannot deliver: for each channel, and for all together. */
export class ChannelLimits {
  private isCrowded = false;

  /** Why a channel with these counts may read no new messages, if it may not. */
  reached(counts: StateCounts): string | null {
    if (counts.deferred >= MAX_DEFERRED) return `${MAX_DEFERRED} messages are deferred.`;
    if (counts.dead >= MAX_DEAD) return `There are ${MAX_DEAD} dead letters. Requeue or discard some.`;
    if (counts.blocked >= MAX_BLOCKED) return `${MAX_BLOCKED} messages wait behind others of their key.`;
    if (!this.isCrowded || setAside(counts) <= HARMLESS_SET_ASIDE) return null;
    return `All channels together hold ${MAX_SET_ASIDE_IN_ALL} deferred, dead or blocked messages. Requeue or discard some.`;
  }

  recount(channels: readonly Channel[]): void {
    const wasCrowded = this.isCrowded;
    this.isCrowded = channels.reduce((sum, { counts }) => sum + setAside(counts), 0) >= MAX_SET_ASIDE_IN_ALL;
    if (wasCrowded && !this.isCrowded) for (const channel of channels) channel.wake();
  }
}
