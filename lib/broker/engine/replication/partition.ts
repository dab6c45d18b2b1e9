import { Refusal, type RefusalCode } from '@/lib/support/refusal';
import { isFromNsq, isMarker, isTransactional, nextOffset, place } from '@/lib/wire/records/batch';
import { markerBatch } from '@/lib/wire/records/marker';
import type { Capacity } from '../capacity';
import type { Store, Table } from '../catalog/store';
import type { Clock } from '../clock';
import type { Events, NewEvent } from '../events';
import { ignoringVolumeFailure, VolumeFailure } from '../storage/volume';
import type { TimeSlices } from '../time-slices';
import type { TopicSettings } from '../topics/topic-config';
import { Acknowledgements } from './acknowledgements';
import { catchUpStep } from './catch-up';
import { type EpochEntry, EpochHistory } from './epoch-history';
import { Leadership, type ReplicatedLog } from './leadership';
import type { CatchUpStep, Node } from './node';
import { type ProducerRecord, Producers } from './producers';
import type { RecentBatches } from './recent-batches';
import { readRepairing } from './repair';
import { Replica } from './replica';
import { type EndedSpan, TransactionIndex, type UnsettledSpans } from './transaction-index';
import { type Move, Reassigner } from './reassigner';

/** Whose flush a writer waits for. */
export type Acks = 'leader' | 'all';

export interface PartitionRecord {
  replicas: number[];
  isr: number[];
  leader: number | null;
  epochs: EpochEntry[];
  startOffset: number;
  keptFrom: number;
  /** A checkpoint: the true mark may have gone further. */
  highWatermark: number;
  producers: ProducerRecord[];
  /** Set once anything has been published to it over NSQ. */
  hasNsqMessages?: true;
  /** Set once a transaction has written to it. */
  hasTransactions?: true;
  unsettled?: UnsettledSpans;
  move?: Move;
}

/** What a partition needs from its topic. */
export interface PartitionHost {
  readonly id: string;
  readonly name: string;
  readonly settings: TopicSettings;
  readonly clock: Clock;
  readonly store: Store;
  readonly events: Events;
  readonly recent: RecentBatches;
  readonly slices: TimeSlices;
  readonly capacity: Capacity;
  node(id: number): Node;
  explainFullDisk(node: Node): string;
  /** Removes the files of a replica that the partition has given up. */
  purgeReplicas(partitionKey: string, nodes: number[]): void;
  /** The log may now end below what consumers have read. */
  pullBack(partition: Partition): void;
}

export function partitionKey(topicId: string, partition: number): string {
  return `${topicId}-${partition}`;
}

export function topicIdOf(partitionKey: string): string {
  return partitionKey.split('-')[0]!;
}

export function partitionTable(store: Store): Table<PartitionRecord> {
  return store.table('partitions');
}

export function newPartitionRecord(replicas: number[], isUp: (node: number) => boolean): PartitionRecord {
  const isr = replicas.some(isUp) ? replicas.filter(isUp) : replicas;
  return {
    replicas,
    isr,
    leader: isr[0]!,
    epochs: [],
    producers: [],
    startOffset: 0,
    keptFrom: 0,
    highWatermark: 0,
  };
}

/** An ordered log with several copies. Readers see only what every in-sync replica has flushed. */
export class Partition implements ReplicatedLog {
  replicas: Replica[];
  readonly reassigner: Reassigner;
  readonly transactions: TransactionIndex;
  readonly epochs: EpochHistory;
  readonly leadership: Leadership;
  startOffset: number;
  /** At or below the start: unfinished messages are kept from here, for their channels alone. */
  keptFrom: number;
  highWatermark: number;
  endOffset: number;
  hasNsqMessages: boolean;
  hasTransactions: boolean;
  closed = false;

  readonly producers: Producers;
  private readonly waiting = { leader: new Acknowledgements(), all: new Acknowledgements() };
  private readonly watchers = new Set<() => void>();
  private readonly catchUpSteps = new Map<Replica, CatchUpStep>();
  /** While a change of leader or ISR is not yet durable, nothing is appended or acknowledged. */
  private unsavedDecisions = 0;
  private heldAppends: (() => void)[] = [];
  private checkpointedAt: number;

