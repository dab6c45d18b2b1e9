/** Kafka's record batch, format 2: what segments hold, producers send and fetches return. */
import { crc32c } from '@node-rs/crc32';

/** Where each field of the header starts. */
export const field = {
  baseOffset: 0,
  length: 8,
  leaderEpoch: 12,
  magic: 16,
  crc: 17,
  attributes: 21,
  lastOffsetDelta: 23,
  baseTimestamp: 27,
  maxTimestamp: 35,
  producerId: 43,
  producerEpoch: 51,
  baseSequence: 53,
  recordCount: 57,
} as const;

export const attribute = {
  codec: 0x07,
  logAppendTime: 0x08,
  transactional: 0x10,
  control: 0x20,
  /** Sluice's own mark on what was published over NSQ. Kafka leaves this bit unused, and its clients ignore it. */
  fromNsq: 0x4000,
} as const;

export const MAGIC = 2;
export const HEADER_BYTES = 61;
/** The base offset and the length, which the length does not count. */
export const PREFIX_BYTES = 12;
/** The most that a batch may hold, compressed or not. */
export const MAX_BATCH_BYTES = 64 * 1024 * 1024;

const TWO_32 = 2 ** 32;

/** Offsets and times stay below 2^53, and a number is far cheaper than a BigInt. */
export function readInt64(bytes: Buffer, at: number): number {
  return bytes.readInt32BE(at) * TWO_32 + bytes.readUInt32BE(at + 4);
}

export function writeInt64(bytes: Buffer, value: number, at: number): void {
  const high = Math.floor(value / TWO_32);
  bytes.writeInt32BE(high, at);
  bytes.writeUInt32BE(value - high * TWO_32, at + 4);
}

export function batchSize(bytes: Buffer, at = 0): number {
  return PREFIX_BYTES + bytes.readInt32BE(at + field.length);
}

export function baseOffset(bytes: Buffer, at = 0): number {
  return readInt64(bytes, at + field.baseOffset);
}

/** The offset after the batch's last. */
export function nextOffset(bytes: Buffer, at = 0): number {
  return baseOffset(bytes, at) + bytes.readInt32BE(at + field.lastOffsetDelta) + 1;
}

export function leaderEpoch(batch: Buffer): number {
  return batch.readInt32BE(field.leaderEpoch);
}

export function attributes(batch: Buffer): number {
  return batch.readInt16BE(field.attributes);
}

export function codec(batch: Buffer): number {
  return attributes(batch) & attribute.codec;
}

export function isFromNsq(batch: Buffer): boolean {
  return (attributes(batch) & attribute.fromNsq) !== 0;
}

/** True for a transaction's markers too. */
export function isTransactional(batch: Buffer): boolean {
  return (attributes(batch) & attribute.transactional) !== 0;
}

export function isMarker(batch: Buffer): boolean {
  return (attributes(batch) & attribute.control) !== 0;
}

export function maxTimestamp(batch: Buffer): number {
  return readInt64(batch, field.maxTimestamp);
}

/** Negative unless the producer is idempotent. */
export function producerId(batch: Buffer): number {
  return readInt64(batch, field.producerId);
}

export function producerEpoch(batch: Buffer): number {
  return batch.readInt16BE(field.producerEpoch);
}

export function recordCount(batch: Buffer): number {
  return batch.readInt32BE(field.recordCount);
}

/** Whether these bytes are exactly one batch, with the checksum that it was written with. */
export function isIntact(batch: Buffer): boolean {
  return (
    batch.length >= HEADER_BYTES &&
    batchSize(batch) === batch.length &&
    batch[field.magic] === MAGIC &&
    batch.readUInt32BE(field.crc) === crc32c(batch.subarray(field.attributes))
  );
}

/** Sets the length and the checksum. */
export function seal(batch: Buffer): Buffer {
  batch.writeInt32BE(batch.length - PREFIX_BYTES, field.length);
  batch.writeUInt32BE(crc32c(batch.subarray(field.attributes)), field.crc);
  return batch;
}

/** Gives a batch its place in a log. Both fields lie outside the checksum. */
export function place(batch: Buffer, offset: number, epoch: number): Buffer {
  writeInt64(batch, offset, field.baseOffset);
  batch.writeInt32BE(epoch, field.leaderEpoch);
  return batch;
}

export interface BatchHeader {
  offsets: number;
  records: number;
  baseTimestampMs: number;
  maxTimestampMs: number;
  attributes?: number;
}

/** Completes an uncompressed batch, of no particular producer, whose records are already in place. */
export function writeHeader(batch: Buffer, header: BatchHeader): Buffer {
  batch.fill(0, 0, field.producerId).fill(0xff, field.producerId, field.recordCount);
  batch[field.magic] = MAGIC;
  batch.writeInt16BE(header.attributes ?? 0, field.attributes);
  batch.writeInt32BE(header.offsets - 1, field.lastOffsetDelta);
  writeInt64(batch, header.baseTimestampMs, field.baseTimestamp);
  writeInt64(batch, header.maxTimestampMs, field.maxTimestamp);
  batch.writeInt32BE(header.records, field.recordCount);
  return seal(batch);
}

/** Batches without records that stand for removed offsets, so that a log has no holes to explain. */
export function fillers(from: number, to: number, epochAt: (offset: number) => number): Buffer[] {
  const batches: Buffer[] = [];
  for (let offset = from; offset < to;) {
    const offsets = Math.min(to - offset, 2 ** 31 - 1);
    const header = { offsets, records: 0, baseTimestampMs: -1, maxTimestampMs: -1 };
    batches.push(
      place(writeHeader(Buffer.alloc(HEADER_BYTES), header), offset, epochAt(offset + offsets - 1)),
    );
    offset += offsets;
  }
  return batches;
}

/** The whole batches in these bytes. Kafka may cut the last one short. */
export function splitBatches(data: Uint8Array): Buffer[] {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  const batches: Buffer[] = [];
  for (let at = 0; at + HEADER_BYTES <= bytes.length;) {
    const size = batchSize(bytes, at);
    if (size < HEADER_BYTES || at + size > bytes.length) break;
    batches.push(bytes.subarray(at, at + size));
    at += size;
  }
  return batches;
}
