import { join } from 'node:path';
import {
  baseOffset,
  batchSize,
  HEADER_BYTES,
  isIntact,
  maxTimestamp,
  nextOffset,
} from '@/lib/wire/records/batch';
import { usableBytes } from '@/lib/support/disk-space';
import { readWhole } from '../storage/disk';
import type { Volume } from '../storage/volume';
import { type FoundBatch, salvageBatches } from './salvage';
import { lastPassing } from './search';
import { type Boundary, BOUNDARY_BYTES, decodeBoundaries, encodeBoundaries } from './segment-index';

const INDEX_INTERVAL_BYTES = 32 * 1024;

interface Index {
  /** Starts with the start of the file. */
  boundaries: Boundary[];
  /** How many boundaries after the first are in the index file. */
  saved: number;
  /** After the last intact batch. */
  end: Boundary;
}

/** One file of batches with consecutive offsets, and its sparse index by offset and time. */
export class Segment {
  readonly path: string;
  private readonly indexPath: string;
  private loadedIndex: Index | null = null;
  private usedRecently = false;

  constructor(
    private readonly volume: Volume,
    directory: string,
    readonly baseOffset: number,
    public sizeBytes: number,
  ) {
    const name = join(directory, String(baseOffset).padStart(20, '0'));
    this.path = `${name}.log`;
    this.indexPath = `${name}.index`;
  }

  get end(): Boundary {
    return this.index.end;
  }

  /**
   * Makes the batches durable that an earlier run may never have flushed. They are written again
   * first, because after a failed flush the system shows bytes that it no longer means to save.
   */
  secureTail(): void {
    const { boundaries, saved } = this.index;
    const { position } = boundaries[saved]!;
    if (position >= this.sizeBytes) return;
    const tail = this.volume.read(this.path, position, this.sizeBytes - position);
    this.volume.use((disk) => disk.write(this.path, position, [tail]));
    this.volume.settle(this.path);
  }

  append(batch: Buffer): void {
    extend(this.index, { batch, position: this.sizeBytes });
    this.volume.append(this.path, this.sizeBytes, batch);
    this.sizeBytes += batch.length;
  }

  /**
   * Checked batches from the one that holds `offset`, stopping before `endOffset`. The first may
   * exceed `maxBytes`. None means that the file is damaged there.
   */
  read(offset: number, endOffset: number, maxBytes: number): Buffer[] {
    const { boundaries } = this.index;
    const nearest = lastPassing(boundaries.length, (index) => boundaries[index]!.offset <= offset);
    const { position, offset: firstOffset } = boundaries[nearest]!;
    const wanted = Math.max(boundaries[nearest + 1]?.position ?? this.sizeBytes, position + maxBytes);
    const bytes = this.volume.read(this.path, position, Math.min(wanted, this.sizeBytes) - position);

    const batches: Buffer[] = [];
    let expected = firstOffset;
    for (let at = 0, total = 0; expected < endOffset && at + HEADER_BYTES <= bytes.length;) {
      const size = batchSize(bytes, at);
      if (size < HEADER_BYTES || baseOffset(bytes, at) !== expected) break;
      expected = nextOffset(bytes, at);
      if (expected > offset) {
        const batch = bytes.subarray(at, at + size);
        total += size;
        if ((total > maxBytes && batches.length > 0) || !isIntact(batch)) break;
        batches.push(batch);
      }
      at += size;
    }
    return batches;
  }

  /** Every intact batch from a boundary on, whatever lies between them. */
  salvage(
    from: Pick<Boundary, 'offset' | 'position'> = { offset: this.baseOffset, position: 0 },
  ): FoundBatch[] {
    if (from.position >= this.sizeBytes) return [];
    const bytes = this.volume.read(this.path, from.position, this.sizeBytes - from.position);
    return [...salvageBatches(bytes, from.offset)].map(({ batch, position }) => ({
      batch,
      position: from.position + position,
    }));
  }

  /** The last indexed place that passes. Places ascend in all their fields. */
  lastBoundary(passes: (boundary: Boundary) => boolean): Boundary {
    const { boundaries, end } = this.index;
    if (passes(end)) return end;
    return boundaries[
      Math.max(
        0,
        lastPassing(boundaries.length, (index) => passes(boundaries[index]!)),
      )
    ]!;
  }

