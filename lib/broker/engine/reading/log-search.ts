import * as batches from '@/lib/wire/records/batch';
import type { Partition } from '../replication/partition';
import { visitRecords } from './visit-records';
import type { LogView } from './views';

export interface Moment {
  offset: number;
  timestampMs: number;
}

const SEARCH_BYTES = 256 * 1024;
/** An age may be off by this much, if that spares decompressing a batch. */
const AGE_PRECISION_MS = 1000;

/** The batches from the one that holds an offset, with pauses. The first read is small, as it often suffices. */
export async function* batchesFrom(
  partition: Partition,
  offset: number,
  view: LogView,
): AsyncGenerator<Buffer> {
  for (let next = offset, maxBytes = 1; ; maxBytes = SEARCH_BYTES) {
    await partition.topic.slices.pause();
    next = Math.max(next, partition.keptFrom);
    if (next >= view.endOf(partition)) return;
    const read = view.read(partition, next, maxBytes);
    yield* read;
    next = batches.nextOffset(read.at(-1)!);
  }
}

/** The first message at or after a time. */
export async function firstAtTime(
  partition: Partition,
  timestampMs: number,
  view: LogView,
): Promise<Moment | null> {
  const from = Math.max(
    partition.searchLog((log) => log.skipOlderThan(timestampMs)),
    partition.startOffset,
  );
  for await (const batch of batchesFrom(partition, from, view)) {
    const found =
      batches.maxTimestamp(batch) >= timestampMs && (await findIn(partition, batch, from, timestampMs));
    if (found) return found;
  }
  return null;
}

/** The message with the latest time. */
export async function latestByTime(partition: Partition, view: LogView): Promise<Moment | null> {
  const latestMs = partition.searchLog((log) =>
    log.stretches.reduce((latest, { segment }) => Math.max(latest, segment!.end.maxTimestampMs), -1),
  );
  return firstAtTime(partition, latestMs, view);
}

/** The first message at or after an offset, with its time to within a second. */
export async function firstFrom(partition: Partition, offset: number, view: LogView): Promise<Moment | null> {
  for await (const batch of batchesFrom(partition, offset, view)) {
    const found = fromHeader(batch, offset) ?? (await findIn(partition, batch, offset, -Infinity));
    if (found) return found;
  }
  return null;
}

/** Most compressed batches lack no offset and were written within a moment, so their header says enough. */
function fromHeader(batch: Buffer, offset: number): Moment | null {
  const baseOffset = batches.baseOffset(batch);
  const timestampMs = batches.maxTimestamp(batch);
  const isWhole = batches.recordCount(batch) === batches.nextOffset(batch) - baseOffset;
  const isBrief = timestampMs - batches.readInt64(batch, batches.field.baseTimestamp) <= AGE_PRECISION_MS;
  return batches.codec(batch) !== 0 && isWhole && isBrief
    ? { offset: Math.max(offset, baseOffset), timestampMs }
    : null;
}

async function findIn(
  partition: Partition,
  batch: Buffer,
  from: number,
  fromMs: number,
): Promise<Moment | null> {
  let found: Moment | null = null;
  await visitRecords(batch, partition.topic.slices, ({ offset, timestampMs }) => {
    if (offset < from || timestampMs < fromMs) return;
    found = { offset, timestampMs };
    return 'stop';
  });
  return found;
}

/** `firstFrom` for figures that are asked for every second, about offsets that seldom move. */
export class MomentCache {
  private previous = new Map<string, Moment>();
  private current = new Map<string, Moment>();

  constructor(private readonly view: LogView) {}

  async firstFrom(partition: Partition, offset: number): Promise<Moment | null> {
    const key = `${partition.topic.id}/${partition.id}/${partition.epochs.current}/${offset}`;
    const moment =
      this.current.get(key) ?? this.previous.get(key) ?? (await firstFrom(partition, offset, this.view));
    if (moment) this.current.set(key, moment);
    return moment;
  }

  /** Forgets what was not asked for since the last call. */
  age(): void {
    this.previous = this.current;
    this.current = new Map();
  }
}
