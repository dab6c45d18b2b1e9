/** The bytes do not follow the schema. Nothing after them can be trusted, so the connection ends. */
export class MalformedMessage extends Error {
  override readonly name = 'MalformedMessage';
}

/** A cursor over one message. */
export class Reader {
  version = 0;
  /** Flexible versions have varint lengths, and tagged fields at the end of each structure. */
  flexible = false;
  private at = 0;

  /** A one-byte element becomes an object a hundred times its size, so elements have a limit of their own. */
  constructor(
    private readonly buffer: Buffer,
    private elementsLeft = Infinity,
  ) {}

  int8(): number {
    return this.buffer.readInt8(this.advance(1));
  }

  int16(): number {
    return this.buffer.readInt16BE(this.advance(2));
  }

  int32(): number {
    return this.buffer.readInt32BE(this.advance(4));
  }

  /** Exact up to 2^53, which no offset, time or size reaches. */
  int64(): number {
    const at = this.advance(8);
    return this.buffer.readInt32BE(at) * 2 ** 32 + this.buffer.readUInt32BE(at + 4);
  }

  string(): string | null {
    const length = this.flexible ? this.varint() - 1 : this.int16();
    return length < 0 ? null : this.buffer.toString('utf8', this.advance(length), this.at);
  }

  /** A view, not a copy. */
  bytes(): Buffer | null {
    const length = this.length();
    return length < 0 ? null : this.raw(length);
  }

  raw(length: number): Buffer {
    return this.buffer.subarray(this.advance(length), this.at);
  }

  /** Negative for a null array. */
  count(): number {
    const count = this.length();
    if (count > 0) this.elementsLeft -= count;
    if (this.elementsLeft < 0 || count > this.buffer.length - this.at) {
      throw new MalformedMessage('An array has too many elements.');
    }
    return count;
  }

  skipTaggedFields(): void {
    if (!this.flexible) return;
    for (let left = this.varint(); left > 0; left--) {
      this.varint();
      this.advance(this.varint());
    }
  }

  private length(): number {
    return this.flexible ? this.varint() - 1 : this.int32();
  }

  private varint(): number {
    let value = 0;
    for (let scale = 1; scale <= 2 ** 28; scale *= 128) {
      const byte = this.buffer[this.advance(1)]!;
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
    throw new MalformedMessage('A varint does not end.');
  }

  /** Gives the position before the move. */
  private advance(length: number): number {
    const start = this.at;
    if (length > this.buffer.length - start) throw new MalformedMessage('The message ends early.');
    this.at += length;
    return start;
  }
}
