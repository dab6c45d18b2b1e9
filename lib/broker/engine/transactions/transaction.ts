import { isRefusal } from '@/lib/support/refusal';
import { takeTurns } from '@/lib/support/turns';
import { markerBatch, type ProducerRef } from '@/lib/wire/records/marker';
import type { Amounts, Capacity } from '../capacity';
import type { Store } from '../catalog/store';
import { type Cancel, type Clock, sleep, waitAtMost } from '../clock';
import type { Groups } from '../groups/groups';
import type { Partition } from '../replication/partition';
import type { TimeSlices } from '../time-slices';
import type { Topics } from '../topics/topics';
import {
  checkProducer,
  covers,
  decided,
  ended,
  isEnding,
  isSame,
  nextEpoch,
  NO_SCOPE,
  type Scope,
  TransactionError,
  type TransactionRecord,
  widened,
} from './transaction-record';

export const TRANSACTIONS_TABLE = 'transactions';
/** How long a request waits for markers that a partition cannot take yet. */
const MARKER_PATIENCE_MS = 1000;
const RETRY_MS = 100;

export interface TransactionHost {
  readonly clock: Clock;
  readonly slices: TimeSlices;
  readonly store: Store;
  readonly capacity: Capacity;
  readonly topics: Topics;
  readonly groups: Groups;
  readonly closed: boolean;
  /** It is durable no later than the record that bears it. */
  newProducerId(this: void): number;
  /** The transaction has a new record, or none. */
  changed(transaction: Transaction, before: TransactionRecord | null): void;
}

/**
 * One transactional id. Each step is durable before it takes effect, and they go one at a time. A transaction
 * is committed the moment that its decision is saved: its markers follow, however many crashes come between.
 */
export class Transaction {
  /** Null until its first producer is saved, and once it has expired. */
  record: TransactionRecord | null = null;
  private readonly inTurn = takeTurns();
  private ending: Promise<void> = Promise.resolve();
  private cancelTimeout: Cancel | null = null;

  constructor(
    readonly id: string,
    private readonly host: TransactionHost,
  ) {}

  /** Those of the latest transaction that still exist. */
  get partitions(): Partition[] {
    return Object.entries(this.record?.partitions ?? {}).flatMap(([topicId, ids]) =>
      ids.flatMap((id) => this.host.topics.byId(topicId)?.partitions[id] ?? []),
    );
  }

  /** Takes a record that is durable, or need not be, and does what follows from it. */
  adopt(record: TransactionRecord | null): void {
    const { host, record: before } = this;
    this.record = record;
    host.capacity.add(growth(this.id, before, record));
    host.changed(this, before);
    if (record?.state !== 'Ongoing') this.stopTimer();
    else if (before?.state !== 'Ongoing') {
      const elapsedMs = Math.max(0, host.clock.now() - record.startedAtMs);
      this.abortAfter(Math.max(0, record.timeoutMs - elapsedMs));
    }
    if (record && isEnding(record)) this.ending = this.carryOut(record);
  }

  /** Fences whoever had the id, and aborts what they left open. `held` is what a producer that is recovering had. */
  initialise(timeoutMs: number, held: ProducerRef | null): Promise<ProducerRef> {
    const { newProducerId } = this.host;
    return this.inTurn(async () => {
      const { record } = this;
      if (record && held && !isSame(record.producer, held) && !isSame(record.previous, held))
        throw new TransactionError('fenced', 'A newer producer has this transactional id.');
      if (record?.state === 'Ongoing')
        await this.save({ ...decided(record, false, newProducerId), previous: held });
      await this.awaitEnd();
      const producer = this.record
        ? nextEpoch(this.record.producer, newProducerId)
        : { producerId: newProducerId(), producerEpoch: 0 };
      const times = { timeoutMs, startedAtMs: -1, updatedAtMs: 0 };
      await this.save({ ...NO_SCOPE, ...times, state: 'Empty', producer, previous: held, marker: null });
      return producer;
    });
  }

  /** Begins a transaction where none is under way. */
  widen(
    producer: ProducerRef,
    added: Partial<Scope>,
    check?: (record: TransactionRecord) => void,
  ): Promise<void> {
    return this.inTurn(async () => {
      checkProducer(this.existing(), producer);
      await this.awaitEnd();
      const record = this.existing();
      check?.(record);
      if (added.offsets || !covers(record, added))
        await this.save(widened(record, added, this.host.clock.now()));
    });
  }

