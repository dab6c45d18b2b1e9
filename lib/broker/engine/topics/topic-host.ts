/** What a topic needs from the broker around it. */
import { Refusal } from '@/lib/support/refusal';
import type { Store } from '../catalog/store';
import type { ChannelRecord, ChannelServices } from '../channels/channel-host';
import type { Events } from '../events';
import type { Node } from '../replication/node';
import type { Partition } from '../replication/partition';
import type { RecentBatches } from '../replication/recent-batches';
import type { TopicPlan, TopicRecord } from './topic-record';
import type { Controller } from '../replication/controller';

const MAX_PARTITIONS_A_TOPIC = 10_000;

/** Where a topic's messages and cursors live: on the nodes' disks, or in memory. */
export interface TopicStorage {
  readonly store: Store;
  node(id: number): Node;
  /** The replicas of a new partition, its preferred leader first. */
  place(replicas: number): number[];
  noteGrowth(bytes: number): void;
  /** Removes the files of a deleted topic. */
  purge(topicId: string): Promise<void>;
}

export interface TopicHost extends ChannelServices {
  readonly events: Events;
  readonly recent: RecentBatches;
  /** Partitions that are being set up. No client sees them yet, but they must hear when a node stops. */
  readonly unpublished: Set<Partition>;
  readonly controller: Controller;
  explainFullDisk(node: Node): string;
  pullBackGroups(partition: Partition): void;
  change<Result = void>(topic: string, plan: TopicPlan, result?: () => Result): Promise<Result>;
  save(record: TopicRecord): void;
  saveChannel(topic: string, channel: string, record: ChannelRecord | null): void;
  channelChanged(topic: string, channel: string, exists: boolean): void;
}

export function checkPartitionCount(count: number): void {
  if (Number.isInteger(count) && count >= 1 && count <= MAX_PARTITIONS_A_TOPIC) return;
  throw new Refusal('invalid_partitions', `partitions must be between 1 and ${MAX_PARTITIONS_A_TOPIC}.`);
}

/** Checks the nodes that a client has chosen for each of some partitions. */
export function checkPlacements(placements: readonly number[][], nodes: number, replicas?: number): void {
  for (const placement of placements) {
    const isValid =
      placement.length > 0 &&
      new Set(placement).size === placement.length &&
      placement.every((id) => Number.isInteger(id) && id >= 1 && id <= nodes);
    if (!isValid) throw new Refusal('invalid_replicas', `Name each replica's node once, from 1 to ${nodes}.`);
    if (replicas !== undefined && placement.length !== replicas)
      throw new Refusal('invalid_replicas', `Give each partition ${replicas} replicas, like the first.`);
  }
}
