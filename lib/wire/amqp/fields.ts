/** The values of AMQP 0-9-1, as RabbitMQ writes them. */

/** 64-bit integers are bigints, and strings stay bytes, since nothing makes them text. */
export type FieldValue = null | boolean | number | bigint | Buffer | FieldValue[] | Table;
export type Table = Map<string, FieldValue>;

/** What can be written. Whole numbers go as 64-bit integers. */
type NewValue = null | boolean | number | bigint | string | Uint8Array | Date | NewValue[] | NewTable;
export type NewTable = { [name: string]: NewValue };

const MAX_NESTING = 32;

export class FieldReader {
  at = 0;

  constructor(readonly bytes: Buffer) {}

  get done(): boolean {
    return this.at >= this.bytes.length;
  }

  octet(): number {
    return this.bytes.readUInt8(this.advance(1));
  }

  short(): number {
    return this.bytes.readUInt16BE(this.advance(2));
  }

  long(): number {
    return this.bytes.readUInt32BE(this.advance(4));
  }

  longlong(): bigint {
    return this.bytes.readBigUInt64BE(this.advance(8));
  }

  shortBytes(): Buffer {
    return this.bytes.subarray(this.advance(this.octet()), this.at);
  }

  shortstr(): string {
    return this.shortBytes().toString();
  }

  longstr(): Buffer {
    return this.bytes.subarray(this.advance(this.long()), this.at);
  }

  table(depth = 0): Table {
    const inner = new FieldReader(this.longstr());
    const table: Table = new Map();
    while (!inner.done) table.set(inner.shortstr(), inner.value(depth + 1));
    return table;
  }

  /** A value that begins with the letter of its type. */
  value(depth = 0): FieldValue {
    const { bytes } = this;
    const type = String.fromCharCode(this.octet());
    // What lies deeper is kept as its bytes.
    if (depth > MAX_NESTING && (type === 'F' || type === 'A')) return this.longstr();
    switch (type) {
      case 't':
        return this.octet() !== 0;
      case 'b':
        return bytes.readInt8(this.advance(1));
      case 'B':
        return this.octet();
      case 's':
        return bytes.readInt16BE(this.advance(2));
      case 'u':
        return this.short();
      case 'I':
        return bytes.readInt32BE(this.advance(4));
      case 'i':
        return this.long();
      case 'l':
      case 'L':
        return bytes.readBigInt64BE(this.advance(8));
      case 'T':
        return this.longlong();
      case 'f':
        return bytes.readFloatBE(this.advance(4));
      case 'd':
        return bytes.readDoubleBE(this.advance(8));
      case 'D': {
        const scale = this.octet();
        return bytes.readInt32BE(this.advance(4)) / 10 ** scale;
      }
      case 'S':
      case 'x':
        return this.longstr();
      case 'F':
        return this.table(depth);
      case 'A': {
        const inner = new FieldReader(this.longstr());
        const items: FieldValue[] = [];
        while (!inner.done) items.push(inner.value(depth + 1));
        return items;
      }
      case 'V':
        return null;
      default:
        throw new RangeError(`A field has the unknown type ${type}.`);
    }
  }

  private advance(length: number): number {
    if (this.at + length > this.bytes.length) throw new RangeError('A field is cut short.');
    return (this.at += length) - length;
  }
}

function unsigned(value: number, size: number): Buffer {
  const bytes = Buffer.allocUnsafe(size);
  bytes.writeUIntBE(value, 0, size);
  return bytes;
}

export const octet = (value: number): Buffer => unsigned(value, 1);
export const short = (value: number): Buffer => unsigned(value, 2);
export const long = (value: number): Buffer => unsigned(value, 4);

export function longlong(value: number | bigint): Buffer {
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeBigUInt64BE(BigInt.asUintN(64, BigInt(value)));
  return bytes;
}

export function shortstr(text: string | Uint8Array): Buffer {
  const bytes = Buffer.from(text);
  return Buffer.concat([octet(bytes.length), bytes]);
}

export function longstr(text: string | Uint8Array): Buffer {
  const bytes = Buffer.from(text);
  return Buffer.concat([long(bytes.length), bytes]);
}

/** Flags that follow each other share an octet, the first in its lowest bit. */
export function bits(...flags: boolean[]): Buffer {
  return octet(flags.reduce((all, flag, place) => all | (Number(flag) << place), 0));
}

export function table(fields: NewTable): Buffer {
  return longstr(Buffer.concat(Object.entries(fields).map(([name, value]) => tableEntry(name, value))));
}

export function tableEntry(name: string, value: NewValue): Buffer {
  return Buffer.concat([shortstr(name), field(value)]);
}

function field(value: NewValue): Buffer {
  const typed = (type: string, ...bytes: Buffer[]): Buffer => Buffer.concat([Buffer.from(type), ...bytes]);
  if (value === null) return typed('V');
  if (typeof value === 'boolean') return typed('t', bits(value));
  if (typeof value === 'number' && !Number.isInteger(value))
    return typed('d', Buffer.from(Float64Array.of(value).buffer).swap64());
  if (typeof value === 'number' || typeof value === 'bigint') return typed('l', longlong(value));
  if (typeof value === 'string' || value instanceof Uint8Array) return typed('S', longstr(value));
  if (value instanceof Date) return typed('T', longlong(Math.floor(value.getTime() / 1000)));
  return Array.isArray(value)
    ? typed('A', longstr(Buffer.concat(value.map(field))))
    : typed('F', table(value));
}
