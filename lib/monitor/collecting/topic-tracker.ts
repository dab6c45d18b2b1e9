import type { FindingRule, Health, Subject } from '@/lib/model/api/monitoring';
import type { PartitionRow, TopicRow } from '@/lib/model/api/topics';
import type { NodeId, PartitionSnapshot, TopicSnapshot } from '@/lib/model/snapshot';
import { Arrivals } from './arrivals';
import { ChannelTracker } from './channel-tracker';
import { offsetText } from './group-lag';
import type { GroupTracker } from './group-tracker';
import { Meter, Sparkline, sumKnown, tidy } from './meter';
import { PauseWatch } from './pause-watch';
import { noPartitions, partitionState } from '../diagnosis/replication';
import { QueueTracker } from './queue-tracker';
import type { Tracked } from './subject';
import { reconcile, type Tick } from './tick';

const PARTITION_WINDOW_MS = 5000;
/** By then a sample has shown the new start of every partition. */
const EMPTYING_MS = 15_000;

export class TopicTracker implements Tracked {
  readonly subject: Subject;
  health: Health = 'ok';
  trouble: FindingRule | null = null;
  channels = new Map<string, ChannelTracker>();
  /** Where it is a queue that stands alone. That is also its one channel. */
  queue: QueueTracker | undefined;
  /** Each group adds itself, after the topics are updated. */
  groups: GroupTracker[] = [];
  states = noPartitions();
  messages: number | null = null;
  /** A node or a partition's leader does not answer, so its figures leave something out. */
  outOfSight = false;
  /** When an operator last emptied it. */
  emptiedAtMs = -Infinity;
  readonly pause = new PauseWatch();
  /** Over a minute, as for dead letters. */
  readonly drops = new Meter(60_000);
  readonly arrivals = new Arrivals();
  private readonly published = new Meter();
  /** Made only for a topic that takes messages, since most of a large cluster's do not. */
  private bytes: Meter | undefined;
  private readonly inRates = new Sparkline();
  /** Two past sets of end offsets: cheaper than a meter for each of 100,000 partitions. */
  private ends: { atMs: number; offsets: number[] }[] = [];
  private atMs = 0;

  constructor(public snapshot: TopicSnapshot) {
    this.subject = { kind: 'topic', name: snapshot.name };
  }

  update(snapshot: TopicSnapshot, tick: Tick): void {
    const wasRead = this.groups.length > 0;
    this.snapshot = snapshot;
    this.atMs = tick.atMs;
    this.groups = [];
    this.countPartitions();
    if (tick.elapsedMs !== null)
      this.record(tick, wasRead || snapshot.channels.length > 0 || Boolean(snapshot.queue));
    if (snapshot.queue) {
      this.queue ??= new QueueTracker(this, snapshot.queue);
      this.channels.set(snapshot.name, this.queue);
      return this.queue.follow(snapshot.queue, tick);
    }
    if (snapshot.channels.length + this.channels.size === 0) return;
    this.channels = reconcile(
      this.channels,
      snapshot.channels,
      ({ name }) => name,
      (channel) => new ChannelTracker(this, channel),
      (tracker, channel) => tracker.update(channel, tick),
    );
  }

  /** Once its groups are updated too. */
  watchPause(): void {
    const { paused } = this.snapshot;
    this.pause.record(this.atMs, paused, paused ? this.backlog : null);
  }

  get wasJustEmptied(): boolean {
    return this.atMs - this.emptiedAtMs < EMPTYING_MS;
  }

  /** In all its channels. Null where they keep none. */
  get dead(): number | null {
    return this.channels.size > 0 ? sumKnown(this.channels.values(), ({ snapshot }) => snapshot.dead) : null;
  }

  get inRate(): number | null {
    return this.published.rate;
  }

  get inBytesRate(): number | null {
    return this.bytes ? this.bytes.rate : this.snapshot.publishedBytes === null ? null : 0;
  }

  /** What its consumers must finish a second between them, to keep up. */
  get dueRate(): number | null {
    if (this.consumerCount === 0) return this.snapshot.held === null ? 0 : this.inRate;
    const readers = this.groups.filter(
      ({ subscriptions }) => !subscriptions.get(this.subject.name)?.abandoned,
    );
    const channels = [...this.channels.values()].map(({ status }) => status.inRate);
    return sumKnown([...channels, ...readers.map(() => this.inRate)], (rate) => rate);
  }

  get outRate(): number | null {
    const channels = [...this.channels.values()].map(({ status }) => status.outRate);
    const groups = this.groups.map((group) => group.subscriptions.get(this.subject.name)?.out.rate ?? null);
    return sumKnown([...channels, ...groups], (rate) => rate);
  }

  get consumerCount(): number {
    return this.channels.size + this.groups.length;
  }

