import { randomUUID } from 'node:crypto';
import { isEphemeral, isTopicName, TOPIC_NAME_RULE } from '@/lib/model/names';
import type { NewTopic } from '@/lib/model/topic';
import { isRefusal, Refusal } from '@/lib/support/refusal';
import type { Amounts, Capacity } from '../capacity';
import { ChangeLog } from '../catalog/change-log';
import type { Store, Table } from '../catalog/store';
import type { ChannelRecord } from '../channels/channel-host';
import { DeliveryTurns } from '../channels/delivery-turns';
import { readSavedLanes } from '../channels/lane-store';
import { ChannelLimits } from '../channels/limits';
import { type Clock, waitAtMost } from '../clock';
import type { Events } from '../events';
import type { Groups } from '../groups/groups';
import { ReadCache } from '../reading/read-cache';
import type { Controller } from '../replication/controller';
import type { Node } from '../replication/node';
import { type Partition, partitionKey, partitionTable, topicIdOf } from '../replication/partition';
import { RecentBatches } from '../replication/recent-batches';
import type { TimeSlices } from '../time-slices';
import { DiskStorage } from './disk-storage';
import { explainFullDisk } from './full-disk';
import { MemoryStorage } from './memory-storage';
import { Topic } from './topic';
import { addPartitions, applyToTopic, destroyTopic } from './topic-changes';
import { applyChanges, type TopicConfig } from './topic-config';
import { checkPartitionCount, checkPlacements, type TopicHost } from './topic-host';
import {
  noProgress,
  type Origin,
  type Placements,
  type TopicChange,
  type TopicPlan,
  type TopicRecord,
} from './topic-record';
import { readAbortedSpans } from '../replication/transaction-index';

const DEFAULT_REPLICAS = 3;
/** A deletion is answered once the space is free, unless there are too many files for that. */
const PURGE_PATIENCE_MS = 1000;
const JUST_DELETED_MS = 500;

/** A topic, or one of its channels, has appeared or gone. */
export interface TopologyChange {
  topic: string;
  channel: string | null;
  exists: boolean;
}

type CatalogChange = { topic: string } & (
  TopicChange | { kind: 'create'; record: TopicRecord; placements?: Placements } | { kind: 'delete' }
);

/** With `placements`, the counts of partitions and replicas follow from those. */
export type TopicRequest = NewTopic & { placements?: Placements };

export interface TopicsOptions {
  clock: Clock;
  slices: TimeSlices;
  capacity: Capacity;
  store: Store;
  events: Events;
  controller: Controller;
  groups: () => Groups;
  defaultPartitions?: number;
}

/** The catalogue of topics. */
export class Topics implements TopicHost, Iterable<Topic> {
  readonly clock: Clock;
  readonly slices: TimeSlices;
  readonly capacity: Capacity;
  readonly events: Events;
  readonly controller: Controller;
  readonly defaultPartitions: number;
  /** Grows when a topic comes, goes or gains partitions. */
  revision = 0;
  readonly recent = new RecentBatches();
  readonly readCache: ReadCache;
  readonly deliveryTurns: DeliveryTurns;
  readonly channelLimits = new ChannelLimits();
  readonly unpublished = new Set<Partition>();
  readonly changes: ChangeLog<CatalogChange>;
  private readonly byName = new Map<string, Topic>();
  private readonly ids = new Map<string, Topic>();
  private readonly records: Table<TopicRecord>;
  /** By `topic/channel`. */
  private readonly channelRecords: Table<ChannelRecord>;
  private readonly watchers = new Set<(change: TopologyChange) => void>();
  private readonly disk: DiskStorage;
  private readonly memory: MemoryStorage;
  private readonly purges = new WeakMap<Topic, Promise<void>>();
  private readonly justDeleted = new Set<string>();
  private fullDisk = { untilMs: 0, explanation: '' };

  constructor(private readonly options: TopicsOptions) {
    const { clock, slices, store, controller, groups } = options;
    ({ clock: this.clock, slices: this.slices, capacity: this.capacity, events: this.events } = options);
    this.controller = controller;
    this.defaultPartitions = options.defaultPartitions ?? 1;
    this.readCache = new ReadCache(clock, slices);
    this.deliveryTurns = new DeliveryTurns(clock, slices);
    this.records = store.table('topics');
    this.channelRecords = store.table('channels');
    this.disk = new DiskStorage(store, controller);
    this.memory = new MemoryStorage(options, this, groups);
    this.changes = new ChangeLog('topicChanges', options, {
      apply: (change) => this.apply(change),
      needs: (change) => this.needsOf(change),
      isEphemeral: (change) =>
        isEphemeral(change.topic) || ('channel' in change && isEphemeral(change.channel)),
    });
    this.load();
  }

  [Symbol.iterator](): Iterator<Topic> {
    return this.byName.values();
  }

  get defaultReplicas(): number {
    return Math.min(DEFAULT_REPLICAS, this.controller.nodes.length);
  }

  get(name: string): Topic | undefined {
    return this.byName.get(name);
  }

  byId(id: string): Topic | undefined {
    return this.ids.get(id);
  }

