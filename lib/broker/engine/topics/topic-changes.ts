/** Carries out what the change log has saved for a topic. Each works in steps, and is safe to repeat after a crash. */
import { commitOrDoubt } from '../catalog/change-log';
import { type Partition, partitionTable } from '../replication/partition';
import type { Topic } from './topic';
import type { Placements, TopicChange } from './topic-record';

export async function applyToTopic(topic: Topic, change: TopicChange): Promise<void> {
  switch (change.kind) {
    case 'configure':
      topic.setConfig(change.config);
      topic.save();
      // The new settings may allow an election, or settle writes that waited for more replicas.
      return topic.slices.each(topic.partitions, (partition) => {
        partition.attach();
        partition.advance();
      });
    case 'grow':
      return grow(topic, change.partitions, change.placements);
    case 'reassign':
      return topic.slices.each(change.moves, ([id, nodes]) => topic.partition(id).reassigner.begin(nodes));
    case 'pause':
      topic.holdback.setPaused(change.paused);
      return topic.save();
    case 'discardHeld':
      topic.holdback.discardBelow(change.endOffsets);
      return topic.saveWithCursors();
    case 'deleteRecords':
      return topic.slices.each(deletingRecords(topic, change.before));
    default:
      return topic.channels.apply(change);
  }
}

/** Removes messages even where channels have not finished them. */
export function* deletingRecords(
  topic: Topic,
  before: [partition: number, offset: number][],
): Generator<void> {
  for (const [id, planned] of before) {
    const partition = topic.partitions[id]!;
    // A forced election may cut the log at any pause.
    const offset = (): number => Math.min(planned, partition.highWatermark);
    partition.moveStart(offset(), offset());
    for (const { lanes } of topic.channels) {
      yield* lanes[id]!.discardingBelow(offset());
      if (!topic.deleted) lanes[id]!.save();
    }
    yield;
  }
}

/** Sets up partitions until there are that many, and lets `publish` add them to the topic in one step. */
export async function addPartitions(
  topic: Topic,
  total: number,
  placements: Placements | undefined,
  publish: (added: Partition[]) => void | Promise<void>,
): Promise<void> {
  const { unpublished } = topic.services;
  const added: Partition[] = [];
  try {
    for (let id = topic.partitions.length; id < total; id++) {
      const partition = topic.openPartition(id, { placement: placements?.[added.length] });
      added.push(partition);
      unpublished.add(partition);
      partition.attach();
      if (id + 1 < total) await topic.slices.pause();
    }
    await publish(added);
  } finally {
    for (const partition of added) {
      unpublished.delete(partition);
      if (topic.partitions[partition.id] === partition) continue;
      partition.close();
      partitionTable(topic.store).delete(partition.key);
    }
  }
}

async function grow(topic: Topic, total: number, placements?: Placements): Promise<void> {
  const { partitions, publisher, channels } = topic;
  if (partitions.length >= total) return;
  await addPartitions(topic, total, placements, async (added) => {
    // Writes that wait for an election have no offsets yet, but belong before the growth.
    for (
      publisher.appendOpenBatches();
      partitions.some(({ isDeciding }) => isDeciding);
      publisher.appendOpenBatches()
    )
      await topic.store.commit();
    // Only a leader knows where its log ends.
    for (const partition of partitions) partition.checkOnline();

    topic.services.capacity.add(topic.needsToGrow(total));
    topic.progress.endsBeforeGrowth.push(partitions.map(({ endOffset }) => endOffset));
    // Keys move between the old partitions too, so none takes a write that could outlive the growth.
    for (const partition of partitions) partition.holdUntilSaved();
    for (const partition of added) {
      partitions.push(partition);
      partition.holdUntilSaved();
      for (const channel of channels) channel.addLane(partition, 0);
    }
    topic.save();
  });
  // This is the one change that a restart may be unable to complete, if a partition is offline then.
  await commitOrDoubt(topic.store);
}

/** Ends a topic at once, and erases its cursors in the steps that it gives. */
export function destroyTopic(topic: Topic): Iterable<void> {
  topic.deleted = true;
  const erasingChannels = topic.channels.removeAll();
  for (const partition of topic.partitions) partition.close();
  return (function* () {
    yield* erasingChannels;
    for (const { key, transactions } of topic.partitions) {
      yield partitionTable(topic.store).delete(key);
      yield* transactions.forgettingAbortedBelow(Infinity);
    }
  })();
}
