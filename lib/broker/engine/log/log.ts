import { join } from 'node:path';
import { baseOffset, fillers, leaderEpoch, nextOffset } from '@/lib/wire/records/batch';
import type { Volume } from '../storage/volume';
import type { TimeSlices } from '../time-slices';
import { lastPassing } from './search';
import { Segment } from './segment';

const SEGMENT_NAME = /^\d{20}\.log$/;
/** What a crash left of a compaction or a repair. */
const UNFINISHED_NAME = /\.(draft|new)$/;

/** A segment with the offsets that it should hold. */
export interface Stretch {
  /** Null for offsets before the first file. */
  segment: Segment | null;
  from: number;
  to: number;
}

/** One node's copy of a partition: segments whose batches cover every offset, without holes. */
export class Log {
  endOffset = 0;
  /** The bytes that were cut from the end on opening, because they held no whole batch. */
  readonly tornBytes: number = 0;
  /** Grows whenever stored batches change, so that a slow reader can tell. */
  revision = 0;
  private segments: Segment[];

  /** Offsets below `keptFrom` are of no more use. */
  constructor(
    private readonly volume: Volume,
    private readonly directory: string,
    keptFrom: number,
  ) {
    this.segments = volume.use((disk) => {
      const names = disk.list(directory);
      for (const name of names) if (UNFINISHED_NAME.test(name)) disk.remove(join(directory, name));
      return names
        .filter((name) => SEGMENT_NAME.test(name))
        .sort()
        .map((name) => new Segment(volume, directory, parseInt(name), disk.size(join(directory, name))!));
    });
    const last = this.segments.at(-1);
    if (last) {
      last.secureTail();
      this.tornBytes = last.sizeBytes - last.end.position;
      if (this.tornBytes > 0) {
        last.setAside(last.end.position);
        last.truncate(last.end.offset);
      }
      this.endOffset = last.end.offset;
    }
    this.dropBelow(keptFrom);
  }

  get sizeBytes(): number {
    return this.segments.reduce((total, segment) => total + segment.sizeBytes, 0);
  }

  /** Where the segment that still grows begins. */
  get activeFrom(): number {
    return this.segments.at(-1)?.baseOffset ?? this.endOffset;
  }

  get stretches(): Stretch[] {
    return this.segments.map((_, index) => this.stretch(index));
  }

  append(batch: Buffer, segmentBytes: number): void {
    const active = this.segments.at(-1);
    if (active && baseOffset(batch) < this.endOffset) {
      // Only a filler can straddle the end: its source has merged what this copy still holds apart.
      for (const rest of fillers(this.endOffset, nextOffset(batch), () => leaderEpoch(batch))) {
        this.append(rest, segmentBytes);
      }
      return;
    }
    this.endOffset = nextOffset(batch);
    if (!active || (active.sizeBytes > 0 && active.sizeBytes + batch.length > segmentBytes))
      this.startSegment(baseOffset(batch));
    this.segments.at(-1)!.append(batch);
  }

  /** Closes the newest segment if it starts below the offset, so that it can be cleaned or removed. */
  rollIfBelow(offset: number): void {
    const active = this.segments.at(-1);
    if (active && active.baseOffset < offset && active.sizeBytes > 0) this.startSegment(this.endOffset);
  }

  /** See `Segment.read`. It stops at the end of a segment. */
  read(offset: number, endOffset: number, maxBytes: number): Buffer[] {
    const { segment, to } = this.stretchAt(offset);
    return segment?.read(offset, Math.min(endOffset, to), maxBytes) ?? [];
  }

  stretchAt(offset: number): Stretch {
    const index = lastPassing(this.segments.length, (at) => this.segments[at]!.baseOffset <= offset);
    return this.stretch(index);
  }