  require(name: string): Topic {
    const topic = this.byName.get(name);
    if (!topic) throw new Refusal('not_found', `There is no topic ${name}.`);
    return topic;
  }

  wasJustDeleted(name: string): boolean {
    return this.justDeleted.has(name);
  }

  /** The topic of that name, created on first use. */
  async ensure(name: string, origin: Origin): Promise<Topic> {
    const plan = (): CatalogChange | null =>
      this.byName.has(name) ? null : this.planCreation({ name }, origin);
    return this.byName.get(name) ?? this.changes.make(name, plan, () => this.require(name));
  }

  create(request: TopicRequest, origin: Origin): Promise<Topic> {
    const { name } = request;
    return this.changes.make(
      name,
      () => this.planCreation(request, origin),
      () => this.require(name),
    );
  }

  /** A memory topic of one partition that only its owner can find. */
  openUnlisted(name: string, config: TopicConfig): Topic {
    const shape = { partitions: 1, replicas: 1, config: { ...config, durability: 'memory' } };
    const topic = this.open({
      id: newTopicId(),
      name,
      origin: 'kafka',
      ...shape,
      progress: noProgress(false),
    });
    topic.partitions.push(topic.openPartition(0, {}));
    topic.partition(0).attach();
    this.revision++;
    return topic;
  }

  /** Creates those that are missing, as a Kafka client would, once all of them are known to be valid. */
  async seed(wanted: readonly NewTopic[]): Promise<void> {
    const missing = wanted.filter(({ name }) => !this.byName.has(name));
    for (const request of missing) {
      try {
        this.plan(request, 'kafka');
      } catch (error) {
        throw isRefusal(error) ? new Refusal(error.code, `topics: ${request.name}: ${error.message}`) : error;
      }
    }
    await Promise.all(missing.map((request) => this.create(request, 'kafka')));
  }

  /** Checks a new topic and gives it as it would be created. */
  plan(request: TopicRequest, origin: Origin): TopicRecord {
    const { name, placements, config = {} } = request;
    const partitions =
      placements?.length ?? request.partitions ?? (origin === 'kafka' ? this.defaultPartitions : 1);
    const replicas = placements?.[0]?.length ?? request.replicas;
    if (!isTopicName(name))
      throw new Refusal('invalid_name', `The topic's name is not allowed. ${TOPIC_NAME_RULE}`);
    if (this.byName.has(name)) throw new Refusal('already_exists', `A topic named ${name} already exists.`);
    checkPartitionCount(partitions);
    this.capacity.check({ topics: 1, partitions });
    const nodes = this.controller.nodes.length;
    checkPlacements(placements ?? [], nodes, replicas);
    if (replicas !== undefined && !(Number.isInteger(replicas) && replicas >= 1 && replicas <= nodes)) {
      throw new Refusal('invalid_replicas', `replicas must be between 1 and ${nodes}, the number of nodes.`);
    }
    const checked = applyChanges({}, isEphemeral(name) ? { ...config, durability: 'memory' } : config);
    return {
      id: newTopicId(),
      name,
      origin,
      partitions,
      replicas: checked.durability === 'memory' ? 1 : (replicas ?? this.defaultReplicas),
      config: checked,
      progress: noProgress(false),
    };
  }

  async delete(name: string): Promise<void> {
    const topic = this.require(name);
    await this.changes.make(name, () => {
      if (topic.deleted) throw new Refusal('not_found', `Topic ${name} is gone.`);
      return { kind: 'delete', topic: name };
    });
    await waitAtMost(this.clock, PURGE_PATIENCE_MS, this.purges.get(topic)!);
  }

  watch(watcher: (change: TopologyChange) => void): () => void {
    this.watchers.add(watcher);
    return () => this.watchers.delete(watcher);
  }

  *partitionsOnDisk(): Iterable<Partition> {
    for (const topic of this.byName.values()) if (topic.durable) yield* topic.partitions;
  }

  /** With those that are still being set up. They come first, since they may join the others at any pause. */
  *partitionsOnNodes(): Iterable<Partition> {
    yield* [...this.unpublished].filter(({ topic }) => topic.settings.durable);
    yield* this.partitionsOnDisk();
  }

  /** Every refused publish asks, so the answer is kept for a moment. */
  explainFullDisk(node: Node): string {
    const nowMs = this.clock.steadyNow();
    if (nowMs >= this.fullDisk.untilMs) {
      this.fullDisk = { untilMs: nowMs + 1000, explanation: explainFullDisk(node, this) };
    }
    return this.fullDisk.explanation;
  }

  pullBackGroups({ topic, id, endOffset }: Partition): void {
    this.options.groups().pullBack(topic.id, id, endOffset);
  }

  change<Result = void>(topic: string, plan: TopicPlan, result?: () => Result): Promise<Result> {
    const planWithProgress = async (): Promise<CatalogChange | null> => {
      const change = await plan();
      if (!change) return null;
      // A change names offsets, which a restart must find the partitions to have reached.
      await this.slices.each(this.require(topic).partitions, (partition) => partition.saveProgress());
      return { ...change, topic };
    };
    return this.changes.make(topic, planWithProgress, result);
  }