  get backlog(): number | null {
    let worst = this.snapshot.held;
    const consider = (backlog: number | null | undefined): void => {
      if (typeof backlog === 'number') worst = Math.max(worst ?? 0, backlog);
    };
    // What waits for a first channel is no backlog to the groups that already read it.
    if (this.groups.length > 0 && this.channels.size === 0) worst = null;
    for (const channel of this.channels.values()) consider(channel.status.backlog);
    for (const { subscriptions, snapshot } of this.groups) {
      const subscription = subscriptions.get(this.subject.name);
      if (!subscription?.abandoned && !snapshot.problem) consider(subscription?.totals.lag);
    }
    return worst === 0 && this.backlogIsPartial ? null : worst;
  }

  get backlogIsPartial(): boolean {
    return this.outOfSight || this.groups.some(({ snapshot }) => snapshot.problem);
  }

  /** Where nodes hold separate queues: what waits on one, in the topic and in its deepest channel. */
  depthOn({ node, depth }: { node: NodeId; depth: number }): number {
    const depths = this.snapshot.channels.map(
      ({ byNode }) => byNode?.find((share) => share.node === node)?.depth ?? 0,
    );
    return depth + Math.max(0, ...depths);
  }

  get underReplicated(): number {
    return this.states.underReplicated + this.states.belowMinimum;
  }

  partition(id: number): PartitionSnapshot | undefined {
    const { partitions } = this.snapshot;
    return partitions[id]?.id === id ? partitions[id] : partitions.find((partition) => partition.id === id);
  }

  partitionRate({ id, endOffset }: PartitionSnapshot): number | null {
    if (this.snapshot.queue) return this.inRate;
    const [base] = this.ends;
    if (!base || endOffset === null || this.atMs <= base.atMs) return null;
    const grown = endOffset - (base.offsets[id] ?? NaN);
    return grown >= 0 ? tidy((grown * 1000) / (this.atMs - base.atMs)) : null;
  }

  figures(): ReturnType<Tracked['figures']> {
    const { inRate, outRate, backlog, underReplicated, dueRate: due, inBytesRate: inBytes } = this;
    return {
      in: inRate,
      out: outRate,
      backlog,
      sizeBytes: this.snapshot.sizeBytes,
      underReplicated,
      due,
      inBytes,
    };
  }

  row(): TopicRow {
    const { name, internal, paused, sizeBytes, tiered, compacted, partitions } = this.snapshot;
    const { health, underReplicated, inRate, outRate, messages, consumerCount, backlog } = this;
    return {
      name,
      internal,
      paused,
      health,
      trouble: this.trouble,
      partitionCount: partitions.length,
      replicas: partitions[0]?.replicas.length || null,
      underReplicated,
      offline: this.states.offline,
      inRate,
      inSparkline: this.inRates.toArray(),
      outRate,
      sizeBytes,
      tiered: tiered ?? null,
      messages,
      compacted,
      consumerCount,
      backlog,
      backlogIsPartial: this.backlogIsPartial,
      dead: this.dead,
    };
  }

  partitionRow(partition: PartitionSnapshot): PartitionRow {
    return {
      ...partition,
      state: partitionState(partition, this.snapshot),
      startOffset: offsetText(partition.startOffset),
      endOffset: offsetText(partition.endOffset),
      inRate: this.partitionRate(partition),
    };
  }

  private countPartitions(): void {
    const { partitions } = this.snapshot;
    this.states = noPartitions();
    this.outOfSight = Boolean(this.snapshot.silentNodes?.length);
    let messages = partitions.length > 0 ? 0 : NaN;
    for (const partition of partitions) {
      this.states[partitionState(partition, this.snapshot)]++;
      if (partition.endOffset === null) this.outOfSight = true;
      messages += (partition.endOffset ?? NaN) - (partition.startOffset ?? NaN);
    }
    this.messages = Number.isNaN(messages) ? null : messages;
    const { queue } = this.snapshot;
    if (!queue) return;
    this.outOfSight = queue.problem !== null;
    this.messages = queue.ready === null ? null : queue.ready + (queue.unacknowledged ?? 0);
  }

  private record({ atMs, elapsedMs, broken }: Tick, hasConsumers: boolean): void {
    const { published, partitions } = this.snapshot;
    if (elapsedMs) this.published.startFromZero(atMs - elapsedMs);
    if (broken) {
      this.published.reset();
      this.bytes?.reset();
      this.ends = [];
    }
    this.published.read(atMs, published);
    if (this.inRate && this.snapshot.publishedBytes !== null) this.bytes ??= new Meter();
    this.bytes?.read(atMs, this.snapshot.publishedBytes);
    this.drops.read(atMs, this.snapshot.dropped);
    this.inRates.add(this.inRate);
    if (hasConsumers) this.arrivals.note(atMs, published);
    const latest = this.ends.at(-1);
    if (latest && atMs - latest.atMs < PARTITION_WINDOW_MS) return;
    const offsets: number[] = [];
    for (const { id, endOffset } of partitions) offsets[id] = endOffset ?? NaN;
    this.ends = latest ? [latest, { atMs, offsets }] : [{ atMs, offsets }];
  }
}
