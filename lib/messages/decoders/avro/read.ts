import { floatToJson, narrow, type OrderedJson, toPlainObject } from '@/lib/wire/schemas/json';
import { readDecimal } from './decimal';
import type { AvroType } from '@/lib/wire/schemas/avro';
import { chooseBranch } from './write';

/** Nulls and empty records take no bytes, so the bytes alone do not bound how many there are. */
const MAX_EMPTY_ITEMS = 1000;

const isObject = ({ kind }: AvroType): boolean => kind === 'record' || kind === 'map';

/**
 * Reads one value. For filters it gives plain data. With `exact` it gives ordered JSON, and names the
 * branch of a union wherever the bare value would be written to another.
 */
export class AvroReader {
  private position = 0;
  private claimedItems = 0;

  constructor(
    private readonly bytes: Buffer,
    private readonly exact: boolean,
  ) {}

  readAll(type: AvroType): unknown {
    const value = this.read(type);
    if (this.position < this.bytes.length) throw new Error('bytes follow its end');
    return value;
  }

  private read(type: AvroType): unknown {
    const { bytes } = this;
    switch (type.kind) {
      case 'null':
        return null;
      case 'boolean':
        return bytes[this.advance(1)] !== 0;
      case 'int':
      case 'long':
        return this.readLong();
      case 'float':
        return floatToJson(bytes.readFloatLE(this.advance(4)));
      case 'double':
        return floatToJson(bytes.readDoubleLE(this.advance(8)));
      case 'string':
        return this.readString();
      case 'bytes': {
        const held = bytes.subarray(this.advance(type.size ?? Number(this.readLong())), this.position);
        return type.decimal
          ? readDecimal(held, type.decimal, this.exact && type.size === undefined)
          : held.toString('latin1');
      }
      case 'enum':
        return this.pick(type.symbols, type.name);
      case 'array':
        return this.readBlocks(() => this.read(type.items));
      case 'map':
        return this.toObject(this.readBlocks(() => [this.readString(), this.read(type.items)]));
      case 'record':
        return this.toObject(type.fields.map((field) => [field.name, this.read(field.type)]));
      case 'union':
        return this.readUnion(type.branches);
    }
  }

  private readUnion(branches: AvroType[]): unknown {
    const branch = this.pick(branches, 'a union');
    const value = this.read(branch);
    if (branch.kind === 'null') return null;
    const chosen = this.exact ? chooseBranch(branches, value as OrderedJson) : undefined;
    const needsName =
      (isObject(branch) && branches.filter(isObject).length > 1) ||
      (chosen && (branches[chosen.index] !== branch || chosen.value !== value));
    return needsName ? this.toObject([[branch.name, value]]) : value;
  }

  private toObject(entries: [string, unknown][]): unknown {
    return this.exact ? new Map(entries) : toPlainObject(entries);
  }

  private pick<Choice>(choices: Choice[], name: string): Choice {
    const index = Number(this.readLong());
    if (choices[index] === undefined) throw new Error(`${name} has no choice ${index}`);
    return choices[index];
  }

  /** A count is not believed, or a dozen wrong bytes would fill the heap. */
  private readBlocks<Item>(readItem: () => Item): Item[] {
    const items: Item[] = [];
    for (let count; (count = Number(this.readLong()));) {
      // A negative count is followed by the block's size.
      if (count < 0) this.readLong();
      this.claimedItems += Math.abs(count);
      if (this.claimedItems > this.bytes.length + MAX_EMPTY_ITEMS)
        throw new Error('it claims more items than it holds');
      for (let left = Math.abs(count); left > 0; left--) items.push(readItem());
    }
    return items;
  }

  private readString(): string {
    return this.bytes.toString('utf8', this.advance(Number(this.readLong())), this.position);
  }

  /** Seven bytes fit a double. Only longer integers pay for a bigint. */
  private readLong(): number | bigint {
    let value = 0;
    for (let scale = 1; scale < 2 ** 49; scale *= 128) {
      const byte = this.bytes[this.advance(1)]!;
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
    }
    let wide = BigInt(value);
    for (let shift = 49n; shift < 70n; shift += 7n) {
      const byte = this.bytes[this.advance(1)]!;
      wide |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80) return narrow((wide >> 1n) ^ -(wide & 1n));
    }
    throw new Error('an integer does not end');
  }

  /** Steps over that many bytes, and gives where they start. */
  private advance(length: number): number {
    const start = this.position;
    if (length < 0 || (this.position += length) > this.bytes.length) throw new Error('it ends too soon');
    return start;
  }
}
