import { isEphemeral } from '@/lib/model/names';
import { Refusal } from '@/lib/support/refusal';
import type { ConfigChanges, ConfigEntry } from '@/lib/model/topic';
import type { Store } from '../catalog/store';
import { Channels } from '../channels/channels';
import type { SavedLanes } from '../channels/lane-store';
import type { DeliveryTurns } from '../channels/delivery-turns';
import type { ChannelLimits } from '../channels/limits';
import type { Clock } from '../clock';
import type { Events } from '../events';
import type { Node } from '../replication/node';
import {
  newPartitionRecord,
  Partition,
  type PartitionHost,
  partitionKey,
  partitionTable,
} from '../replication/partition';
import type { RecentBatches } from '../replication/recent-batches';
import { Publisher } from './publisher';
import { Holdback } from './holdback';
import {
  applyChanges,
  describeConfig,
  parseSettings,
  type TopicConfig,
  type TopicSettings,
} from './topic-config';
import { defaultsByOrigin, type Progress, type TopicRecord } from './topic-record';

/** Where a topic's messages and cursors live: on the nodes' disks, or in memory. */
export interface TopicStorage {
  readonly store: Store;
  node(id: number): Node;
  /** The replicas of a new partition, its preferred leader first. */
  place(replicas: number): number[];
  noteGrowth(bytes: number): void;
  /** Removes the files of a deleted topic. */
  purge(topic: Topic): void;
}

/** What a topic needs from the broker around it. */
export interface TopicHost {
  readonly clock: Clock;
  readonly events: Events;
  readonly recent: RecentBatches;
  readonly deliveryTurns: DeliveryTurns;
  readonly channelLimits: ChannelLimits;
  explainFullDisk(node: Node): string;
  checkPartitionCount(topicTotal: number, added: number): void;
  notePartitions(change: number): void;
  pullBackGroups(partition: Partition): void;
  /** Stores the topic's record. */
  save(topic: Topic): void;
  commit(): Promise<void>;
  channelChanged(topic: Topic, channel: string, exists: boolean): void;
}

export class Topic implements PartitionHost {
  readonly id: string;
  readonly name: string;
  readonly clock: Clock;
  readonly store: Store;
  readonly events: Events;
  readonly recent: RecentBatches;
  readonly partitions: Partition[] = [];
  readonly publisher: Publisher;
  readonly holdback: Holdback;
  readonly channels: Channels;
  settings: TopicSettings;
  /** Counter of messages that left a memory topic unread. */
  dropped = 0;
  deleted = false;

  constructor(
    readonly host: TopicHost,
    private readonly storage: TopicStorage,
    private readonly record: TopicRecord,
    savedLanes?: SavedLanes,
  ) {
    ({ id: this.id, name: this.name } = record);
    ({ clock: this.clock, events: this.events, recent: this.recent } = host);
    this.store = storage.store;
    this.settings = this.parse(record.config);
    this.publisher = new Publisher(this);
    this.holdback = new Holdback(this, record.progress);
    this.addPartitions(record.partitions);
    this.channels = new Channels(this, record.channels, savedLanes);
  }

  get durable(): boolean {
    return this.settings.durable;
  }

  get ephemeral(): boolean {
    return isEphemeral(this.name);
  }

  get progress(): Readonly<Progress> {
    return this.record.progress;
  }

  get replicaCount(): number {
    return this.record.replicas;
  }

  partition(id: number): Partition {
    const partition = this.partitions[id];
    if (partition) return partition;
    throw new Refusal(
      'not_found',
      `${this.name} has no partition ${id}. Its partitions are 0 to ${this.partitions.length - 1}.`,
    );
  }

  describeConfig(): ConfigEntry[] {
    return describeConfig(this.record.config, defaultsByOrigin[this.record.origin]);
  }

  /** With `replace`, settings that are not named return to their defaults. */
  async alterConfig(changes: ConfigChanges, { dryRun = false, replace = false } = {}): Promise<void> {
    const { durability } = this.record.config;
    const config = applyChanges(
      replace ? { ...(durability && { durability }) } : this.record.config,
      changes,
    );
    const settings = this.parse(config);
    if (settings.durable !== this.durable) {
      throw new Refusal(
        'invalid_config',
        'durability is fixed when a topic is created. Create another topic.',
      );
    }
    if (dryRun) return;
    this.record.config = config;
    this.settings = settings;
    for (const partition of this.partitions) {
      partition.attach();
      partition.advance();
    }
    await this.commit();
  }

