import { ignoreRefusal, Refusal } from '@/lib/support/refusal';
import { isTransactional, producerEpoch, producerId } from '@/lib/wire/records/batch';
import { markerBatch, type ProducerRef } from '@/lib/wire/records/marker';
import type { Capacity } from '../capacity';
import type { Store } from '../catalog/store';
import { type Cancel, type Clock, every } from '../clock';
import { checkGroupId, type CommitChange, type Groups } from '../groups/groups';
import type { GenerationRef } from '../groups/group';
import type { Partition } from '../replication/partition';
import type { TimeSlices } from '../time-slices';
import type { Topics } from '../topics/topics';
import { Transaction, type TransactionHost, TRANSACTIONS_TABLE } from './transaction';
import {
  checkProducer,
  covers,
  isEnding,
  type PendingOffset,
  type Scope,
  TransactionError,
  type TransactionRecord,
} from './transaction-record';

/** These two are Kafka's defaults. */
export const MAX_TRANSACTION_MS = 15 * 60_000;
const ID_EXPIRY_MS = 7 * 24 * 3600_000;
const MAX_ID_LENGTH = 1024;
const SWEEP_INTERVAL_MS = 60_000;

/** A producer as its requests name it. */
export interface TransactionalProducer extends ProducerRef {
  transactionalId: string;
}

type Surroundings = Pick<TransactionHost, 'clock' | 'slices' | 'store' | 'capacity' | 'topics' | 'groups'>;

/** The coordinator of every transactional id, and the source of producer ids. */
export class Transactions implements TransactionHost {
  readonly clock: Clock;
  readonly slices: TimeSlices;
  readonly store: Store;
  readonly capacity: Capacity;
  readonly topics: Topics;
  readonly groups: Groups;
  closed = false;
  private readonly byId = new Map<string, Transaction>();
  private readonly byProducerId = new Map<number, Transaction>();
  private readonly withOffsets = new Set<Transaction>();
  private readonly arriving = new Set<Pick<Scope, 'offsets'>>();
  private readonly stopSweeping: Cancel;

  constructor(surroundings: Surroundings) {
    ({ clock: this.clock, slices: this.slices, store: this.store, capacity: this.capacity } = surroundings);
    ({ topics: this.topics, groups: this.groups } = surroundings);
    for (const [id, record] of [...this.store.table<TransactionRecord>(TRANSACTIONS_TABLE).entries()])
      new Transaction(id, this).adopt(record);
    this.stopSweeping = every(this.clock, SWEEP_INTERVAL_MS, () => void this.slices.each(this.sweeping()));
  }

  *all(): Generator<[Transaction, TransactionRecord]> {
    for (const transaction of this.byId.values())
      if (transaction.record) yield [transaction, transaction.record];
  }

  get(id: string): Transaction | undefined {
    return this.byId.get(id);
  }

  readonly newProducerId = (): number => {
    const counters = this.store.table<number>('counters');
    const id = counters.get('nextProducerId') ?? 0;
    counters.set('nextProducerId', id + 1);
    return id;
  };

  /** Without a transactional id, a producer gets a new id each time: never the same twice, even across a crash. */
  async initProducer(id: string | null, timeoutMs: number, held: ProducerRef | null): Promise<ProducerRef> {
    if (id === null) {
      const producer = { producerId: this.newProducerId(), producerEpoch: 0 };
      await this.store.commit();
      return producer;
    }
    if (id === '' || id.length > MAX_ID_LENGTH)
      throw new Refusal('invalid_request', `A transactional id has 1 to ${MAX_ID_LENGTH} characters.`);
    if (timeoutMs <= 0 || timeoutMs > MAX_TRANSACTION_MS) throw new TransactionError('invalid_timeout');
    if (!this.byId.has(id)) {
      this.capacity.check({ transactions: 1 });
      this.byId.set(id, new Transaction(id, this));
    }
    return this.byId.get(id)!.initialise(timeoutMs, held);
  }

  async addPartitions(producer: TransactionalProducer, partitions: readonly Partition[]): Promise<void> {
    return this.existing(producer).widen(producer, scopeOf(partitions));
  }

  async addGroup(producer: TransactionalProducer, groupId: string): Promise<void> {
    checkGroupId(groupId);
    return this.existing(producer).widen(producer, { groups: [groupId] });
  }

