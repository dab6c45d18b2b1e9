import type { Header, StoredMessage } from '@/lib/model/message';
import { Refusal } from '@/lib/support/refusal';
import * as batches from './batch';
import { decompress } from './compression';

const NO_BYTES = Buffer.alloc(0);

/**
 * Walks the records of a batch without allocating: after `next()`, the fields describe one record
 * and point into `bytes`. A malformed batch throws a `corrupt_batch` Refusal.
 */
export class RecordCursor {
  /** The batch's records, decompressed. */
  bytes: Buffer = NO_BYTES;
  offset = -1;
  timestampMs = -1;
  recordStart = 0;
  recordEnd = 0;
  keyStart = 0;
  /** −1 for null. */
  keyLength = -1;
  valueStart = 0;
  /** −1 for null. */
  valueLength = -1;
  headerCount = 0;

  private headersStart = 0;
  private position = 0;
  private count = 0;
  private remaining = 0;
  private baseOffset = 0;
  private baseTimestampMs = 0;
  private hasLogAppendTime = false;

  /** `expanded` gives the batch's records, where the caller has decompressed them. */
  open(batch: Buffer, expanded?: Buffer): this {
    const records = batch.subarray(batches.HEADER_BYTES);
    const codec = batches.codec(batch);
    this.count = batches.recordCount(batch);
    this.bytes =
      expanded ??
      (codec === 0 || this.count === 0 ? records : decompress(codec, records, batches.MAX_BATCH_BYTES));
    this.rewind();
    this.baseOffset = batches.baseOffset(batch);
    this.hasLogAppendTime = (batches.attributes(batch) & batches.attribute.logAppendTime) !== 0;
    this.baseTimestampMs = this.hasLogAppendTime
      ? batches.maxTimestamp(batch)
      : batches.readInt64(batch, batches.field.baseTimestamp);
    return this;
  }

  /** Goes back to before the first record. */
  rewind(): void {
    this.remaining = this.count;
    this.recordEnd = 0;
    this.offset = -1;
  }

  /** Goes to before the record of that index, which starts at that position. */
  jumpTo(index: number, recordStart: number): void {
    this.remaining = this.count - index;
    this.recordEnd = recordStart;
    this.offset = -1;
  }

  /** Lets go of the batch. */
  close(): void {
    this.bytes = NO_BYTES;
    this.remaining = 0;
  }

  next(): boolean {
    if (this.remaining <= 0) return false;
    this.remaining--;
    this.position = this.recordStart = this.recordEnd;
    const length = this.readVarint();
    this.recordEnd = this.position + length;
    if (this.recordEnd > this.bytes.length) throw malformed();
    this.position++;
    const timestampDelta = this.readVarint();
    this.timestampMs = this.hasLogAppendTime ? this.baseTimestampMs : this.baseTimestampMs + timestampDelta;
    this.offset = this.baseOffset + this.readVarint();
    this.keyLength = this.readVarint();
    this.keyStart = this.skip(this.keyLength);
    this.valueLength = this.readVarint();
    this.valueStart = this.skip(this.valueLength);
    this.headerCount = this.readVarint();
    this.headersStart = this.position;
    if (this.headerCount < 0 || this.position > this.recordEnd) throw malformed();
    return true;
  }

  key(): Buffer | null {
    return this.slice(this.keyStart, this.keyLength);
  }

  value(): Buffer | null {
    return this.slice(this.valueStart, this.valueLength);
  }

  headers(): Header[] {
    const headers: Header[] = [];
    this.position = this.headersStart;
    for (let index = 0; index < this.headerCount; index++) {
      const name = this.readBytes();
      if (!name) throw malformed();
      headers.push({ name: name.toString(), value: this.readBytes() });
    }
    return headers;
  }

  /** Checks that the headers fill the rest of the record exactly. */
  checkHeaders(): void {
    this.position = this.headersStart;
    for (let index = 0; index < this.headerCount; index++) {
      const nameLength = this.readVarint();
      if (nameLength < 0) throw malformed();
      this.skip(nameLength);
      this.skip(this.readVarint());
    }
    if (this.position !== this.recordEnd) throw malformed();
  }

  message(partition: number): StoredMessage {
    const { offset, timestampMs } = this;
    return { partition, offset, timestampMs, key: this.key(), value: this.value(), headers: this.headers() };
  }

  private slice(start: number, length: number): Buffer | null {
    return length < 0 ? null : this.bytes.subarray(start, start + length);
  }

  private readBytes(): Buffer | null {
    const length = this.readVarint();
    return this.slice(this.skip(length), length);
  }

  /** Steps over a field, and gives where it starts. */
  private skip(length: number): number {
    const start = this.position;
    if (length > 0) this.position += length;
    if (length < -1 || this.position > this.recordEnd) throw malformed();
    return start;
  }

  private readVarint(): number {
    let value = 0;
    for (let shift = 0; shift < 28; shift += 7) {
      const byte = this.bytes[this.position++] ?? 0x80;
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return (value >>> 1) ^ -(value & 1);
    }
    for (let scale = 2 ** 28; scale < 2 ** 64; scale *= 0x80) {
      const byte = this.bytes[this.position++] ?? 0x80;
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
    }
    throw malformed();
  }
}

function malformed(): Refusal {
  return new Refusal('corrupt_batch', 'A record in the batch is malformed.');
}

/** Every message in these batches. Keys and values share memory with them. */
export function readMessages(partition: number, data: Uint8Array): StoredMessage[] {
  const cursor = new RecordCursor();
  const messages: StoredMessage[] = [];
  for (const batch of batches.splitBatches(data)) {
    for (cursor.open(batch); cursor.next();) messages.push(cursor.message(partition));
  }
  return messages;
}