  constructor(
    readonly topic: PartitionHost,
    readonly id: number,
    record: PartitionRecord,
    aborted: EndedSpan[] = [],
  ) {
    this.replicas = record.replicas.map((node) => this.newReplica(node, record.isr.includes(node)));
    this.reassigner = new Reassigner(this, record.move ?? null);
    this.transactions = new TransactionIndex(this.key, topic, record.unsettled, aborted);
    this.hasTransactions = record.hasTransactions ?? false;
    this.epochs = new EpochHistory(record.epochs);
    this.leadership = new Leadership(this, record.leader);
    this.producers = new Producers(record.producers);
    this.startOffset = record.startOffset;
    this.keptFrom = record.keptFrom;
    this.hasNsqMessages = record.hasNsqMessages ?? false;
    this.highWatermark = this.endOffset = this.checkpointedAt = record.highWatermark;
  }

  get key(): string {
    return partitionKey(this.topic.id, this.id);
  }

  /** Below this, every transaction has ended. */
  get stableOffset(): number {
    if (!this.hasTransactions) return this.highWatermark;
    return Math.min(this.highWatermark, Math.max(this.transactions.firstUnsettled, this.startOffset));
  }

  get leader(): Replica | null {
    return this.leadership.leader;
  }

  get minInSync(): number {
    return Math.min(this.topic.settings.minInSyncReplicas, this.reassigner.replicationFactor);
  }

  get hasEnoughInSync(): boolean {
    return this.leader !== null && this.leadership.isr.length >= this.minInSync;
  }

  get isDeciding(): boolean {
    return this.unsavedDecisions > 0;
  }

  /** Calls the watcher whenever there may be more to read, or the leader has changed. */
  watch(watcher: () => void): () => void {
    this.watchers.add(watcher);
    return () => this.watchers.delete(watcher);
  }

  notifyWatchers(): void {
    for (const watcher of this.watchers) watcher();
  }

  /** Takes over the batch, gives it offsets, and resolves with the first once it is durable. */
  async append(batch: Buffer, acks: Acks): Promise<number> {
    if (!this.hasNsqMessages && isFromNsq(batch)) {
      // Retention looks for NSQ's messages only where this is set, so it must be durable before they are.
      this.hasNsqMessages = true;
      this.decided();
    }
    if (this.isDeciding && this.leader) {
      return new Promise((resolve) => this.heldAppends.push(() => resolve(this.append(batch, acks))));
    }
    // A marker may use the disk's reserve, since readers and retention wait for it.
    this.checkWritable(acks, isMarker(batch) ? null : batch.length);
    const repeated = this.producers.check(batch);
    const offset = repeated?.offset ?? this.endOffset;
    if (!repeated) this.replicate(place(batch, offset, this.epochs.current));
    const acknowledged = this.waiting[acks].wait(repeated ? offset + repeated.count : this.endOffset, offset);
    if (repeated) this.advance();
    return acknowledged;
  }

  checkWritable(acks: Acks, bytes: number | null): void {
    this.checkOnline();
    if (acks === 'all' && !this.hasEnoughInSync)
      throw this.tooFewInSync('not_enough_replicas', 'Nothing was written');
    if (bytes === null) return;
    for (const { node, inSync } of this.replicas) {
      if (inSync && ignoringVolumeFailure(() => node.takeRoom(bytes)) === false) {
        throw new Refusal('disk_full', this.topic.explainFullDisk(node));
      }
    }
  }

  checkOnline(): void {
    if (this.closed) throw new Refusal('not_found', `Topic ${this.topic.name} is gone.`);
    if (!this.leader)
      throw this.refusal('partition_offline', 'is offline: no in-sync replica is running. Start one');
  }

  /** Resolves once all that has been appended so far is visible. */
  whenCommitted(): Promise<void> {
    this.checkOnline();
    if (this.highWatermark >= this.endOffset) return Promise.resolve();
    if (!this.hasEnoughInSync)
      throw this.tooFewInSync('not_enough_replicas', 'Its latest writes are not settled');
    return this.waiting.all.wait(this.endOffset, undefined);
  }

  /**
   * Whole batches from the one that holds `offset`, none of which starts at or after `endOffset`.
   * The first comes even when it exceeds `maxBytes`. Callers must not change them.
   */
  read(offset: number, maxBytes: number, endOffset = this.highWatermark): Buffer[] {
    this.checkOnline();
    if (offset < this.keptFrom)
      throw this.refusal('offset_out_of_range', `starts at offset ${this.startOffset}`);
    if (offset >= endOffset) return [];
    const recent = this.topic.recent.read(this, offset, endOffset, maxBytes);
    if (recent) return recent;
    for (const replica of [this.leader!, ...this.leadership.isr.filter((other) => other !== this.leader)]) {
      const batches = readRepairing(this, replica, offset, endOffset, maxBytes);
      if (batches) return batches;
    }
    throw this.refusal(
      'partition_offline',
      `is unreadable at offset ${offset}. Start its other replicas to repair it`,
    );
  }