  /** Keeps the intact batches that end at or before the offset. */
  truncate(endOffset: number): void {
    const from = this.lastBoundary(({ offset }) => offset <= endOffset);
    const last = this.salvage(from).findLast(({ batch }) => nextOffset(batch) <= endOffset);
    this.sizeBytes = last ? last.position + last.batch.length : from.position;
    this.dropIndex();
    this.volume.truncate(this.path, this.sizeBytes);
  }

  /** Keeps a copy of the bytes from a position on, for whoever wants to look at the damage. */
  setAside(position: number): void {
    const bytes = this.volume.read(this.path, position, this.sizeBytes - position);
    // Without room for the copy, the repair matters more.
    this.volume.use((disk) => {
      if (usableBytes(disk.space(this.volume.directory)) > 4 * bytes.length) {
        disk.remove(`${this.path}.damaged`);
        disk.write(`${this.path}.damaged`, 0, [bytes]);
      }
    });
  }

  replaceContents(bytes: Buffer): void {
    this.dropIndex();
    this.volume.replace(this.path, bytes);
    this.sizeBytes = bytes.length;
  }

  /** For contents that `Volume.writeDraft` has written. Their index is built from them, which spares a scan. */
  adoptDraft(batches: readonly Buffer[]): void {
    this.dropIndex();
    this.volume.replaceWithDraft(this.path);
    const start = { offset: this.baseOffset, position: 0, maxTimestampMs: -1 };
    const index = (this.loadedIndex = { boundaries: [start], saved: 0, end: start });
    for (const batch of batches) extend(index, { batch, position: index.end.position });
    this.sizeBytes = index.end.position;
    this.usedRecently = true;
  }

  /** Saves the boundaries of flushed batches. With `toEnd`, the next start has nothing to scan. */
  saveIndex(flushedEnd: number, toEnd: boolean): void {
    const index = this.loadedIndex;
    if (!index) return;
    const { boundaries, end, saved } = index;
    if (toEnd && end !== boundaries.at(-1)) boundaries.push(end);
    if (saved === boundaries.length - 1) return;
    const fresh = boundaries.slice(saved + 1).filter(({ offset }) => offset <= flushedEnd);
    this.volume.use((disk) => disk.write(this.indexPath, saved * BOUNDARY_BYTES, [encodeBoundaries(fresh)]));
    index.saved += fresh.length;
  }

  /** Frees the index of a full segment that nobody has read since the last call. */
  rest(): void {
    if (!this.usedRecently) this.loadedIndex = null;
    this.usedRecently = false;
  }

  remove(): void {
    this.dropIndex();
    this.volume.remove(this.path);
  }

  private dropIndex(): void {
    this.loadedIndex = null;
    this.volume.remove(this.indexPath);
  }

  private get index(): Index {
    this.usedRecently = true;
    return (this.loadedIndex ??= this.loadIndex());
  }

  private loadIndex(): Index {
    const bytes = this.volume.use((disk) => readWhole(disk, this.indexPath));
    const saved = decodeBoundaries(bytes, this.sizeBytes);
    const savedBytes = saved.length * BOUNDARY_BYTES;
    // Entries that were passed over must not come to life when the file grows again.
    if (savedBytes < bytes.length) this.volume.use((disk) => disk.truncate(this.indexPath, savedBytes));
    const boundaries = [{ offset: this.baseOffset, position: 0, maxTimestampMs: -1 }, ...saved];
    const index = { boundaries, saved: saved.length, end: boundaries.at(-1)! };
    for (const found of this.salvage(index.end)) extend(index, found);
    return index;
  }
}

function extend(index: Index, { batch, position }: FoundBatch): void {
  index.end = {
    offset: nextOffset(batch),
    position: position + batch.length,
    maxTimestampMs: Math.max(index.end.maxTimestampMs, maxTimestamp(batch)),
  };
  if (index.end.position - index.boundaries.at(-1)!.position >= INDEX_INTERVAL_BYTES) {
    index.boundaries.push(index.end);
  }
}
