import { forgetfulStore } from '../catalog/store';
import { type Clock, oncePerTurn } from '../clock';
import type { Groups } from '../groups/groups';
import { Node } from '../replication/node';
import { type Partition, topicIdOf } from '../replication/partition';
import { logsDirectory } from '../replication/replica';
import { MemoryDisk } from '../storage/memory-disk';
import { runToEnd, type TimeSlices } from '../time-slices';
import { passedByAll } from './retention';
import type { Topic } from './topic';
import { deletingRecords } from './topic-changes';
import type { TopicStorage } from './topic-host';
import { MemoryVolume } from '../storage/memory-volume';

export const MEMORY_BUDGET_BYTES = 128 * 1024 * 1024;
const CHECK_EVERY_BYTES = MEMORY_BUDGET_BYTES / 32;
/** No real node has it. */
export const MEMORY_NODE_ID = 0;

/** Memory topics: one copy each, on a node of their own whose disk is memory, within one budget. */
export class MemoryStorage implements TopicStorage {
  readonly store = forgetfulStore;
  private readonly memoryNode: Node;
  private uncheckedBytes = 0;
  private readonly scheduleCheck: () => void;

  constructor(
    { clock, slices }: { clock: Clock; slices: TimeSlices },
    private readonly topics: Iterable<Topic>,
    private readonly groups: () => Groups,
  ) {
    this.memoryNode = new Node(
      MEMORY_NODE_ID,
      'memory',
      { clock, slices, disk: new MemoryDisk() },
      (_, error) => {
        throw error;
      },
    );
    this.memoryNode.open(MemoryVolume);
    this.scheduleCheck = oncePerTurn(clock, () => this.keepWithinBudget());
  }

  node(): Node {
    return this.memoryNode;
  }

  place(): number[] {
    return [MEMORY_NODE_ID];
  }

  /** Counts more than the payload, for the batch around a tiny one. */
  noteGrowth(bytes: number): void {
    this.uncheckedBytes += bytes + 1024;
    if (this.uncheckedBytes >= CHECK_EVERY_BYTES) this.scheduleCheck();
  }

  purge(topicId: string): Promise<void> {
    const { volume, directory } = this.memoryNode;
    return volume!.removeDirectories(logsDirectory(directory), (key) => topicIdOf(key) === topicId);
  }

  /** What everyone has read goes first, then the oldest of the largest partition. */
  private keepWithinBudget(): void {
    this.uncheckedBytes = 0;
    const held = [...this.topics]
      .filter(({ durable }) => !durable)
      .flatMap((topic) =>
        topic.partitions.map((partition) => ({ topic, partition, log: partition.replicas[0]!.log! })),
      );
    let excess = held.reduce((sum, { log }) => sum + log.sizeBytes, -MEMORY_BUDGET_BYTES);
    const dropBelow = ({ topic, partition, log }: (typeof held)[number], offset: number): void => {
      excess -= log.sizeBytes;
      runToEnd(deletingRecords(topic, [[partition.id, offset]]));
      log.dropBelow(offset);
      excess += log.sizeBytes;
    };

    for (const each of held) if (excess > 0) dropBelow(each, this.passed(each.topic, each.partition));
    while (excess > 0) {
      const largest = held.reduce((a, b) => (b.log.sizeBytes > a.log.sizeBytes ? b : a));
      const { topic, partition, log } = largest;
      const offset = log.stretches[0]!.to;
      if (offset > partition.highWatermark) return;
      topic.dropped += Math.max(0, offset - this.passed(topic, partition));
      dropBelow(largest, offset);
    }
  }

  private passed(topic: Topic, partition: Partition): number {
    const finished = [...topic.channels].map(({ lanes }) => lanes[partition.id]!.finishedBelow());
    return Math.max(
      partition.startOffset,
      Math.min(passedByAll(topic, partition, this.groups()), ...finished),
    );
  }
}