  /** Runs a search of the leader's index. */
  searchLog<T>(search: (log: NonNullable<Replica['log']>) => T): T {
    this.checkOnline();
    try {
      return search(this.leader!.log!);
    } catch (error) {
      throw error instanceof VolumeFailure
        ? this.refusal('partition_offline', 'is changing its leader')
        : error;
    }
  }

  /** Files go only once the new start is durable, or a restart would take their absence for damage. */
  moveStart(startOffset: number, keptFrom: number): void {
    if (startOffset <= this.startOffset && keptFrom <= this.keptFrom) return;
    this.startOffset = Math.max(this.startOffset, startOffset);
    const floor = (this.keptFrom = Math.max(this.keptFrom, keptFrom));
    this.epochs.forgetBelow(floor);
    this.save();
    this.topic.store.afterCommit(() => this.topic.slices.addChore(this.removeSegmentsBelow(floor)));
  }

  rollIfBelow(offset: number): void {
    for (const { log } of this.replicas) ignoringVolumeFailure(() => log?.rollIfBelow(offset));
  }

  /** Opens the copies on nodes that have started, and finds a leader if there is none. */
  attach(isDistrusted: (node: Node) => boolean = () => false): void {
    if (this.closed) return;
    for (const replica of this.replicas) {
      if (isDistrusted(replica.node)) this.leadership.distrust(replica);
      if (replica.log) continue;
      replica.attach(this.keptFrom);
      this.reportTornTail(replica);
    }
    this.leadership.electAfterOutage(this.topic.settings.uncleanElection);
    this.startCatchingUp();
    this.notifyWatchers();
  }

  detach(node: Node, reason: string): void {
    const replica = this.replicas.find((candidate) => candidate.node === node);
    if (!replica) return;
    replica.detach();
    this.leadership.remove(replica, reason);
    this.leadership.electAfterOutage(this.topic.settings.uncleanElection);
  }

  /** Saves the high watermark and the indexes, which spares the next start a scan. */
  checkpoint(final = false): void {
    const isIdle = this.highWatermark === this.checkpointedAt;
    if (!isIdle) this.save();
    this.checkpointedAt = this.highWatermark;
    for (const { log, flushedEnd } of this.replicas) {
      ignoringVolumeFailure(() => log?.saveIndexes(flushedEnd, isIdle || final));
    }
  }

  /** Saves the high watermark, if it has moved since the last checkpoint. */
  saveProgress(): void {
    if (this.highWatermark !== this.checkpointedAt) this.save();
  }

  toRecord(): PartitionRecord {
    const { startOffset, keptFrom, highWatermark } = this;
    return {
      replicas: this.replicas.map(({ node }) => node.id),
      isr: this.leadership.isr.map(({ node }) => node.id),
      leader: this.leadership.lastLeaderId,
      epochs: this.epochs.entries,
      producers: this.producers.toRecords(),
      startOffset,
      keptFrom,
      highWatermark,
      ...(this.hasNsqMessages && { hasNsqMessages: true }),
      ...(this.hasTransactions && { hasTransactions: true, unsettled: this.transactions.toRecord() }),
      move: this.reassigner.move ?? undefined,
    };
  }

  close(): void {
    this.closed = true;
    this.leadership.leader = null;
    this.topic.recent.forget(this);
    for (const replica of this.replicas) replica.following = false;
    this.advance();
    this.notifyWatchers();
  }

  report(event: NewEvent): void {
    this.topic.events.record({ ...event, topic: this.topic.name, partition: this.id });
  }

  decided(): void {
    this.save();
    this.holdUntilSaved();
    this.advance();
    this.notifyWatchers();
  }

  /** Takes and acknowledges no write until all that the store has been told so far is durable. */
  holdUntilSaved(): void {
    this.unsavedDecisions++;
    this.topic.store.afterCommit(() => {
      this.unsavedDecisions--;
      this.advance();
      this.startCatchingUp();
      if (this.reassigner.move) this.topic.slices.addChore(this.reassigner.finishing());
    });
  }

  resumed(leader: Replica): void {
    this.endOffset = leader.log!.endOffset;
    this.highWatermark = Math.min(this.highWatermark, this.endOffset);
    this.startOffset = Math.min(this.startOffset, this.endOffset);
    this.topic.recent.forget(this);
    this.topic.pullBack(this);
    this.producers.forgetFrom(this.highWatermark);
    this.transactions.rewindTo(this.highWatermark);
    this.transactions.settleBelow(this.highWatermark);
    this.visitTail(leader, (batch) => this.note(batch));
    this.transactions.noteLogEnd(this.endOffset);
    // These go ahead of any write, or the producer's next commit would cover what it had aborted.
    for (const span of this.transactions.openSpans) {
      if (!span.lostAbort) continue;
      const marker = markerBatch(span, false, this.topic.clock.now());
      this.heldAppends.push(() => void this.append(marker, 'leader').catch(() => {}));
    }
  }

