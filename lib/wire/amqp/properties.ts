/**
 * A message's properties, kept as the bytes that arrived. Client libraries turn them into JavaScript
 * values, which rounds 64-bit headers and forgets their types, so a message sent on would not be the same.
 */
import {
  FieldReader,
  type FieldValue,
  longlong,
  longstr,
  type NewTable,
  octet,
  short,
  shortstr,
  type Table,
  tableEntry,
} from './fields';

/** In the order of their flags, from the highest bit down. */
const propertyTypes = {
  content_type: 'shortBytes',
  content_encoding: 'shortBytes',
  headers: 'longstr',
  delivery_mode: 'octet',
  priority: 'octet',
  correlation_id: 'shortBytes',
  reply_to: 'shortBytes',
  expiration: 'shortBytes',
  message_id: 'shortBytes',
  timestamp: 'longlong',
  type: 'shortBytes',
  user_id: 'shortBytes',
  app_id: 'shortBytes',
  cluster_id: 'shortBytes',
} as const;

type AnyProperty = keyof typeof propertyTypes;
export type PropertyName = Exclude<AnyProperty, 'headers'>;
const allNames = Object.keys(propertyTypes) as AnyProperty[];
export const propertyNames = allNames.filter((name) => name !== 'headers');

const flagOf = (name: AnyProperty): number => 0x8000 >> allNames.indexOf(name);

export class Properties {
  /** Each as it is on the wire. */
  private readonly encoded = new Map<AnyProperty, Buffer>();

  constructor(bytes: Buffer = short(0)) {
    const reader = new FieldReader(bytes);
    const flags = reader.short();
    for (const name of allNames.filter((each) => flags & flagOf(each))) {
      const start = reader.at;
      reader[propertyTypes[name]]();
      this.encoded.set(name, bytes.subarray(start, reader.at));
    }
  }

  get bytes(): Buffer {
    const present = allNames.filter((name) => this.encoded.has(name));
    const flags = present.reduce((all, name) => all | flagOf(name), 0);
    return Buffer.concat([short(flags), ...present.map((name) => this.encoded.get(name)!)]);
  }

  get headers(): Table {
    const encoded = this.encoded.get('headers');
    return encoded ? new FieldReader(encoded).table() : new Map<string, FieldValue>();
  }

  get(name: PropertyName): Buffer | number | bigint | undefined {
    const encoded = this.encoded.get(name);
    return encoded && new FieldReader(encoded)[propertyTypes[name]]();
  }

  /** The server closes a channel over an expiration that is not a number of milliseconds, up to ten years. */
  fits(name: PropertyName, value: Uint8Array | null): boolean {
    if (value === null) return true;
    const most =
      name === 'expiration'
        ? 315_360_000_000
        : { octet: 255, longlong: 2 ** 63, shortBytes: null }[propertyTypes[name]];
    const text = Buffer.from(value).toString();
    return most === null ? value.length <= 255 : /^\d{1,19}$/.test(text) && Number(text) <= most;
  }

  /** Numbers are given as their digits. The value must fit. */
  set(name: PropertyName, value: Uint8Array | null): this {
    const type = propertyTypes[name];
    const digits = (): bigint => BigInt(Buffer.from(value!).toString());
    if (value === null) this.encoded.delete(name);
    else if (type === 'shortBytes') this.encoded.set(name, shortstr(value));
    else this.encoded.set(name, type === 'octet' ? octet(Number(digits())) : longlong(digits()));
    return this;
  }

  /** The other headers keep their bytes and their order. */
  changeHeaders({
    drop = [],
    rename = {},
    set = {},
  }: {
    drop?: string[];
    rename?: Record<string, string>;
    set?: NewTable;
  }): this {
    const encoded = this.encoded.get('headers');
    const entries: Buffer[] = [];
    for (const reader = new FieldReader(encoded?.subarray(4) ?? Buffer.alloc(0)); !reader.done;) {
      const nameBytes = reader.shortBytes();
      const [name, start] = [nameBytes.toString(), reader.at];
      reader.value();
      if (drop.includes(name) || Object.hasOwn(set, name)) continue;
      entries.push(
        shortstr(Object.hasOwn(rename, name) ? rename[name]! : nameBytes),
        reader.bytes.subarray(start, reader.at),
      );
    }
    entries.push(...Object.entries(set).map(([name, value]) => tableEntry(name, value)));
    if (encoded ?? entries.length > 0) this.encoded.set('headers', longstr(Buffer.concat(entries)));
    return this;
  }
}
