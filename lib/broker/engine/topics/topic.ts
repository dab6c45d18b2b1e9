import { isEphemeral } from '@/lib/model/names';
import type { ConfigChanges, ConfigEntry } from '@/lib/model/topic';
import { effectOf, isRefusal, Refusal } from '@/lib/support/refusal';
import type { Store } from '../catalog/store';
import type { ChannelHost, ChannelRecord } from '../channels/channel-host';
import { Channels } from '../channels/channels';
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
import type { TimeSlices } from '../time-slices';
import { Holdback } from './holdback';
import { Publisher } from './publisher';
import {
  applyChanges,
  describeConfig,
  parseSettings,
  type TopicConfig,
  type TopicSettings,
} from './topic-config';
import { checkPartitionCount, checkPlacements, type TopicHost, type TopicStorage } from './topic-host';
import {
  defaultsByOrigin,
  type Placements,
  type Progress,
  type TopicPlan,
  type TopicRecord,
} from './topic-record';
import type { Capacity } from '../capacity';
import type { EndedSpan } from '../replication/transaction-index';
import { planMoves, type WantedMove } from './reassignments';

/** A topic's state, and the plans of the admin actions on it. `topic-changes.ts` carries those out. */
export class Topic implements PartitionHost, ChannelHost {
  readonly id: string;
  readonly name: string;
  readonly clock: Clock;
  readonly slices: TimeSlices;
  readonly capacity: Capacity;
  readonly store: Store;
  readonly events: Events;
  readonly recent: RecentBatches;
  readonly partitions: Partition[] = [];
  readonly publisher: Publisher;
  readonly holdback: Holdback;
  readonly channels = new Channels(this);
  settings: TopicSettings;
  /** Counter of messages that left a memory topic unread. */
  dropped = 0;
  deleted = false;