  /** The offsets become the group's when the transaction commits. */
  async addOffsets(
    producer: TransactionalProducer,
    committer: GenerationRef & { groupId: string },
    changes: CommitChange[],
    { addsGroup }: { addsGroup: boolean },
  ): Promise<void> {
    const groups = [committer.groupId];
    const offsets = changes.map(({ topic, partition, commit }): PendingOffset => [
      committer.groupId,
      topic.id,
      partition,
      commit!,
    ]);
    const transaction = this.existing(producer);
    // While they are saved, a member that takes over must already wait for them.
    const arriving = { offsets };
    this.arriving.add(arriving);
    try {
      await transaction.widen(producer, { groups, offsets }, (record) => {
        if (!addsGroup && !covers(record, { groups })) throw notAdded('group');
        this.groups.checkTransactional(committer.groupId, committer, changes);
      });
    } finally {
      this.arriving.delete(arriving);
    }
  }

  async end(
    producer: TransactionalProducer,
    commits: boolean,
    options: { renewsEpoch: boolean },
  ): Promise<ProducerRef> {
    return this.existing(producer).end(producer, commits, options);
  }

  /** Whether a write of this producer to these partitions needs nothing added first. */
  isReadyFor({ transactionalId }: TransactionalProducer, partitions: readonly Partition[]): boolean {
    const record = this.byId.get(transactionalId)?.record;
    return Boolean(record && covers(record, scopeOf(partitions)));
  }

  /** Call this in the turn that appends the batch. No write then gets behind its own marker, where it would hang. */
  checkWrite(transactionalId: string | null, partition: Partition, batch: Buffer): void {
    if (!isTransactional(batch)) {
      if (!partition.transactions.openSpanOf(producerId(batch))) return;
      throw new TransactionError(
        'invalid_state',
        'The producer has a transaction open, and the batch is outside it.',
      );
    }
    const record = this.byId.get(transactionalId ?? '')?.record;
    if (!record) throw new TransactionError('unknown_producer', 'The transactional id has no producer.');
    checkProducer(record, { producerId: producerId(batch), producerEpoch: producerEpoch(batch) });
    if (!covers(record, scopeOf([partition]))) throw notAdded('partition');
  }

  /** As `topicId/partition`: where a group has offsets whose transaction is still undecided. */
  pendingOffsetsOf(groupId: string): Set<string> {
    const holders = [...this.arriving, ...[...this.withOffsets].map(({ record }) => record!)];
    return new Set(
      holders.flatMap(({ offsets }) =>
        offsets.flatMap(([group, topicId, partition]) =>
          group === groupId ? `${topicId}/${partition}` : [],
        ),
      ),
    );
  }

  changed(transaction: Transaction, before: TransactionRecord | null): void {
    const { id, record } = transaction;
    for (const producer of [before?.producer, before?.marker])
      this.byProducerId.delete(producer?.producerId ?? -1);
    for (const producer of [record?.producer, record?.marker])
      if (producer) this.byProducerId.set(producer.producerId, transaction);
    if (record) this.byId.set(id, transaction);
    else this.byId.delete(id);
    if (record?.offsets.length) this.withOffsets.add(transaction);
    else this.withOffsets.delete(transaction);
  }

  close(): void {
    this.closed = true;
    this.stopSweeping();
    for (const transaction of this.byId.values()) transaction.stopTimer();
  }

  private existing({ transactionalId }: TransactionalProducer): Transaction {
    const transaction = this.byId.get(transactionalId);
    if (!transaction) throw new TransactionError('unknown_producer', 'The transactional id has no producer.');
    return transaction;
  }

  private *sweeping(): Generator<void> {
    for (const transaction of this.byId.values())
      yield void transaction.expireIfIdleSince(this.clock.now() - ID_EXPIRY_MS);
    for (const partition of this.topics.partitionsOnDisk()) yield this.abortOrphans(partition);
  }

  /** An older catalogue, or a forced election, can leave a transaction open that nobody would ever end. */
  private abortOrphans(partition: Partition): void {
    for (const span of partition.leader && !partition.isDeciding
      ? [...partition.transactions.openSpans]
      : []) {
      const transaction = this.byProducerId.get(span.producerId);
      const record = transaction?.record;
      const isUnderWay = record && (record.state === 'Ongoing' || isEnding(record));
      if (isUnderWay && transaction.partitions.includes(partition)) continue;
      partition.append(markerBatch(span, false, this.clock.now()), 'all').catch(ignoreRefusal);
    }
  }
}

function scopeOf(partitions: readonly Partition[]): Partial<Scope> {
  const byTopic: Scope['partitions'] = {};
  for (const { topic, id } of partitions) (byTopic[topic.id] ??= []).push(id);
  return { partitions: byTopic };
}

function notAdded(what: string): TransactionError {
  return new TransactionError('invalid_state', `The ${what} is not part of an open transaction.`);
}
