import { backUp } from './backup';
import { Capacity } from './capacity';
import { migrateCatalog, migrations } from './catalog/formats';
import { findState, type FoundState, type StorageSettings, writeManifest } from './catalog/data-directory';
import { StateStore } from './catalog/state-store';
import { type Clock, sleep } from './clock';
import { Events } from './events';
import { Groups } from './groups/groups';
import { Controller } from './replication/controller';
import type { Partition } from './replication/partition';
import type { Disk } from './storage/disk';
import { TimeSlices } from './time-slices';
import { MEMORY_NODE_ID } from './topics/memory-storage';
import { Topics } from './topics/topics';
import { Upkeep } from './upkeep/upkeep';
import { Transactions } from './transactions/transactions';
import { SchemaRegistry } from './schemas/schema-registry';
import { KafkaTopics } from './groups/kafka-topics';
import { OffsetsTopic } from './groups/offsets-topic';
import { ScramUsers } from './scram-users';
import { parserInThisThread, type SchemaParser } from './schemas/schema-parser';

/** After a crash the copies differ by the last few writes. A start waits this long for them to level. */
const SETTLE = { limitMs: 1000, stepMs: 5 };

export interface BrokerOptions extends StorageSettings {
  clock: Clock;
  disk: Disk;
  schemaParser?: SchemaParser;
  /** For topics that Kafka clients create without a count. */
  defaultPartitions?: number;
  /** For tests: how long a long job runs between pauses, and the size of the heap to fit into. */
  sliceMs?: number;
  heapLimitBytes?: number;
}

export interface Placement {
  leader: number | null;
  replicas: number[];
  isr: number[];
}

/**
 * The engine: everything between the sockets and the disk. An admin action is durable before it takes
 * effect, a long job pauses for clients, and whatever a client can get wrong is a `Refusal`.
 */
export class Broker {
  readonly clock: Clock;
  readonly slices: TimeSlices;
  readonly store: StateStore;
  readonly events: Events;
  readonly controller: Controller;
  readonly topics: Topics;
  readonly kafkaTopics: KafkaTopics;
  readonly offsetsTopic: OffsetsTopic;
  readonly groups: Groups;
  readonly transactions: Transactions;
  readonly schemas: SchemaRegistry;
  readonly scramUsers: ScramUsers;
  private readonly upkeep: Upkeep;

  static async open(options: BrokerOptions): Promise<Broker> {
    const found = findState(options.disk, options);
    // The last thing in a stopped node's copy is the order to stop it.
    if (options.trustNode) found.state.entries.delete('nodeChanges');
    await migrateCatalog(found.state.entries, options.dataDirectory);
    const broker = new Broker(options, found);
    // An older version must be turned away before any node's copy is in the new format.
    const { manifest } = found;
    if (manifest && manifest.format < migrations.latestFormat)
      broker.recordMembers(manifest.members, manifest.generation);
    try {
      await broker.store.commit();
    } catch (error) {
      const problems = broker.controller.nodes.map(
        ({ id, problem }) => `Node ${id}: ${problem ?? 'stopped'}`,
      );
      await broker.close();
      throw Object.assign(error as Error, {
        message: `No node can write to its directory. ${problems.join('. ')}.`,
      });
    }
    for (const changes of broker.changeLogs) await changes.recover();
    const deadlineMs = options.clock.steadyNow() + SETTLE.limitMs;
    while (broker.isCatchingUp() && options.clock.steadyNow() < deadlineMs)
      await sleep(options.clock, SETTLE.stepMs);
    return broker;
  }

