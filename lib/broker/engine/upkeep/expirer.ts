import { baseOffset, isFromNsq, isMarker, recordCount } from '@/lib/wire/records/batch';
import type { Groups } from '../groups/groups';
import { batchesFrom, type MomentCache } from '../reading/log-search';
import type { Partition } from '../replication/partition';
import { awaitsConsumerFrom, expiredBelow, moveStartTowards, unreadFrom } from '../topics/retention';
import type { Topic } from '../topics/topic';
import { type Keep, rewritePartition } from './rewrite';
import { uncommitted } from '../reading/views';

/** Taking messages out of the middle of a log rewrites its files, so it is done seldom. */
const THINNING_INTERVAL_MS = 10 * 60_000;

/**
 * Applies retention to one partition. A message that came over NSQ outlives it until it has had a
 * consumer, as in nsqd. The start of the log then stays there, and Kafka's messages expire around it.
 */
export class Expirer {
  /** The first such message that has expired, as last seen, and where the search for it began. */
  private held: { offset: number; searchedFrom: number; epoch: number } | null = null;
  private expiredTo = 0;
  private thinnedTo = 0;
  private nextThinningMs = 0;

  constructor(
    private readonly topic: Topic,
    private readonly partition: Partition,
    private readonly groups: Groups,
  ) {}

  async moveStart(moments: MomentCache): Promise<void> {
    const { topic, partition, groups } = this;
    const { settings } = topic;
    const epoch = partition.epochs.current;
    const expired = await expiredBelow(topic, partition, groups, moments);
    const searchedFrom = Math.min(this.awaitsConsumerFrom, expired);
    const held = await this.firstHeld(searchedFrom, expired);
    const isStale =
      settings !== topic.settings ||
      epoch !== partition.epochs.current ||
      this.awaitsConsumerFrom < searchedFrom;
    if (isStale || !partition.leader) return;
    this.expiredTo = expired;
    moveStartTowards(topic, partition, Math.min(expired, held));
  }

  /** Removes the expired messages that lie beyond a held one. */
  async run(): Promise<void> {
    const { topic, partition, held } = this;
    if (!held || topic.clock.steadyNow() < this.nextThinningMs) return;
    const from = Math.max(held.offset, this.thinnedTo);
    const to = Math.min(this.expiredTo, unreadFrom(topic, partition));
    const isKafkas = (batch: Buffer): boolean =>
      recordCount(batch) > 0 && !isFromNsq(batch) && !isMarker(batch);
    if ((await this.firstBatch(from, to, isKafkas)) < Infinity) {
      this.nextThinningMs = topic.clock.steadyNow() + THINNING_INTERVAL_MS;
      const keep: Keep = ({ offset }, batch) => offset < from || offset >= to || !isKafkas(batch);
      if (!(await rewritePartition(partition, { from, to }, keep))) return;
    }
    this.thinnedTo = to;
  }

  private get awaitsConsumerFrom(): number {
    return awaitsConsumerFrom(this.topic, this.partition, this.groups);
  }

  private async firstHeld(from: number, to: number): Promise<number> {
    const epoch = this.partition.epochs.current;
    const known = this.held;
    if (known?.epoch === epoch && from >= known.searchedFrom && from <= known.offset && known.offset < to)
      return known.offset;
    const offset = await this.firstBatch(from, to, isFromNsq);
    this.held = offset < Infinity ? { offset, searchedFrom: from, epoch } : null;
    return offset;
  }

  /** The first offset between the two in a batch of that kind, or Infinity. */
  private async firstBatch(from: number, to: number, isWanted: (batch: Buffer) => boolean): Promise<number> {
    if (from >= to) return Infinity;
    for await (const batch of batchesFrom(this.partition, from, uncommitted)) {
      if (baseOffset(batch) >= to) break;
      if (isWanted(batch)) return Math.max(from, baseOffset(batch));
    }
    return Infinity;
  }
}
