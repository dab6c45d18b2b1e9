/** The vocabulary in which Kafka's messages are described. One description reads and writes every version. */
import { MalformedMessage, type Reader } from './reader';
import { Writer } from './writer';

interface Encoding<Value, Input> {
  read(reader: Reader): Value;
  write(writer: Writer, value: Input): void;
}

/** Reading gives a `Value`. Writing takes an `Input`, in which a structure's fields are optional. */
export class Field<Value, Input = Value> {
  constructor(
    readonly encoding: Encoding<Value, Input>,
    /** What is read in a version without the field, and what is written when it is left out. */
    readonly fallback: Value & Input,
    readonly firstVersion = 0,
    readonly lastVersion = Infinity,
  ) {}

  since(version: number): Field<Value, Input> {
    return new Field(this.encoding, this.fallback, version, this.lastVersion);
  }

  until(version: number): Field<Value, Input> {
    return new Field(this.encoding, this.fallback, this.firstVersion, version);
  }

  or(fallback: Value & Input): Field<Value, Input> {
    return new Field(this.encoding, fallback, this.firstVersion, this.lastVersion);
  }

  existsIn(version: number): boolean {
    return version >= this.firstVersion && version <= this.lastVersion;
  }
}

export interface AnyField {
  encoding: Encoding<unknown, never>;
  fallback: unknown;
  tag?: number;
  existsIn(version: number): boolean;
}
export type Shape = Record<string, AnyField>;
export type ValueOf<S extends Shape> = { [Name in keyof S]: ReturnType<S[Name]['encoding']['read']> };
export type InputOf<S extends Shape> = { [Name in keyof S]?: Parameters<S[Name]['encoding']['write']>[1] };

function field<Value, Input = Value>(
  fallback: Value & Input,
  read: (reader: Reader) => Value,
  write: (writer: Writer, value: Input) => void,
): Field<Value, Input> {
  return new Field({ read, write }, fallback);
}

function required<Value, Input>(
  { encoding }: Field<Value | null, Input | null>,
  fallback: Value & Input,
): Field<Value, Input> {
  return field<Value, Input>(
    fallback,
    (reader) => {
      const value = encoding.read(reader);
      if (value === null) throw new MalformedMessage('A required field is null.');
      return value;
    },
    (writer, value) => encoding.write(writer, value),
  );
}

export const int8 = field<number>(
  0,
  (reader) => reader.int8(),
  (writer, value) => writer.int8(value),
);
export const int16 = field<number>(
  0,
  (reader) => reader.int16(),
  (writer, value) => writer.int16(value),
);
export const int32 = field<number>(
  0,
  (reader) => reader.int32(),
  (writer, value) => writer.int32(value),
);
export const int64 = field<number>(
  0,
  (reader) => reader.int64(),
  (writer, value) => writer.int64(value),
);
export const float64 = field<number>(
  0,
  (reader) => reader.raw(8).readDoubleBE(),
  (writer, value) => writer.raw(Buffer.from(Float64Array.of(value).buffer).swap64()),
);
export const boolean = field<boolean>(
  false,
  (reader) => reader.int8() !== 0,
  (writer, value) => writer.int8(value ? 1 : 0),
);

export const nullableString = field<string | null>(
  null,
  (reader) => reader.string(),
  (writer, value) => writer.string(value),
);
export const string = required<string, string>(nullableString, '');

/** Written from one buffer or from several, which are sent as they are, one after another. */
type ByteParts = Buffer | readonly Buffer[];

export const nullableBytes = field<Buffer | null, ByteParts | null>(
  null,
  (reader) => reader.bytes(),
  (writer, value) => {
    if (value === null) return writer.length(-1);
    const parts = Buffer.isBuffer(value) ? [value] : value;
    writer.length(parts.reduce((total, part) => total + part.length, 0));
    for (const part of parts) writer.raw(part);
  },
);
export const bytes = required<Buffer, ByteParts>(nullableBytes, Buffer.alloc(0));

