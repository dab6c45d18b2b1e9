/** Writes a message from the JSON that Sluice shows, or from Protobuf's standard JSON. It coerces nothing. */
import protobuf from 'protobufjs';
import { misfit, unknownField } from '../codec';
import {
  floatFromJson,
  integerFromJson,
  type OrderedJson,
  type OrderedObject,
} from '@/lib/wire/schemas/json';
import { entrySlots, isPackable, nameOf, scalarOf, type Slot, typeAt, WIRE, wireTypeOf } from './fields';
import { spellOut } from './well-known';

type ScalarValue = string | number | boolean | Buffer;

const NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;
const camelCase = (name: string): string =>
  name.replace(/_+(.)/g, (_, letter: string) => letter.toUpperCase());
const tagOf = (id: number, wireType: number): number => ((id << 3) | wireType) >>> 0;

export function writeProtobuf(type: protobuf.Type, json: OrderedJson, path: string): Uint8Array {
  const spelt = spellOut(nameOf(type), json);
  if (!(spelt instanceof Map)) throw misfit(path, nameOf(type), json);
  const given = nameOf(type) === 'google.protobuf.Any' ? pack(type, spelt, path) : spelt;
  const values = new Map<protobuf.Field, OrderedJson>();
  for (const [name, value] of given) {
    const field = fieldNamed(type, name);
    if (!field) throw unknownField(`${path}.${name}`);
    if (value === null && !takesNull(field)) continue;
    const rival = (field.partOf?.fieldsArray ?? [field]).find((other) => values.has(other));
    if (rival) throw new Error(`${path}.${name} cannot be set beside ${rival.name}`);
    values.set(field, value);
  }
  const missing = type.fieldsArray.find((field) => field.required && !values.has(field));
  if (missing) throw new Error(`${path}.${missing.name} is required`);

  const writer = protobuf.Writer.create();
  for (const [field, value] of [...values].sort(([a], [b]) => a.id - b.id))
    writeField(writer, field, value, `${path}.${field.name}`);
  return writer.finish();
}

function fieldNamed(type: protobuf.Type, name: string): protobuf.Field | undefined {
  if (Object.hasOwn(type.fields, name)) return type.fields[name];
  return type.fieldsArray.find(
    (field) => field.options?.json_name === name || camelCase(field.name) === camelCase(name),
  );
}

function takesNull({ resolvedType, repeated, map }: protobuf.Field): boolean {
  return !repeated && !map && /^\.google\.protobuf\.(Null)?Value$/.test(resolvedType?.fullName ?? '');
}

/** Turns `{"@type": …, …}` into the two fields of an `Any`. */
function pack(any: protobuf.Type, json: OrderedObject, path: string): OrderedObject {
  const url = json.get('@type');
  if (typeof url !== 'string') return json;
  const type = typeAt(url, any);
  if (!type) throw new Error(`${path} names the type ${url}, which the schema does not define or import`);
  const fields = new Map([...json].filter(([name]) => name !== '@type'));
  const isShort = nameOf(type).startsWith('google.protobuf.') && fields.size === 1 && fields.has('value');
  const bytes = writeProtobuf(type, isShort ? fields.get('value')! : fields, path);
  return new Map([
    ['type_url', url],
    ['value', Buffer.from(bytes).toString('base64')],
  ]);
}

function writeField(writer: protobuf.Writer, field: protobuf.Field, json: OrderedJson, path: string): void {
  if (field.map) {
    if (!(json instanceof Map)) throw misfit(path, 'a map', json);
    const [keySlot, valueSlot] = entrySlots(field);
    for (const [key, value] of json) {
      writer.uint32(tagOf(field.id, WIRE.sized)).fork();
      const isFlag = keySlot.type === 'bool' && /^(true|false)$/.test(key);
      writeTagged(writer, 1, keySlot, isFlag ? key === 'true' : key, `A key of ${path}`);
      writeTagged(writer, 2, valueSlot, value, `${path}.${key}`);
      writer.ldelim();
    }
  } else if (field.repeated) {
    if (!Array.isArray(json)) throw misfit(path, 'a list', json);
    if (json.length > 0 && field.packed && isPackable(field)) {
      writer.uint32(tagOf(field.id, WIRE.sized)).fork();
      json.forEach((item, index) => writeScalar(writer, field, item, `${path}.${index}`));
      writer.ldelim();
    } else json.forEach((item, index) => writeTagged(writer, field.id, field, item, `${path}.${index}`));
  } else if (field.hasPresence || !scalarOf(field) || !isZero(field, json, path)) {
    writeTagged(writer, field.id, field, json, path);
  }
}

/** The zero of every type is written as zero bytes, and nothing else is. */
function isZero(slot: Slot, json: OrderedJson, path: string): boolean {
  const writer = protobuf.Writer.create();
  writeScalar(writer, slot, json, path);
  return writer.finish().every((byte) => byte === 0);
}

function writeTagged(writer: protobuf.Writer, id: number, slot: Slot, json: OrderedJson, path: string): void {
  writer.uint32(tagOf(id, wireTypeOf(slot)));
  if (scalarOf(slot)) return writeScalar(writer, slot, json, path);
  const bytes = writeProtobuf(slot.resolvedType as protobuf.Type, json, path);
  if (slot.delimited) writer.raw(bytes).uint32(tagOf(id, WIRE.groupEnd));
  else writer.bytes(bytes);
}

function writeScalar(writer: protobuf.Writer, slot: Slot, json: OrderedJson, path: string): void {
  const value = scalarFromJson(slot, json);
  if (value === undefined)
    throw misfit(path, slot.resolvedType ? nameOf(slot.resolvedType) : slot.type, json);
  writer[scalarOf(slot)!](value as never);
}

function scalarFromJson({ type, resolvedType }: Slot, json: OrderedJson): ScalarValue | undefined {
  if (resolvedType instanceof protobuf.Enum) {
    if (json === null && resolvedType.name === 'NullValue') return 0;
    if (typeof json !== 'string') return scalarFromJson({ type: 'int32', resolvedType: null }, json);
    return Object.hasOwn(resolvedType.values, json) ? resolvedType.values[json] : undefined;
  }
  if (type === 'bool') return typeof json === 'boolean' ? json : undefined;
  if (type === 'string') return typeof json === 'string' && !/\p{Surrogate}/u.test(json) ? json : undefined;
  if (type === 'bytes')
    return typeof json === 'string' && /^[\w+/-]*={0,2}$/.test(json) && json.length % 4 !== 1
      ? Buffer.from(json, 'base64')
      : undefined;

  // Standard JSON may put any number in quotes.
  const isQuoted = typeof json === 'string' && NUMBER.test(json);
  if (type === 'float' || type === 'double') {
    const float = floatFromJson(isQuoted ? Number(json) : json);
    const overflows = type === 'float' && Number.isFinite(float) && !Number.isFinite(Math.fround(float!));
    return overflows ? undefined : float;
  }
  const number = !isQuoted ? json : /[.e]/i.test(json) ? Number(json) : BigInt(json);
  const bits = type.endsWith('64') ? 64 : 32;
  const integer = integerFromJson(number, bits, !/^(uint|fixed)/.test(type));
  if (integer === undefined) return undefined;
  return bits === 64 ? String(integer) : Number(integer);
}