  save(record: TopicRecord): void {
    if (!isEphemeral(record.name) && this.ids.has(record.id)) this.records.set(record.name, record);
  }

  saveChannel(topic: string, channel: string, record: ChannelRecord | null): void {
    if (isEphemeral(topic)) return;
    if (record) this.channelRecords.set(`${topic}/${channel}`, record);
    else this.channelRecords.delete(`${topic}/${channel}`);
  }

  channelChanged(name: string, channel: string, exists: boolean): void {
    this.announce({ topic: name, channel, exists });
    const topic = this.byName.get(name);
    if (exists || !topic?.ephemeral) return;
    const isUnused = (): boolean => !topic.deleted && topic.channels.size === 0;
    if (isUnused()) void this.changes.make(name, () => (isUnused() ? { kind: 'delete', topic: name } : null));
  }

  private planCreation(request: TopicRequest, origin: Origin): CatalogChange {
    const record = this.plan(request, origin);
    const placements = record.config.durability === 'memory' ? undefined : request.placements;
    return { kind: 'create', topic: request.name, record, placements };
  }

  private needsOf(change: CatalogChange): Amounts {
    if (change.kind === 'create') return { topics: 1, partitions: change.record.partitions };
    if (change.kind === 'grow') return this.require(change.topic).needsToGrow(change.partitions);
    return change.kind === 'createChannel' ? { channels: 1, lanes: change.startOffsets.length } : {};
  }

  private async apply(change: CatalogChange): Promise<void> {
    const topic = this.byName.get(change.topic);
    if (change.kind === 'create')
      return topic ? undefined : this.add(structuredClone(change.record), change.placements);
    if (topic) await (change.kind === 'delete' ? this.remove(topic) : applyToTopic(topic, change));
    if (change.kind === 'grow') this.revision++;
  }

  private add(record: TopicRecord, placements?: Placements): Promise<void> {
    const topic = this.open(record);
    return addPartitions(topic, record.partitions, placements, (partitions) => {
      for (const partition of partitions) topic.partitions.push(partition);
      this.register(topic);
      topic.save();
      this.announce({ topic: topic.name, channel: null, exists: true });
    });
  }

  private async remove(topic: Topic): Promise<void> {
    const { id, name, partitions } = topic;
    this.byName.delete(name);
    this.ids.delete(id);
    this.revision++;
    this.records.delete(name);
    this.justDeleted.add(name);
    this.clock.after(JUST_DELETED_MS, () => this.justDeleted.delete(name));
    this.capacity.remove({ topics: 1, partitions: partitions.length });
    const erasing = destroyTopic(topic);
    this.purges.set(topic, topic.storage.purge(id));
    await this.slices.each(this.options.groups().forgettingTopic(id));
    await this.slices.each(erasing);
    this.announce({ topic: name, channel: null, exists: false });
  }

  private open(record: TopicRecord): Topic {
    return new Topic(this, record.config.durability === 'memory' ? this.memory : this.disk, record);
  }

  private register(topic: Topic): void {
    this.byName.set(topic.name, topic);
    this.ids.set(topic.id, topic);
    this.revision++;
    this.capacity.add({ topics: 1, partitions: topic.partitions.length });
  }

  /** Rows that belong to no topic are removed. A crash in the middle of a creation or a deletion leaves them. */
  private load(): void {
    const { store } = this.options;
    const channelsOf = new Map<string, ChannelRecord[]>([...this.records.keys()].map((name) => [name, []]));
    for (const [key, record] of this.channelRecords.entries()) {
      const channels = channelsOf.get(key.slice(0, key.indexOf('/')));
      if (channels) channels.push(record);
      else this.channelRecords.delete(key);
    }
    const savedLanes = readSavedLanes(store, new Set([...channelsOf.values()].flat().map(({ id }) => id)));
    const topicIds = new Set([...this.records.entries()].map(([, { id }]) => id));
    const abortedSpans = readAbortedSpans(store, (key) => topicIds.has(topicIdOf(key)));

    for (const [name, saved] of this.records.entries()) {
      const isMemory = saved.config.durability === 'memory';
      const record = isMemory
        ? { ...saved, id: newTopicId(), progress: noProgress(saved.progress.pausedAt !== null) }
        : saved;
      const topic = this.open(record);
      for (let id = 0; id < record.partitions; id++)
        topic.partitions.push(
          topic.openPartition(id, { aborted: abortedSpans.get(partitionKey(topic.id, id)) }),
        );
      topic.channels.load(channelsOf.get(name)!, savedLanes);
      this.register(topic);
    }
    const known = new Set([...this.partitionsOnDisk()].map(({ topic, id }) => partitionKey(topic.id, id)));
    for (const key of partitionTable(store).keys()) if (!known.has(key)) partitionTable(store).delete(key);
  }

  private announce(change: TopologyChange): void {
    for (const watcher of this.watchers) watcher(change);
  }
}

function newTopicId(): string {
  return randomUUID().replaceAll('-', '');
}
