import type { Header } from '@/lib/model/message';
import { HEADER_BYTES, writeHeader } from './batch';

export interface NewRecord {
  timestampMs: number;
  key: Uint8Array | null;
  value: Uint8Array | null;
  headers: readonly Header[];
}

const MAX_VARINT_BYTES = 10;
/** The most that a record without key or headers adds to its value. */
const BARE_RECORD_OVERHEAD = 28;

/** Encodes records, one after another, into one uncompressed batch. */
export class BatchBuilder {
  count = 0;
  sizeBytes = HEADER_BYTES;
  private bytes = Buffer.allocUnsafe(0);
  private baseTimestampMs = 0;
  private maxTimestampMs = -1;

  add({ timestampMs, key, value, headers }: NewRecord): void {
    const timestampDelta = this.noteTimestamp(timestampMs);
    const headerFields = headers.flatMap((header) => [Buffer.from(header.name), header.value]);
    let length = 1 + varintSize(timestampDelta) + varintSize(this.count) + varintSize(headers.length);
    for (const bytes of [key, value, ...headerFields]) {
      length += bytes ? varintSize(bytes.length) + bytes.length : 1;
    }
    this.reserve(MAX_VARINT_BYTES + length);
    this.startRecord(length, timestampDelta);
    this.writeBytes(key);
    this.writeBytes(value);
    this.writeVarint(headers.length);
    for (const bytes of headerFields) this.writeBytes(bytes);
  }

  /**
   * Adds a record without key or headers for each start and end in `spans`, which ascend.
   * The source is copied in once and its values then moved down, because a copy between
   * buffers costs several times a move within one.
   */
  addValues(source: Buffer, spans: readonly number[], timestampMs: number): void {
    const timestampDelta = this.noteTimestamp(timestampMs);
    if (spans.length === 2) return this.addValue(source, spans[0]!, spans[1]!, timestampDelta);
    const values = source.subarray(spans[0], spans.at(-1));
    const overhead = (spans.length / 2) * BARE_RECORD_OVERHEAD;
    this.reserve(overhead + values.length);
    const { bytes } = this;
    bytes.set(values, this.sizeBytes + overhead);
    const shift = this.sizeBytes + overhead - spans[0]!;

    for (let index = 0; index < spans.length; index += 2) {
      const start = spans[index]! + shift;
      const size = spans[index + 1]! - spans[index]!;
      this.startBareRecord(size, timestampDelta);
      bytes.copyWithin(this.sizeBytes, start, start + size);
      this.sizeBytes += size;
      this.writeVarint(0);
    }
  }

  finish(attributes = 0): Buffer {
    return writeHeader(this.bytes.subarray(0, this.sizeBytes), {
      attributes,
      offsets: this.count,
      records: this.count,
      baseTimestampMs: this.baseTimestampMs,
      maxTimestampMs: this.maxTimestampMs,
    });
  }

  private addValue(source: Buffer, start: number, end: number, timestampDelta: number): void {
    this.reserve(BARE_RECORD_OVERHEAD + end - start);
    this.startBareRecord(end - start, timestampDelta);
    this.sizeBytes += source.copy(this.bytes, this.sizeBytes, start, end);
    this.writeVarint(0);
  }

  /** Up to its value. */
  private startBareRecord(size: number, timestampDelta: number): void {
    const length = 3 + varintSize(timestampDelta) + varintSize(this.count) + varintSize(size) + size;
    this.startRecord(length, timestampDelta);
    this.writeVarint(-1);
    this.writeVarint(size);
  }

  private noteTimestamp(timestampMs: number): number {
    if (this.count === 0) this.baseTimestampMs = timestampMs;
    if (timestampMs > this.maxTimestampMs) this.maxTimestampMs = timestampMs;
    return timestampMs - this.baseTimestampMs;
  }

  private reserve(more: number): void {
    if (this.sizeBytes + more <= this.bytes.length) return;
    const grown = Buffer.allocUnsafe(Math.max(this.sizeBytes + more, this.bytes.length * 2));
    this.bytes.copy(grown, 0, 0, this.sizeBytes);
    this.bytes = grown;
  }

  private startRecord(length: number, timestampDelta: number): void {
    this.writeVarint(length);
    this.bytes[this.sizeBytes++] = 0;
    this.writeVarint(timestampDelta);
    this.writeVarint(this.count++);
  }

  private writeBytes(bytes: Uint8Array | null): void {
    this.writeVarint(bytes ? bytes.length : -1);
    if (!bytes) return;
    this.bytes.set(bytes, this.sizeBytes);
    this.sizeBytes += bytes.length;
  }

  private writeVarint(value: number): void {
    let rest = zigzag(value);
    for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) this.bytes[this.sizeBytes++] = (rest & 0x7f) | 0x80;
    this.bytes[this.sizeBytes++] = rest;
  }
}

/** By arithmetic, since shifts would cut a timestamp delta to 32 bits. */
function zigzag(value: number): number {
  return value < 0 ? -2 * value - 1 : 2 * value;
}

function varintSize(value: number): number {
  let size = 1;
  for (let rest = zigzag(value); rest >= 0x80; rest = Math.floor(rest / 0x80)) size++;
  return size;
}
