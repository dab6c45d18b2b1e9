import type { Channels } from '../channels/channels';
import type { Partition } from '../replication/partition';
import type { Progress } from './topic-record';

/**
 * The messages that a topic has not yet given to any channel. As in nsqd, it holds them back while it is paused or has
 * no channel, and a new channel gets only what is held or comes later.
 */
export class Holdback {
  constructor(
    private readonly topic: { readonly partitions: readonly Partition[]; readonly channels: Channels },
    private readonly progress: Progress,
  ) {}

  get paused(): boolean {
    return this.progress.pausedAt !== null;
  }

  /** Where a new channel starts. Ephemeral channels alone move it only past what they finished. */
  offset(partition: Partition): number {
    let released = Math.max(this.progress.released[partition.id] ?? 0, partition.startOffset);
    if (this.paused) return released;
    for (const channel of this.topic.channels) {
      if (!channel.ephemeral) return partition.stableOffset;
      if (!channel.settings.route)
        released = Math.max(released, channel.lanes[partition.id]!.finishedBelow());
    }
    return released;
  }

  /** Where channels stop reading. */
  channelEnd(partition: Partition): number {
    return this.paused ? Math.min(this.offset(partition), partition.stableOffset) : partition.stableOffset;
  }

  /** Where Kafka fetches stop. */
  fetchEnd(partition: Partition): number {
    const { pausedAt } = this.progress;
    const limit = pausedAt ? Math.max(pausedAt[partition.id] ?? 0, partition.startOffset) : Infinity;
    return Math.min(limit, partition.highWatermark);
  }

  get held(): number {
    if (!this.paused && this.topic.channels.size > 0) return 0;
    return this.topic.partitions.reduce(
      (sum, partition) => sum + Math.max(0, partition.stableOffset - this.offset(partition)),
      0,
    );
  }

  /** Call this before the channels change, since the offsets follow from them. */
  freeze(): void {
    this.progress.released = this.topic.partitions.map((partition) => this.offset(partition));
  }

  setPaused(paused: boolean): void {
    if (paused === this.paused) return;
    this.freeze();
    this.progress.pausedAt = paused ? this.topic.partitions.map(({ highWatermark }) => highWatermark) : null;
    for (const partition of this.topic.partitions) partition.notifyWatchers();
  }

  /** No channel will get what is held below these offsets. Groups still can. */
  discardBelow(endOffsets: readonly number[]): void {
    this.progress.released = this.topic.partitions.map((partition) => {
      const from = this.offset(partition);
      const to = Math.min(endOffsets[partition.id] ?? 0, partition.highWatermark);
      for (const { lanes } of this.paused ? this.topic.channels : []) lanes[partition.id]!.skip(from, to);
      return Math.max(from, to);
    });
  }

  /** Gives whether anything lay beyond the partition's end. */
  pullBack({ id, endOffset }: Partition): boolean {
    const { released, pausedAt, endsBeforeGrowth } = this.progress;
    const beyond = [released, pausedAt ?? [], ...endsBeforeGrowth].filter(
      (offsets) => offsets[id]! > endOffset,
    );
    for (const offsets of beyond) offsets[id] = endOffset;
    return beyond.length > 0;
  }
}
