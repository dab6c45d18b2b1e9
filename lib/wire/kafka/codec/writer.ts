/** From this size on, passing bytes to the socket as a part of their own is cheaper than copying them. */
const OWN_PART_BYTES = 4096;
const MAX_STRING_BYTES = 0x7fff;
const LARGEST_INT64 = 2 ** 63 - 1024;

/** Builds one length-prefixed message as a list of buffers. */
export class Writer {
  version = 0;
  flexible = false;
  private readonly parts: Buffer[] = [];
  private buffer = Buffer.allocUnsafe(256);
  private partStart = 0;
  private at = 4;

  int8(value: number): void {
    this.reserve(1);
    this.at = this.buffer.writeInt8(value, this.at);
  }

  int16(value: number): void {
    this.reserve(2);
    this.at = this.buffer.writeInt16BE(value, this.at);
  }

  int32(value: number): void {
    this.reserve(4);
    this.at = this.buffer.writeInt32BE(value, this.at);
  }

  int64(value: number): void {
    // Java's Long.MAX_VALUE rounds up to 2^63 as a number, which would wrap around.
    const fitted = Math.min(value, LARGEST_INT64);
    this.int32(Math.floor(fitted / 2 ** 32));
    this.int32(fitted | 0);
  }

  /** A string that is too long for Kafka, such as an error that quotes a huge name, is cut. */
  string(value: string | null): void {
    const length = value === null ? -1 : Math.min(Buffer.byteLength(value), MAX_STRING_BYTES);
    if (this.flexible) this.varint(length + 1);
    else this.int16(length);
    if (!value) return;
    this.reserve(length);
    const written = this.buffer.write(value, this.at, length);
    if (written < length) this.buffer.fill(' ', this.at + written, this.at + length);
    this.at += length;
  }

  /** The length of bytes or of an array, with -1 for null. */
  length(length: number): void {
    if (this.flexible) this.varint(length + 1);
    else this.int32(length);
  }

  raw(bytes: Buffer): void {
    if (bytes.length >= OWN_PART_BYTES) {
      this.endPart();
      this.parts.push(bytes);
    } else {
      this.reserve(bytes.length);
      this.at += bytes.copy(this.buffer, this.at);
    }
  }

  noTaggedFields(): void {
    if (this.flexible) this.varint(0);
  }

  taggedFields(fields: [tag: number, bytes: Buffer][]): void {
    if (!this.flexible) return;
    this.varint(fields.length);
    for (const [tag, bytes] of fields) {
      this.varint(tag);
      this.varint(bytes.length);
      this.raw(bytes);
    }
  }

  finish(): Buffer[] {
    this.endPart();
    this.parts[0]!.writeInt32BE(this.parts.reduce((total, part) => total + part.length, -4));
    return this.parts;
  }

  private varint(value: number): void {
    this.reserve(5);
    for (; value >= 0x80; value >>>= 7) this.buffer[this.at++] = (value & 0x7f) | 0x80;
    this.buffer[this.at++] = value;
  }

  private reserve(length: number): void {
    if (this.at + length <= this.buffer.length) return;
    this.endPart();
    this.buffer = Buffer.allocUnsafe(Math.max(length, this.buffer.length * 4));
    this.partStart = this.at = 0;
  }

  private endPart(): void {
    if (this.at > this.partStart) this.parts.push(this.buffer.subarray(this.partStart, this.at));
    this.partStart = this.at;
  }
}
