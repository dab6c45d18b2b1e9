import type { Lane } from '../channels/lane';
import type { Groups } from '../groups/groups';
import type { Partition } from '../replication/partition';
import { firstAtTime, type MomentCache } from '../reading/log-search';
import type { Topic } from './topic';
import { uncommitted } from '../reading/views';

/** The lanes whose unfinished messages must stay. */
export function durableLanes(topic: Topic, partition: Partition): Lane[] {
  return [...topic.channels].filter(({ ephemeral }) => !ephemeral).map(({ lanes }) => lanes[partition.id]!);
}

/** From this offset on, nothing may be removed: a durable channel, or a first one, has yet to read it, or its transaction is open. */
export function unreadFrom(topic: Topic, partition: Partition): number {
  if (topic.settings.holdsForFirstConsumer && !topic.progress.hasHadConsumer)
    return Math.min(partition.stableOffset, topic.holdback.offset(partition));
  return Math.min(partition.stableOffset, ...durableLanes(topic, partition).map(({ next }) => next));
}

/** What the topic holds for a channel that is still to come has been passed by nobody. */
export function passedByAll(topic: Topic, partition: Partition, groups: Groups): number {
  const commit = groups.lowestCommit(topic.id, partition.id);
  const positions = [
    ...durableLanes(topic, partition).map(({ next }) => next),
    ...(commit === null ? [] : [commit]),
  ];
  return positions.length > 0
    ? Math.min(partition.highWatermark, ...positions)
    : topic.holdback.offset(partition);
}

/** Where the messages end that retention would remove, if nobody needed them. */
export async function expiredBelow(
  topic: Topic,
  partition: Partition,
  groups: Groups,
  moments: MomentCache,
): Promise<number> {
  const { deletes, retentionMs, retentionBytes, retentionFinishedBytes } = topic.settings;
  const { startOffset, highWatermark } = partition;
  if (!deletes || unreadFrom(topic, partition) <= startOffset) return 0;
  const keeping = (bytes: number, endOffset: () => number): number =>
    partition.searchLog((log) => (log.sizeBytes > bytes ? log.offsetKeeping(bytes, endOffset()) : 0));

  const cutoffMs = topic.clock.now() - retentionMs;
  const hasOld =
    retentionMs < Infinity &&
    ((await moments.firstFrom(partition, startOffset))?.timestampMs ?? 0) < cutoffMs;
  return Math.max(
    hasOld ? ((await firstAtTime(partition, cutoffMs, uncommitted))?.offset ?? highWatermark) : 0,
    keeping(retentionBytes, () => highWatermark),
    keeping(retentionFinishedBytes / topic.partitions.length, () => passedByAll(topic, partition, groups)),
  );
}

/** From this offset on, a message that came over NSQ has been given to no channel, and passed by no group. */
export function awaitsConsumerFrom(topic: Topic, partition: Partition, groups: Groups): number {
  if (!partition.hasNsqMessages || !topic.settings.holdsNsqMessages) return Infinity;
  return Math.max(topic.holdback.offset(partition), groups.highestCommit(topic.id, partition.id));
}

/** Moves the start up to an offset. Messages that a channel has read but not finished stay below it. */
export function moveStartTowards(topic: Topic, partition: Partition, offset: number): void {
  const startOffset = Math.max(partition.startOffset, Math.min(offset, unreadFrom(topic, partition)));
  if (startOffset === partition.keptFrom) return;
  const lanes = durableLanes(topic, partition);
  // The start must never be durable ahead of the record of what is unfinished below it.
  for (const lane of lanes) lane.save();
  const unfinished = lanes.map((lane) => lane.unfinished.lowest());
  partition.moveStart(startOffset, Math.min(startOffset, ...unfinished));
  partition.rollIfBelow(startOffset);
}