  private constructor(
    private readonly options: BrokerOptions,
    { nodeDirectories, state, distrusted }: FoundState,
  ) {
    const { clock, disk } = options;
    this.clock = clock;
    const slices = (this.slices = new TimeSlices(clock, options.sliceMs));
    const capacity = new Capacity(options.heapLimitBytes);
    const events = (this.events = new Events(clock));
    const store = (this.store = new StateStore({
      clock,
      slices,
      initial: state,
      onMembersChanged: (members, generation) => this.recordMembers(members, generation),
    }));
    const partitions = (): Iterable<Partition> => this.topics.partitionsOnNodes();
    const controller = (this.controller = new Controller({
      clock,
      disk,
      slices,
      capacity,
      store,
      events,
      nodeDirectories,
      partitions,
    }));
    this.topics = new Topics({
      clock,
      slices,
      capacity,
      store,
      events,
      controller,
      groups: () => this.groups,
      defaultPartitions: options.defaultPartitions,
    });
    this.offsetsTopic = new OffsetsTopic(this.topics, () => this.groups);
    this.kafkaTopics = new KafkaTopics(this.topics, () => this.offsetsTopic.topic);
    this.groups = new Groups({
      clock,
      store,
      capacity,
      topics: this.kafkaTopics,
      onCommit: (...change) => this.offsetsTopic.noteCommit(...change),
    });
    controller.begin(distrusted);
    for (const topic of this.topics)
      if (!topic.durable) for (const partition of topic.partitions) partition.attach();
    this.transactions = new Transactions({
      clock,
      slices,
      store,
      capacity,
      topics: this.topics,
      groups: this.groups,
    });
    this.schemas = new SchemaRegistry({
      store,
      capacity,
      parser: options.schemaParser ?? parserInThisThread,
    });
    this.scramUsers = new ScramUsers(store);
    this.upkeep = new Upkeep(clock, this.topics, this.groups);
  }

  get clusterId(): string {
    return this.store.clusterId;
  }

  /** The nodes of a partition as clients are told. A memory topic is served by the first running node. */
  placement({ leader, replicas, leadership }: Partition): Placement {
    if (leader?.node.id === MEMORY_NODE_ID) {
      const id = this.controller.running[0]?.id ?? 1;
      return { leader: id, replicas: [id], isr: [id] };
    }
    return {
      leader: leader?.node.id ?? null,
      replicas: replicas.map(({ node }) => node.id),
      isr: leadership.isr.map(({ node }) => node.id),
    };
  }

  backUp(directory: string): Promise<number> {
    return this.upkeep.holding(() => backUp(this, this.options.disk, directory));
  }

  /** The first step of a shutdown, before clients are disconnected, which would count as their failure. */
  stopDelivering(): void {
    for (const topic of this.topics)
      for (const channel of topic.channels) if (!channel.stopped) channel.stop();
  }

  async close(): Promise<void> {
    this.upkeep.stop();
    for (const changes of this.changeLogs) await changes.whenIdle();
    await this.schemas.whenIdle();
    this.stopDelivering();
    this.transactions.close();
    this.groups.close();
    for (const topic of this.topics) topic.publisher.appendOpenBatches();
    for (const partition of this.topics.partitionsOnDisk()) partition.checkpoint(true);
    this.controller.flushAll();
    for (const topic of this.topics) {
      topic.saveWithCursors();
      for (const partition of topic.partitions) partition.checkpoint();
    }
    // Without a running node there is nowhere to save to, and nothing was acknowledged that needs it.
    await this.store.commit().catch(() => {});
    for (const topic of this.topics) for (const partition of topic.partitions) partition.close();
    for (const node of this.controller.nodes) {
      this.store.leave(node);
      node.close();
    }
  }

  private get changeLogs(): { recover(): Promise<void>; whenIdle(): Promise<void> }[] {
    return [this.topics.changes, this.groups.changes, this.controller.changes];
  }

  private isCatchingUp(): boolean {
    const isBehind = ({ leader, replicas, isDeciding }: Partition): boolean =>
      leader !== null && (isDeciding || replicas.some(({ log, inSync }) => log && !inSync));
    return [...this.topics.partitionsOnDisk()].some(isBehind);
  }

  /** The nodes may be on other disks than the manifest, and must not stop when its disk does. */
  private recordMembers(members: number[], generation: number): void {
    const { dataDirectory } = this.options;
    // On a full disk, a node's ballast makes room for it.
    const disk = this.controller.running[0]?.disk ?? this.options.disk;
    const nodes = this.controller.nodes.length;
    try {
      writeManifest(disk, dataDirectory, { clusterId: this.clusterId, nodes, members, generation });
    } catch (error) {
      const message = `The list of running nodes could not be saved in ${dataDirectory}: ${String(error)}`;
      this.events.record({ kind: 'damage', message });
    }
  }
}