  /** An offset before which every message is older than the time. */
  skipOlderThan(timestampMs: number): number {
    const segment = this.segments.find(({ end }) => end.maxTimestampMs >= timestampMs);
    return (
      segment?.lastBoundary(({ maxTimestampMs }) => maxTimestampMs < timestampMs).offset ?? this.endOffset
    );
  }

  /** The latest offset from which the messages up to `endOffset` still take this many bytes. */
  offsetKeeping(bytes: number, endOffset: number): number {
    let excess = -bytes;
    for (const { segment, from, to } of this.stretches) {
      if (from >= endOffset) break;
      excess +=
        to <= endOffset
          ? segment!.sizeBytes
          : segment!.lastBoundary(({ offset }) => offset <= endOffset).position;
    }
    if (excess <= 0) return 0;
    for (const segment of this.segments) {
      if (excess < segment.sizeBytes)
        return segment.lastBoundary(({ position }) => position <= excess).offset;
      excess -= segment.sizeBytes;
    }
    return endOffset;
  }

  /** Removes the batches that reach beyond the offset. */
  truncate(endOffset: number): void {
    if (endOffset >= this.endOffset) return;
    this.revision++;
    while ((this.segments.at(-1)?.baseOffset ?? -1) >= endOffset) this.segments.pop()!.remove();
    const last = this.segments.at(-1);
    last?.truncate(endOffset);
    this.endOffset = last?.end.offset ?? 0;
  }

  /** Removes the segments that lie wholly below the offset. A log that ends there starts afresh. */
  dropBelow(offset: number): void {
    while (this.dropOldestIfBelow(offset));
    this.endOffset = Math.max(this.endOffset, offset);
  }

  /** Gives whether it removed a segment. */
  dropOldestIfBelow(offset: number): boolean {
    if (this.segments.length === 0 || this.stretch(0).to > offset) return false;
    this.revision++;
    this.segments.shift()!.remove();
    return true;
  }

  /** Puts batches in the place of a stretch, at once. They cover the same offsets. */
  replace({ segment }: Stretch, batches: readonly Buffer[]): void {
    this.revision++;
    const target = segment ?? new Segment(this.volume, this.directory, baseOffset(batches[0]!), 0);
    target.replaceContents(Buffer.concat(batches));
    if (!segment) this.segments.unshift(target);
  }

  /**
   * Puts batches in the place of neighbouring full segments, with pauses. They cover the same
   * offsets. It gives false, and changes nothing, if by the end `isCurrent` says they are out of date.
   */
  async merge(
    segments: readonly Segment[],
    batches: readonly Buffer[],
    slices: TimeSlices,
    isCurrent: () => boolean,
  ): Promise<boolean> {
    const [target, ...merged] = segments as [Segment, ...Segment[]];
    await this.volume.writeDraft(target.path, batches, slices);
    if (!isCurrent()) {
      this.volume.discardDraft(target.path);
      return false;
    }
    this.revision++;
    // After a crash in between, the segments that were to go still serve their own offsets.
    target.adoptDraft(batches);
    for (const segment of merged) segment.remove();
    this.segments = this.segments.filter((kept) => !merged.includes(kept));
    return true;
  }

  saveIndexes(flushedEnd: number, toEnd: boolean): void {
    for (const segment of this.segments) {
      const isFull = segment !== this.segments.at(-1);
      segment.saveIndex(isFull ? Infinity : flushedEnd, toEnd || isFull);
      if (isFull) segment.rest();
    }
  }

  /** The full segment is flushed first, so that only the last can ever end early. */
  private startSegment(offset: number): void {
    const full = this.segments.at(-1);
    if (full) this.volume.settle(full.path);
    this.segments.push(new Segment(this.volume, this.directory, offset, 0));
  }

  private stretch(index: number): Stretch {
    const segment = this.segments[index] ?? null;
    return {
      segment,
      from: segment?.baseOffset ?? 0,
      to: this.segments[index + 1]?.baseOffset ?? this.endOffset,
    };
  }
}
