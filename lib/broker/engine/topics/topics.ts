import { randomUUID } from 'node:crypto';
import { isEphemeral, isTopicName, TOPIC_NAME_RULE } from '@/lib/model/names';
import { Refusal } from '@/lib/support/refusal';
import type { NewTopic } from '@/lib/model/topic';
import type { Store, Table } from '../catalog/store';
import { DeliveryTurns } from '../channels/delivery-turns';
import { readSavedLanes } from '../channels/lane-store';
import { ChannelLimits } from '../channels/limits';
import type { Clock } from '../clock';
import type { Events } from '../events';
import type { Groups } from '../groups/groups';
import type { Controller } from '../replication/controller';
import type { Node } from '../replication/node';
import type { Partition } from '../replication/partition';
import { RecentBatches } from '../replication/recent-batches';
import { DiskStorage } from './disk-storage';
import { explainFullDisk } from './full-disk';
import { MemoryStorage } from './memory-storage';
import { Topic, type TopicHost } from './topic';
import { applyChanges } from './topic-config';
import { noProgress, type Origin, type TopicRecord } from './topic-record';

const MAX_PARTITIONS_A_TOPIC = 10_000;
const MAX_PARTITIONS = 100_000;
const DEFAULT_REPLICAS = 3;

/** A topic, or one of its channels, has appeared or gone. */
export interface TopologyChange {
  topic: string;
  channel: string | null;
  exists: boolean;
}

export interface TopicsOptions {
  clock: Clock;
  store: Store;
  events: Events;
  controller: Controller;
  groups: () => Groups;
}

/** The catalogue of topics. */
export class Topics implements TopicHost, Iterable<Topic> {
  readonly clock: Clock;
  readonly events: Events;
  readonly recent = new RecentBatches();
  readonly deliveryTurns: DeliveryTurns;
  readonly channelLimits = new ChannelLimits();
  private readonly byName = new Map<string, Topic>();
  private readonly ids = new Map<string, Topic>();
  private readonly records: Table<TopicRecord>;
  private readonly watchers = new Set<(change: TopologyChange) => void>();
  private readonly disk: DiskStorage;
  private readonly memory: MemoryStorage;
  private partitionCount = 0;
  private fullDisk = { untilMs: 0, explanation: '' };

  constructor(private readonly options: TopicsOptions) {
    const { clock, events, store, controller, groups } = options;
    this.clock = clock;
    this.events = events;
    this.deliveryTurns = new DeliveryTurns(clock);
    this.records = store.table('topics');
    this.disk = new DiskStorage(store, controller);
    this.memory = new MemoryStorage(clock, this, groups);
    const savedLanes = readSavedLanes(store);
    for (const [, record] of this.records.entries()) {
      const isMemory = record.config.durability === 'memory';
      const fresh = { ...record, id: newTopicId(), progress: noProgress(record.progress.gates !== null) };
      this.register(
        isMemory ? new Topic(this, this.memory, fresh) : new Topic(this, this.disk, record, savedLanes),
      );
    }
  }

  [Symbol.iterator](): Iterator<Topic> {
    return this.byName.values();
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

  /** The topic of that name, created on first use. Writes to it wait until it is durable. */
  ensure(name: string, origin: Origin): Topic {
    return this.byName.get(name) ?? this.add(this.plan({ name }, origin));
  }

  async create(request: NewTopic, origin: Origin): Promise<Topic> {
    const topic = this.add(this.plan(request, origin));
    await topic.commit();
    return topic;
  }

  /** Checks a new topic and gives it as it would be created. */
  plan({ name, partitions = 1, replicas, config = {} }: NewTopic, origin: Origin): TopicRecord {
    if (!isTopicName(name))
      throw new Refusal('invalid_name', `The topic's name is not allowed. ${TOPIC_NAME_RULE}`);
    if (this.byName.has(name)) throw new Refusal('already_exists', `A topic named ${name} already exists.`);
    this.checkPartitionCount(partitions, partitions);
    const nodes = this.options.controller.nodes.length;
    if (replicas !== undefined && !(Number.isInteger(replicas) && replicas >= 1 && replicas <= nodes)) {
      throw new Refusal('invalid_replicas', `replicas must be between 1 and ${nodes}, the number of nodes.`);
    }
    const checked = applyChanges({}, isEphemeral(name) ? { ...config, durability: 'memory' } : config);
    return {
      id: newTopicId(),
      name,
      origin,
      partitions,
      replicas: checked.durability === 'memory' ? 1 : (replicas ?? Math.min(DEFAULT_REPLICAS, nodes)),
      config: checked,
      progress: noProgress(false),
      channels: [],
    };
  }

  async delete(name: string): Promise<void> {
    const topic = this.require(name);
    this.remove(topic);
    if (!topic.ephemeral) await this.commit();
  }

  watch(watcher: (change: TopologyChange) => void): () => void {
    this.watchers.add(watcher);
    return () => this.watchers.delete(watcher);
  }

  *partitionsOnDisk(): Iterable<Partition> {
    for (const topic of this.byName.values()) if (topic.durable) yield* topic.partitions;
  }

  checkPartitionCount(topicTotal: number, added: number): void {
    if (!(Number.isInteger(topicTotal) && topicTotal >= 1 && topicTotal <= MAX_PARTITIONS_A_TOPIC)) {
      throw new Refusal('invalid_partitions', `partitions must be between 1 and ${MAX_PARTITIONS_A_TOPIC}.`);
    }
    if (this.partitionCount + added > MAX_PARTITIONS) {
      throw new Refusal(
        'limit_reached',
        `The broker holds at most ${MAX_PARTITIONS} partitions. Delete some topics.`,
      );
    }
  }

  /** Every refused publish asks, so the answer is kept for a moment. */
  explainFullDisk(node: Node): string {
    const nowMs = this.clock.now();
    if (nowMs >= this.fullDisk.untilMs) {
      this.fullDisk = { untilMs: nowMs + 1000, explanation: explainFullDisk(node, this) };
    }
    return this.fullDisk.explanation;
  }

  pullBackGroups({ topic, id, endOffset }: Partition): void {
    this.options.groups().pullBack(topic.id, id, endOffset);
  }

  save(topic: Topic): void {
    if (!topic.ephemeral && !topic.deleted) this.records.set(topic.name, topic.toRecord());
  }

  commit(): Promise<void> {
    return this.options.store.commit();
  }

  channelChanged(topic: Topic, channel: string, exists: boolean): void {
    this.announce({ topic: topic.name, channel, exists });
    if (topic.ephemeral && !topic.deleted && topic.channels.size === 0) this.remove(topic);
  }

  notePartitions(change: number): void {
    this.partitionCount += change;
  }

  private add(record: TopicRecord): Topic {
    const topic = new Topic(this, record.config.durability === 'memory' ? this.memory : this.disk, record);
    this.register(topic);
    this.save(topic);
    for (const partition of topic.partitions) partition.attach();
    this.announce({ topic: topic.name, channel: null, exists: true });
    return topic;
  }

  private register(topic: Topic): void {
    this.byName.set(topic.name, topic);
    this.ids.set(topic.id, topic);
  }

  private remove(topic: Topic): void {
    this.byName.delete(topic.name);
    this.ids.delete(topic.id);
    this.records.delete(topic.name);
    this.options.groups().forgetTopic(topic.id);
    topic.destroy();
    this.announce({ topic: topic.name, channel: null, exists: false });
  }

  private announce(change: TopologyChange): void {
    for (const watcher of this.watchers) watcher(change);
  }
}

function newTopicId(): string {
  return randomUUID().replaceAll('-', '');
}
