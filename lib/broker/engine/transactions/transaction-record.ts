/** A transactional id's state, and the steps from one state to the next. Each step gives a new record, or throws. */
import type { ProducerRef } from '@/lib/wire/records/marker';
import type { Commit } from '../groups/commits';

export const transactionStates = [
  'Empty',
  'Ongoing',
  'PrepareCommit',
  'PrepareAbort',
  'CompleteCommit',
  'CompleteAbort',
] as const;

export type PendingOffset = [groupId: string, topicId: string, partition: number, commit: Commit];

/** What a transaction has touched. */
export interface Scope {
  /** By topic id. */
  partitions: Record<string, number[]>;
  groups: string[];
  offsets: PendingOffset[];
}

/** The scope is that of the latest transaction, also after its end. */
export interface TransactionRecord extends Scope {
  state: (typeof transactionStates)[number];
  producer: ProducerRef;
  /** What the same client held before the last new epoch, of which it may not have heard. */
  previous: ProducerRef | null;
  /** In whose name the markers are written, once the outcome is decided. */
  marker: ProducerRef | null;
  timeoutMs: number;
  startedAtMs: number;
  updatedAtMs: number;
}

export type TransactionErrorCode =
  | 'invalid_timeout'
  | 'unknown_producer'
  | 'fenced'
  | 'invalid_state'
  /** The last transaction's markers are still being written. */
  | 'still_ending';

export class TransactionError extends Error {
  override readonly name = 'TransactionError';

  constructor(
    readonly code: TransactionErrorCode,
    message: string = code,
  ) {
    super(message);
  }
}

/** Epochs have 16 bits, and the last is kept for a marker. */
const LAST_EPOCH = 0x7ffe;
export const NO_SCOPE: Scope = { partitions: {}, groups: [], offsets: [] };

export function isSame(a: ProducerRef | null, b: ProducerRef): boolean {
  return a?.producerId === b.producerId && a.producerEpoch === b.producerEpoch;
}

export function isEnding({ state }: TransactionRecord): boolean {
  return state === 'PrepareCommit' || state === 'PrepareAbort';
}

export function checkProducer({ producer, previous }: TransactionRecord, claimed: ProducerRef): void {
  if (isSame(producer, claimed)) return;
  if (claimed.producerId !== producer.producerId && claimed.producerId !== previous?.producerId)
    throw new TransactionError('unknown_producer', 'The producer id is not that of this transactional id.');
  throw new TransactionError(
    'fenced',
    'A newer producer has this transactional id, or its transaction timed out.',
  );
}

export function nextEpoch({ producerId, producerEpoch }: ProducerRef, newId: () => number): ProducerRef {
  return producerEpoch < LAST_EPOCH
    ? { producerId, producerEpoch: producerEpoch + 1 }
    : { producerId: newId(), producerEpoch: 0 };
}

export function covers(record: TransactionRecord, { partitions = {}, groups = [] }: Partial<Scope>): boolean {
  return (
    record.state === 'Ongoing' &&
    groups.every((group) => record.groups.includes(group)) &&
    Object.entries(partitions).every(([topicId, ids]) =>
      ids.every((id) => record.partitions[topicId]?.includes(id)),
    )
  );
}

/** Begins a transaction, if none is under way, and widens it. */
export function widened(record: TransactionRecord, added: Partial<Scope>, nowMs: number): TransactionRecord {
  const base = record.state === 'Ongoing' ? record : { ...record, ...NO_SCOPE, startedAtMs: nowMs };
  const partitions = { ...base.partitions };
  for (const [topicId, ids] of Object.entries(added.partitions ?? {}))
    partitions[topicId] = [...new Set([...(partitions[topicId] ?? []), ...ids])];
  const offsets = new Map(
    [...base.offsets, ...(added.offsets ?? [])].map((offset) => [JSON.stringify(offset.slice(0, 3)), offset]),
  );
  const groups = [...new Set([...base.groups, ...(added.groups ?? [])])];
  return { ...base, state: 'Ongoing', partitions, groups, offsets: [...offsets.values()] };
}

/** With `newId`, the producer gets a new epoch, so that no late request of this transaction can touch the next. */
export function decided(
  record: TransactionRecord,
  commits: boolean,
  newId?: () => number,
): TransactionRecord {
  const { producer } = record;
  const scope = record.state === 'Ongoing' ? {} : NO_SCOPE;
  const next = { ...record, ...scope, state: commits ? 'PrepareCommit' : 'PrepareAbort' } as const;
  if (!newId) return { ...next, marker: producer };
  const marker = { ...producer, producerEpoch: producer.producerEpoch + 1 };
  return { ...next, marker, previous: producer, producer: nextEpoch(producer, newId) };
}

/** Gives the record as it is for a request that repeats the one that ended the last transaction. */
export function ended(
  record: TransactionRecord,
  claimed: ProducerRef,
  commits: boolean,
  newId?: () => number,
): TransactionRecord {
  const { state } = record;
  const isRepeat = newId ? isSame(record.previous, claimed) && state !== 'Ongoing' : state !== 'Ongoing';
  if (!(newId && isRepeat)) checkProducer(record, claimed);
  if (isRepeat && state.endsWith(commits ? 'Commit' : 'Abort')) return record;
  // A producer that adds partitions by writing to them cannot know whether it has begun a transaction.
  if (!isRepeat && (state === 'Ongoing' || !commits)) return decided(record, commits, newId);
  throw new TransactionError(
    'invalid_state',
    `There is no transaction to ${commits ? 'commit' : 'abort'}: the state is ${state}.`,
  );
}
