import { baseOffset, codec, HEADER_BYTES, nextOffset, recordCount } from '@/lib/wire/records/batch';
import { decompressIfWithin } from '@/lib/wire/records/compression';
import { RecordCursor } from '@/lib/wire/records/record-cursor';
import { lastPassing } from '../log/search';
import type { Partition } from '../replication/partition';
import type { CachedBatch, CacheReader, ReadCache } from './read-cache';
import { committed } from './views';

/** A batch within these bounds is opened on the spot. A larger one goes through the cache. */
const SMALL = { plainBytes: 128 * 1024, expandedBytes: 16 * 1024, compressedRecords: 64 };

export interface FinderOwner {
  readonly readCache: ReadCache;
  /** The finder has gone to the log, which may have used up this turn's time. */
  noteRead(): void;
  /** A seek that had to wait is worth trying again. */
  wake(): void;
}

/** Finds a partition's committed messages by offset, cheaply when each lies just after the last. */
export class RecordFinder implements CacheReader {
  readonly record = new RecordCursor();
  private readAhead: Buffer[] = [];
  private cached: CachedBatch | null = null;
  private isWaiting = false;
  /** The offsets of the batch that `record` is in. */
  private openFrom = 0;
  private openTo = 0;

  constructor(
    private readonly partition: Partition,
    private readonly owner: FinderOwner,
    private readonly readBytes: number,
  ) {}

  /**
   * Moves `record` to the first message from `offset` on, within the batch that holds that offset,
   * and gives its offset. If there is none, it gives the offset after that batch. Null means that
   * the batch is still being expanded.
   */
  seek(offset: number): number | null {
    const { record } = this;
    if ((offset < this.openFrom || offset >= this.openTo) && !this.openBatch(offset)) return null;
    if (this.cached) this.cached.batch.approach(record, offset);
    else if (offset < record.offset) record.rewind();
    while (record.offset < offset) if (!record.next()) return this.openTo;
    return record.offset;
  }

  receive(cached: CachedBatch | null): void {
    this.isWaiting = false;
    if (cached) this.openCached(cached);
    this.owner.wake();
  }

  reset(): void {
    if (this.readAhead.length > 0) this.owner.readCache.keep(this, 0);
    this.readAhead = [];
    this.closeBatch();
  }

  private openBatch(offset: number): boolean {
    if (this.isWaiting) return false;
    this.closeBatch();
    const { readCache } = this.owner;
    const cached = readCache.find(this.partition, offset);
    if (cached) return this.openCached(cached);

    const batch = this.batchAt(offset);
    const records = recordsIfSmall(batch);
    if (!records) {
      this.reset();
      this.isWaiting = true;
      readCache.request(this.partition, batch, this);
      return false;
    }
    this.record.open(batch, records);
    this.openFrom = baseOffset(batch);
    this.openTo = nextOffset(batch);
    return true;
  }

  private openCached(cached: CachedBatch): true {
    this.closeBatch();
    this.cached = cached;
    cached.readers.add(this);
    cached.batch.openWith(this.record);
    ({ from: this.openFrom, to: this.openTo } = cached.batch);
    return true;
  }

  private closeBatch(): void {
    this.cached?.readers.delete(this);
    this.cached = null;
    this.openFrom = this.openTo = 0;
    this.record.close();
  }

  private batchAt(offset: number): Buffer {
    const { readAhead, owner } = this;
    const batch =
      readAhead[lastPassing(readAhead.length, (index) => baseOffset(readAhead[index]!) <= offset)];
    if (batch && nextOffset(batch) > offset) return batch;
    this.readAhead = committed.read(
      this.partition,
      offset,
      Math.min(this.readBytes, owner.readCache.readAheadShareBytes),
    );
    owner.readCache.keep(this, bytesKeptAlive(this.readAhead) + SMALL.expandedBytes);
    owner.noteRead();
    return this.readAhead[0]!;
  }
}

function recordsIfSmall(batch: Buffer): Buffer | null {
  const body = batch.subarray(HEADER_BYTES);
  if (recordCount(batch) === 0) return body;
  // A lone message is read once whatever its size, so there is nothing to share or to index.
  if (codec(batch) === 0) return batch.length <= SMALL.plainBytes || recordCount(batch) === 1 ? body : null;
  if (recordCount(batch) > SMALL.compressedRecords || batch.length > SMALL.expandedBytes) return null;
  return decompressIfWithin(codec(batch), body, SMALL.expandedBytes);
}

/** A batch keeps alive all of the buffer that it lies in. */
function bytesKeptAlive(batches: readonly Buffer[]): number {
  return batches.reduce(
    (sum, { buffer }, index) => sum + (buffer === batches[index - 1]?.buffer ? 0 : buffer.byteLength),
    0,
  );
}