  constructor(
    readonly services: TopicHost,
    readonly storage: TopicStorage,
    private readonly record: TopicRecord,
  ) {
    ({ id: this.id, name: this.name } = record);
    ({ clock: this.clock, slices: this.slices, events: this.events, recent: this.recent } = services);
    this.capacity = services.capacity;
    this.store = storage.store;
    this.settings = this.parse(record.config);
    this.publisher = new Publisher(this);
    this.holdback = new Holdback(this, record.progress);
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
    return this.partitions[0]?.reassigner.replicationFactor ?? this.record.replicas;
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

  /** Plans a change of this topic, unless it has been deleted by the time that its turn comes. */
  change<Result = void>(plan: TopicPlan, result?: () => Result): Promise<Result> {
    const planIfThere: TopicPlan = () => {
      if (this.deleted) throw new Refusal('not_found', `Topic ${this.name} is gone.`);
      return plan();
    };
    return this.services.change(this.name, planIfThere, result);
  }

  /** With `replace`, settings that are not named return to their defaults. */
  async alterConfig(changes: ConfigChanges, { dryRun = false, replace = false } = {}): Promise<void> {
    const plan: TopicPlan = () => {
      const { durability } = this.record.config;
      const config = applyChanges(
        replace ? { ...(durability && { durability }) } : this.record.config,
        changes,
      );
      if (this.parse(config).durable === this.durable) return { kind: 'configure', config };
      throw new Refusal(
        'invalid_config',
        'durability is fixed when a topic is created. Create another topic.',
      );
    };
    await (dryRun ? plan() : this.change(plan));
  }

  async grow(
    total: number,
    { dryRun, placements }: { dryRun?: boolean; placements?: Placements } = {},
  ): Promise<void> {
    const plan: TopicPlan = () => {
      const { length } = this.partitions;
      if (total <= length)
        throw new Refusal(
          'invalid_partitions',
          `${this.name} has ${length} partitions, and their number can only grow.`,
        );
      checkPartitionCount(total);
      this.channels.checkLimit(this.channels.size, total);
      this.services.capacity.check(this.needsToGrow(total));
      if (!placements || !this.durable) return { kind: 'grow', partitions: total };
      if (placements.length !== total - length)
        throw new Refusal('invalid_replicas', `Give the replicas of all ${total - length} new partitions.`);
      checkPlacements(placements, this.services.controller.nodes.length, this.replicaCount);
      return { kind: 'grow', partitions: total, placements };
    };
    await (dryRun ? plan() : this.change(plan));
  }

  /** It is answered once the moves have begun. */
  reassign(wanted: readonly WantedMove[]): Promise<void> {
    return this.change(() => ({ kind: 'reassign', moves: planMoves(this, wanted) }));
  }

  needsToGrow(total: number): { partitions: number; lanes: number } {
    const partitions = total - this.partitions.length;
    return { partitions, lanes: partitions * this.channels.size };
  }

  setPaused(paused: boolean): Promise<void> {
    return this.change(() => ({ kind: 'pause', paused }));
  }

  /** NSQ's empty: discards what the topic still holds back, and leaves what channels already have. */
  discardHeld(): Promise<void> {
    return this.change(() => ({
      kind: 'discardHeld',
      endOffsets: this.partitions.map(({ highWatermark }) => highWatermark),
    }));
  }

  /** Afterwards nobody gets what was published before, or with `ends`, what lies before those offsets. */
  empty(ends?: Record<number, number>): Promise<void> {
    return this.change(async () => {
      await Promise.all(this.partitions.map(async (partition) => partition.whenCommitted())).catch(
        nothingDeleted,
      );
      return {
        kind: 'deleteRecords',
        before: this.partitions.map(({ id, highWatermark }) => [
          id,
          Math.min(highWatermark, ends ? (ends[id] ?? 0) : Infinity),
        ]),
      };
    });
  }

  /** Moves the starts of several partitions at once. */
  trim(starts: Record<number, number>): Promise<void> {
    return this.change(() => ({
      kind: 'deleteRecords',
      before: Object.entries(starts).map(([id, offset]) => planCut(this.partition(Number(id)), offset)),
    }));
  }

  /** Kafka's DeleteRecords. Gives the new start. */
  deleteRecords(partition: Partition, offset: number | 'all'): Promise<number> {
    const plan: TopicPlan = async () => {
      if (offset === 'all' || offset > partition.highWatermark)
        await partition.whenCommitted().catch(nothingDeleted);
      return {
        kind: 'deleteRecords',
        before: [planCut(partition, offset === 'all' ? partition.highWatermark : offset)],
      };
    };
    return this.change(plan, () => partition.startOffset);
  }

  setConfig(config: TopicConfig): void {
    this.record.config = config;
    this.settings = this.parse(config);
  }

  /** From its saved record, or a new one. It is not yet one of the topic's `partitions`. */
  openPartition(
    id: number,
    { placement, aborted }: { placement?: number[]; aborted?: EndedSpan[] },
  ): Partition {
    const saved = partitionTable(this.store);
    const key = partitionKey(this.id, id);
    let record = saved.get(key);
    if (!record) {
      record = newPartitionRecord(
        placement ?? this.storage.place(this.replicaCount),
        (node) => this.node(node).up,
      );
      saved.set(key, record);
    }
    return new Partition(this, id, record, aborted);
  }

  noteConsumer(): void {
    if (this.progress.hasHadConsumer) return;
    this.record.progress.hasHadConsumer = true;
    this.save();
  }

  noteGrowth(bytes: number): void {
    this.storage.noteGrowth(bytes);
  }

  node(id: number): Node {
    return this.storage.node(id);
  }

  explainFullDisk(node: Node): string {
    return this.services.explainFullDisk(node);
  }

  purgeReplicas(key: string, nodes: number[]): void {
    void this.services.controller.purger.purgeReplicas(key, nodes);
  }

  pullBack(partition: Partition): void {
    if (this.partitions[partition.id] !== partition) return;
    if (this.holdback.pullBack(partition)) this.save();
    for (const { lanes } of this.channels) lanes[partition.id]!.discardFrom(partition.endOffset);
    this.services.pullBackGroups(partition);
  }

  saveChannel(name: string, record: ChannelRecord | null): void {
    if (!isEphemeral(name)) this.services.saveChannel(this.name, name, record);
  }

  beforeChannelsChange(): void {
    this.holdback.freeze();
  }

  afterChannelsChange(name: string, exists: boolean): void {
    if (exists && !isEphemeral(name)) this.noteConsumer();
    this.save();
    this.services.channelChanged(this.name, name, exists);
  }

  removeEphemeralChannel(name: string): void {
    this.channels.removeNow(name);
  }

  save(): void {
    if (!this.deleted) this.services.save({ ...this.record, partitions: this.partitions.length });
  }

  /** Saves the topic together with its channels' cursors. */
  saveWithCursors(): void {
    for (const channel of this.channels) channel.save();
    this.save();
  }

  private parse(config: TopicConfig): TopicSettings {
    return parseSettings(config, defaultsByOrigin[this.record.origin]);
  }
}

function planCut(partition: Partition, offset: number): [partition: number, offset: number] {
  partition.checkOnline();
  if (offset >= 0 && offset <= partition.highWatermark) return [partition.id, offset];
  throw new Refusal('offset_out_of_range', `The partition ends at offset ${partition.highWatermark}.`);
}

/** It is other clients' writes whose outcome is in doubt, not the deletion that waited for them. */
function nothingDeleted(error: unknown): never {
  if (!isRefusal(error) || !effectOf(error.code)) throw error;
  throw new Refusal(
    'unavailable',
    'A node went down while the latest writes were flushed, so nothing was deleted. Try again.',
  );
}