  /** Gives what the producer goes on with. Unless a partition is out of service, the outcome is visible by then. */
  end(
    producer: ProducerRef,
    commits: boolean,
    { renewsEpoch }: { renewsEpoch: boolean },
  ): Promise<ProducerRef> {
    return this.inTurn(async () => {
      const next = (): TransactionRecord =>
        ended(this.existing(), producer, commits, renewsEpoch ? this.host.newProducerId : undefined);
      if (isEnding(this.existing()) && next() !== this.record) await this.awaitEnd();
      const record = next();
      if (record !== this.record) await this.save(record);
      await waitAtMost(this.host.clock, MARKER_PATIENCE_MS, this.ending);
      return record.producer;
    });
  }

  /** Aborts the transaction that began then, against its producer's will. Gives whether it was still open. */
  abort(startedAtMs: number): Promise<boolean> {
    return this.inTurn(async () => {
      const { record } = this;
      if (record?.state !== 'Ongoing' || record.startedAtMs !== startedAtMs) return false;
      await this.save(decided(record, false, this.host.newProducerId));
      await waitAtMost(this.host.clock, MARKER_PATIENCE_MS, this.ending);
      return true;
    });
  }

  expireIfIdleSince(sinceMs: number): Promise<void> {
    return this.inTurn(() => {
      const { record } = this;
      if (record && (record.updatedAtMs > sinceMs || record.state === 'Ongoing' || isEnding(record))) return;
      this.host.store.table(TRANSACTIONS_TABLE).delete(this.id);
      this.adopt(null);
    });
  }

  stopTimer(): void {
    this.cancelTimeout?.();
    this.cancelTimeout = null;
  }

  private existing(): TransactionRecord {
    if (!this.record) throw new TransactionError('unknown_producer', 'The transactional id has no producer.');
    return this.record;
  }

  private async save(next: TransactionRecord): Promise<void> {
    const { store, capacity, clock } = this.host;
    const record = { ...next, updatedAtMs: clock.now() };
    // A full broker begins no transaction, but lets any end.
    const release = capacity.reserve(isEnding(record) ? {} : growth(this.id, this.record, record));
    await store.writeAhead([[TRANSACTIONS_TABLE, this.id, record]]).finally(release);
    this.adopt(record);
  }

  private async awaitEnd(): Promise<void> {
    if (!this.record || !isEnding(this.record)) return;
    await waitAtMost(this.host.clock, MARKER_PATIENCE_MS, this.ending);
    if (isEnding(this.record))
      throw new TransactionError(
        'still_ending',
        'The last transaction waits for a partition that is out of service.',
      );
  }

  private abortAfter(delayMs: number): void {
    if (this.host.closed) return;
    const timer = (this.cancelTimeout = this.host.clock.after(delayMs, () => {
      this.abort(this.record!.startedAtMs).catch((error: unknown) => {
        if (!isRefusal(error)) throw error;
        if (this.cancelTimeout === timer) this.abortAfter(RETRY_MS);
      });
    }));
  }

  /** After a crash this runs again. A second marker does no harm, since no later transaction has begun. */
  private async carryOut(record: TransactionRecord): Promise<void> {
    const { groups, slices, clock } = this.host;
    const commits = record.state === 'PrepareCommit';
    // In the turn in which they leave the record, so that a crash cannot repeat them over later commits.
    if (commits) groups.applyTransactional(record.offsets);
    this.amend({ offsets: [] });
    const writes: Promise<void>[] = [];
    await slices.each(this.partitions, (partition) =>
      writes.push(this.write(partition, () => markerBatch(record.marker!, commits, clock.now()))),
    );
    await Promise.all(writes);
    if (!this.host.closed) this.amend({ state: commits ? 'CompleteCommit' : 'CompleteAbort' });
  }

  private async write(partition: Partition, marker: () => Buffer): Promise<void> {
    for (; !partition.closed && !this.host.closed; await sleep(this.host.clock, RETRY_MS)) {
      try {
        return void (await partition.append(marker(), 'all'));
      } catch (error) {
        if (!isRefusal(error)) throw error;
      }
    }
  }

  /** For what a restart would work out again by itself. */
  private amend(changes: Partial<TransactionRecord>): void {
    const before = this.record!;
    this.record = { ...before, ...changes };
    this.host.store.table(TRANSACTIONS_TABLE).set(this.id, this.record);
    this.host.capacity.add(growth(this.id, before, this.record));
    this.host.changed(this, before);
  }
}

function growth(id: string, before: TransactionRecord | null, after: TransactionRecord | null): Amounts {
  const characters = (record: TransactionRecord | null): number =>
    record ? id.length + JSON.stringify(record).length : 0;
  return {
    transactions: Number(after !== null) - Number(before !== null),
    characters: characters(after) - characters(before),
  };
}