/** As 32 hex digits. */
export const uuid = field<string>(
  '0'.repeat(32),
  (reader) => reader.raw(16).toString('hex'),
  (writer, value) => writer.raw(Buffer.from(value, 'hex')),
);

export function nullableArray<Value, Input>({
  encoding,
}: Field<Value, Input>): Field<Value[] | null, readonly Input[] | null> {
  return field<Value[] | null, readonly Input[] | null>(
    null,
    (reader) => {
      const count = reader.count();
      if (count < 0) return null;
      // Of exactly that size: a growing array would keep room for 17 where there are 3 replicas.
      const values = new Array<Value>(count);
      for (let index = 0; index < count; index++) values[index] = encoding.read(reader);
      return values;
    },
    (writer, values) => {
      writer.length(values?.length ?? -1);
      for (const value of values ?? []) encoding.write(writer, value);
    },
  );
}

export function array<Value, Input>(element: Field<Value, Input>): Field<Value[], readonly Input[]> {
  return required<Value[], readonly Input[]>(nullableArray(element), []);
}

/** An optional field at the end of a flexible structure. It is written where given, and never read. */
export function tagged<Value, Input>(tag: number, member: Field<Value, Input>): Field<Value, Input> {
  return Object.assign(member.since(Infinity), { tag });
}

function encodeAlone({ encoding }: AnyField, value: unknown, version: number): Buffer {
  const writer = Object.assign(new Writer(), { version, flexible: true });
  encoding.write(writer, value as never);
  // Without the length that the writer puts first.
  return Buffer.concat(writer.finish()).subarray(4);
}

export function struct<S extends Shape>(shape: S): Field<ValueOf<S>, InputOf<S>> {
  const fields = Object.entries(shape);
  const fallback = Object.fromEntries(fields.map(([name, member]) => [name, member.fallback]));
  const optional = fields.filter(([, { tag }]) => tag !== undefined);
  const byVersion: (AnyField & { name: string })[][] = [];
  const fieldsIn = (version: number): (typeof byVersion)[number] =>
    (byVersion[version] ??= fields
      .filter(([, member]) => member.existsIn(version))
      .map(([name, member]) => ({ ...member, name })));
  return field<ValueOf<S>, InputOf<S>>(
    fallback as ValueOf<S> & InputOf<S>,
    (reader) => {
      const value = { ...fallback };
      for (const { name, encoding } of fieldsIn(reader.version)) value[name] = encoding.read(reader);
      reader.skipTaggedFields();
      return value as ValueOf<S>;
    },
    (writer, value) => {
      for (const member of fieldsIn(writer.version)) {
        member.encoding.write(writer, (value[member.name] ?? member.fallback) as never);
      }
      if (optional.length === 0) return writer.noTaggedFields();
      const given = optional.filter(([name]) => value[name] !== undefined);
      writer.taggedFields(
        given.map(([name, member]) => [member.tag!, encodeAlone(member, value[name], writer.version)]),
      );
    },
  );
}

export function nullableStruct<S extends Shape>(shape: S): Field<ValueOf<S> | null, InputOf<S> | null> {
  const { encoding } = struct(shape);
  return field<ValueOf<S> | null, InputOf<S> | null>(
    null,
    (reader) => (reader.int8() < 0 ? null : encoding.read(reader)),
    (writer, value) => {
      writer.int8(value ? 1 : -1);
      if (value) encoding.write(writer, value);
    },
  );
}

/** An array of structures. */
export function list<S extends Shape>(shape: S): Field<ValueOf<S>[], readonly InputOf<S>[]> {
  return array(struct(shape));
}

export function nullableList<S extends Shape>(
  shape: S,
): Field<ValueOf<S>[] | null, readonly InputOf<S>[] | null> {
  return nullableArray(struct(shape));
}