  newReplica(node: number, inSync: boolean): Replica {
    return new Replica(this.topic.node(node), this.key, inSync, (replica) => this.noteFlush(replica));
  }

  hasReadableTail(replica: Replica): boolean {
    return this.visitTail(replica, () => {});
  }

  /** Moves the high watermark as far as the flushes allow, and answers whoever waited. */
  advance(): void {
    const { leader, waiting } = this;
    if (!leader || !this.isDeciding) for (const append of this.heldAppends.splice(0)) append();
    if (!leader) {
      const lost = (): Refusal =>
        this.refusal('leader_changed', 'lost its leader during the write, which may survive');
      waiting.leader.refuse(lost);
      return waiting.all.refuse(lost);
    }
    if (this.isDeciding) return;
    waiting.leader.reached(leader.flushedEnd);
    if (!this.hasEnoughInSync) {
      return waiting.all.refuse(() =>
        this.tooFewInSync('not_enough_replicas_after_append', 'The write may survive'),
      );
    }
    let flushedByAll = Infinity;
    for (const { inSync, flushedEnd } of this.replicas)
      if (inSync) flushedByAll = Math.min(flushedByAll, flushedEnd);
    const moved = flushedByAll > this.highWatermark;
    if (moved) this.transactions.settleBelow((this.highWatermark = flushedByAll));
    waiting.all.reached(this.highWatermark);
    if (moved) this.notifyWatchers();
  }

  /** Gives whether it got through all of a replica's batches above the high watermark. */
  private visitTail(replica: Replica, visit: (batch: Buffer) => void): boolean {
    const { endOffset } = replica.log!;
    for (let offset = this.highWatermark; offset < endOffset;) {
      const batches = readRepairing(this, replica, offset, endOffset, 1024 * 1024);
      if (!batches) return false;
      batches.forEach(visit);
      offset = nextOffset(batches.at(-1)!);
    }
    return true;
  }

  private note(batch: Buffer): void {
    this.producers.note(batch, this.topic.clock.now());
    if (!isTransactional(batch)) return;
    this.hasTransactions = true;
    this.transactions.note(batch);
  }

  private replicate(batch: Buffer): void {
    this.endOffset = nextOffset(batch);
    this.note(batch);
    this.topic.recent.add(this, batch);
    for (const replica of this.replicas) {
      if (!replica.following) continue;
      if (replica.inSync || ignoringVolumeFailure(() => replica.node.takeRoom(batch.length))) {
        replica.append([batch], this.topic.settings.segmentBytes);
      } else {
        replica.following = false;
        this.startCatchingUp();
      }
    }
  }

  private *removeSegmentsBelow(offset: number): Generator<void> {
    for (const replica of this.replicas) {
      const drop = (): boolean =>
        replica.following && replica.log!.dropOldestIfBelow(Math.min(offset, this.keptFrom));
      while (ignoringVolumeFailure(drop)) yield;
    }
    yield* this.transactions.forgettingAbortedBelow(Math.min(offset, this.keptFrom));
    yield;
  }

  private noteFlush(replica: Replica): void {
    this.leadership.admitIfCaughtUp(replica);
    this.advance();
  }

  private startCatchingUp(): void {
    if (!this.leader || this.isDeciding) return;
    for (const replica of this.replicas) {
      if (!replica.log || replica.following) continue;
      if (!this.catchUpSteps.has(replica)) this.catchUpSteps.set(replica, catchUpStep(this, replica));
      replica.node.catchUp(this.catchUpSteps.get(replica)!);
    }
  }

  private reportTornTail({ log, node }: Replica): void {
    if (!log?.tornBytes) return;
    const message = `Node ${node.id} set aside ${log.tornBytes} unreadable bytes that followed offset ${log.endOffset - 1}.`;
    this.report({ kind: 'repair', node: node.id, message });
  }

  private save(): void {
    if (!this.closed) partitionTable(this.topic.store).set(this.key, this.toRecord());
  }

  private tooFewInSync(code: RefusalCode, outcome: string): Refusal {
    const inSync = this.leadership.isr.length;
    return this.refusal(
      code,
      `has ${inSync} in-sync replicas, and min.insync.replicas is ${this.minInSync}. ${outcome}`,
    );
  }

  private refusal(code: RefusalCode, predicate: string): Refusal {
    return new Refusal(code, `Partition ${this.id} of ${this.topic.name} ${predicate}.`);
  }
}
