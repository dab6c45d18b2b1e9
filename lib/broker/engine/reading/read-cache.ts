import { isRefusal } from '@/lib/support/refusal';
import { baseOffset } from '@/lib/wire/records/batch';
import { type Clock, sleep } from '../clock';
import type { Partition } from '../replication/partition';
import type { TimeSlices } from '../time-slices';
import { ExpandedBatch } from './expanded-batch';
import { committed } from './views';

const READ_AHEAD_BUDGET_BYTES = 32 * 1024 * 1024;
const EXPANDED_BUDGET_BYTES = 48 * 1024 * 1024;
/** Requests keep this much of what their readers had read. The rest is read again in its turn. */
const REQUESTED_BUDGET_BYTES = 16 * 1024 * 1024;
/** So that the budget bounds their number too. */
const LEAST_CHARGE_BYTES = 16 * 1024;
/** A batch that is being read is safe for this long. Without that, too many readers would each expand one per message. */
const TURN_MS = 1000;
const ROOM_CHECK_MS = 10;
const UNUSED_LIMIT_MS = 10_000;

export interface CacheReader {
  /** The batch that it waited for is ready, or null if it could not be read. */
  receive(cached: CachedBatch | null): void;
  /** It must let go of all that it has read. */
  reset(): void;
}

export interface CachedBatch {
  partition: Partition;
  /** After an election the same offsets may hold other messages. */
  epoch: number;
  batch: ExpandedBatch;
  readers: Set<CacheReader>;
  expandedAtMs: number;
}

interface Request {
  partition: Partition;
  offset: number;
  readers: Set<CacheReader>;
  kept: { batch: Buffer; epoch: number } | null;
}

/**
 * Bounds what all channels together keep of the log: the batches that each has read ahead, and the
 * large batches, which are expanded once and shared. When those do not all fit, they take turns.
 */
export class ReadCache {
  /** Both have the least recently used first. */
  private readonly readAhead = new Map<CacheReader, number>();
  private readonly cached = new Set<CachedBatch>();
  private readonly byPartition = new Map<Partition, CachedBatch[]>();
  private readonly requests = new Map<string, Request>();
  private readAheadBytes = 0;
  private requestedBytes = 0;
  private expandedBytes = 0;

  constructor(
    private readonly clock: Clock,
    private readonly slices: TimeSlices,
  ) {}

  get sizeBytes(): number {
    return this.readAheadBytes + this.requestedBytes + this.expandedBytes;
  }

  /** How far a reader may read ahead, so that all who are reading fit. */
  get readAheadShareBytes(): number {
    return Math.floor(READ_AHEAD_BUDGET_BYTES / 2 / (this.readAhead.size + 1));
  }

  /** Notes how much a reader keeps for itself now. Others may have to let go of theirs. */
  keep(reader: CacheReader, bytes: number): void {
    this.readAheadBytes += bytes - (this.readAhead.get(reader) ?? 0);
    this.readAhead.delete(reader);
    if (bytes === 0) return;
    this.readAhead.set(reader, bytes);
    for (const oldest of this.readAhead.keys()) {
      if (this.readAheadBytes <= READ_AHEAD_BUDGET_BYTES || oldest === reader) break;
      oldest.reset();
    }
  }

  find(partition: Partition, offset: number): CachedBatch | undefined {
    const found = this.byPartition
      .get(partition)
      ?.findLast(
        ({ batch, epoch }) => offset >= batch.from && offset < batch.to && epoch === partition.epochs.current,
      );
    if (found && this.cached.delete(found)) this.cached.add(found);
    return found;
  }

  /** Expands a batch in its turn, and hands it to the reader. */
  request(partition: Partition, batch: Buffer, reader: CacheReader): void {
    const offset = baseOffset(batch);
    const key = `${partition.topic.id}/${partition.id}/${offset}`;
    const waiting = this.requests.get(key);
    if (waiting) return void waiting.readers.add(reader);
    const fits = this.requestedBytes + batch.buffer.byteLength <= REQUESTED_BUDGET_BYTES;
    if (fits) this.requestedBytes += batch.buffer.byteLength;
    const kept = fits ? { batch, epoch: partition.epochs.current } : null;
    this.requests.set(key, { partition, offset, readers: new Set([reader]), kept });
    if (this.requests.size === 1) void this.serveRequests();
  }

  dropUnused(): void {
    for (const each of this.cached)
      if (each.readers.size === 0 && this.ageOf(each) > UNUSED_LIMIT_MS) this.drop(each);
  }

  private async serveRequests(): Promise<void> {
    for (const [key, request] of this.requests) {
      await this.slices.pause();
      while (!this.makeRoom()) await sleep(this.clock, ROOM_CHECK_MS);
      const cached = await this.expand(request);
      this.requests.delete(key);
      this.requestedBytes -= request.kept?.batch.buffer.byteLength ?? 0;
      for (const reader of request.readers) reader.receive(cached);
    }
  }

  private async expand({ partition, offset, kept }: Request): Promise<CachedBatch | null> {
    const epoch = partition.epochs.current;
    try {
      const read =
        kept?.epoch === epoch
          ? kept.batch
          : committed.read(partition, Math.max(offset, partition.keptFrom), 1)[0];
      const batch = read && (await ExpandedBatch.of(read, this.slices));
      if (!batch || epoch !== partition.epochs.current) return null;
      const cached = {
        partition,
        epoch,
        batch,
        readers: new Set<CacheReader>(),
        expandedAtMs: this.clock.steadyNow(),
      };
      this.cached.add(cached);
      this.byPartition.set(partition, [...(this.byPartition.get(partition) ?? []), cached]);
      this.expandedBytes += chargeFor(cached);
      return cached;
    } catch (error) {
      if (isRefusal(error)) return null;
      throw error;
    }
  }

  /** First go the batches that nobody is reading, and then those that have had their turn. */
  private makeRoom(): boolean {
    const rules = [
      ({ readers }: CachedBatch) => readers.size === 0,
      (each: CachedBatch) => this.ageOf(each) >= TURN_MS,
    ];
    for (const mayGo of rules) {
      for (const each of this.cached) {
        if (this.expandedBytes < EXPANDED_BUDGET_BYTES) return true;
        if (mayGo(each)) this.drop(each);
      }
    }
    return this.expandedBytes < EXPANDED_BUDGET_BYTES;
  }

  private ageOf({ expandedAtMs }: CachedBatch): number {
    return this.clock.steadyNow() - expandedAtMs;
  }

  private drop(cached: CachedBatch): void {
    const others = this.byPartition.get(cached.partition)!.filter((other) => other !== cached);
    if (others.length > 0) this.byPartition.set(cached.partition, others);
    else this.byPartition.delete(cached.partition);
    this.cached.delete(cached);
    this.expandedBytes -= chargeFor(cached);
    for (const reader of cached.readers) reader.reset();
  }
}

function chargeFor({ batch }: CachedBatch): number {
  return Math.max(batch.sizeBytes, LEAST_CHARGE_BYTES);
}