  async grow(total: number, { dryRun = false } = {}): Promise<void> {
    const { length } = this.partitions;
    if (total <= length) {
      throw new Refusal(
        'invalid_partitions',
        `${this.name} has ${length} partitions, and their number can only grow.`,
      );
    }
    this.host.checkPartitionCount(total, total - length);
    this.channels.checkLimit(this.channels.size, total);
    if (dryRun) return;
    this.publisher.appendOpenBatches();
    // Writes that wait for an election have no offsets yet, but belong before the growth.
    while (this.partitions.some(({ isDeciding }) => isDeciding)) {
      await this.host.commit();
      this.publisher.appendOpenBatches();
    }
    if (this.deleted || this.partitions.length !== length)
      throw new Refusal('conflict', `${this.name} changed meanwhile.`);
    // Only a leader knows where its log ends.
    for (const partition of this.partitions) partition.checkOnline();

    this.record.progress.growths.push(this.partitions.map(({ endOffset }) => endOffset));
    // Keys move between the old partitions too, so none takes a write that could outlive the growth.
    for (const partition of this.partitions) partition.decided();
    this.addPartitions(total);
    for (const channel of this.channels) channel.addLanes();
    for (const partition of this.partitions.slice(length)) partition.attach();
    await this.commit();
  }

  setPaused(paused: boolean): Promise<void> {
    this.holdback.setPaused(paused);
    return this.commit();
  }

  /** NSQ's empty: discards what the topic still holds back, and leaves what channels already have. */
  discardHeld(): Promise<void> {
    this.holdback.discardHeld();
    return this.commit();
  }

  /** Afterwards nobody gets what was published before. */
  async empty(): Promise<void> {
    await Promise.all(this.partitions.map(async (partition) => partition.whenCommitted()));
    for (const partition of this.partitions) this.dropBelow(partition, partition.highWatermark);
    await this.commit();
  }

  /** Kafka's DeleteRecords. Gives the new start. */
  async deleteRecords(partition: Partition, offset: number | 'all'): Promise<number> {
    if (offset === 'all' || offset > partition.highWatermark) await partition.whenCommitted();
    partition.checkOnline();
    const before = offset === 'all' ? partition.highWatermark : offset;
    if (before < 0 || before > partition.highWatermark) {
      throw new Refusal('offset_out_of_range', `The partition ends at offset ${partition.highWatermark}.`);
    }
    this.dropBelow(partition, before);
    await this.commit();
    return partition.startOffset;
  }

  /** Removes messages even where channels have not finished them. */
  dropBelow(partition: Partition, offset: number): void {
    for (const { lanes } of this.channels) lanes[partition.id]!.discardBelow(offset);
    partition.moveStart(offset, offset);
  }

  noteConsumer(): void {
    if (this.progress.hasHadConsumer) return;
    this.record.progress.hasHadConsumer = true;
    this.host.save(this);
  }

  noteGrowth(bytes: number): void {
    this.storage.noteGrowth(bytes);
  }

  node(id: number): Node {
    return this.storage.node(id);
  }

  explainFullDisk(node: Node): string {
    return this.host.explainFullDisk(node);
  }

  pullBack(partition: Partition): void {
    if (this.holdback.pullBack(partition)) this.host.save(this);
    for (const { lanes } of this.channels) lanes[partition.id]!.discardFrom(partition.endOffset);
    this.host.pullBackGroups(partition);
  }

  /** Saves the topic and its channels' cursors together, and waits until they are durable. */
  commit(): Promise<void> {
    this.save();
    return this.ephemeral ? Promise.resolve() : this.host.commit();
  }

  save(): void {
    for (const channel of this.channels) channel.save();
    this.host.save(this);
  }

  toRecord(): TopicRecord {
    return { ...this.record, partitions: this.partitions.length, channels: this.channels.toRecords() };
  }

  /** Ends the topic, and erases its cursors and files. */
  destroy(): void {
    this.deleted = true;
    this.channels.destroyAll();
    for (const partition of this.partitions) {
      partition.close();
      partitionTable(this.store).delete(partitionKey(this.id, partition.id));
    }
    this.host.notePartitions(-this.partitions.length);
    this.storage.purge(this);
  }

  private addPartitions(total: number): void {
    this.host.notePartitions(total - this.partitions.length);
    const saved = partitionTable(this.store);
    for (let id = this.partitions.length; id < total; id++) {
      const key = partitionKey(this.id, id);
      const record =
        saved.get(key) ??
        newPartitionRecord(this.storage.place(this.record.replicas), (node) => this.node(node).up);
      saved.set(key, record);
      this.partitions.push(new Partition(this, id, record));
    }
  }

  private parse(config: TopicConfig): TopicSettings {
    return parseSettings({ ...defaultsByOrigin[this.record.origin], ...config });
  }
}
