import protobuf from 'protobufjs';
import { misfit, unknownField } from '../codec';
import {
  floatFromJson,
  integerFromJson,
  type OrderedJson,
  type OrderedObject,
} from '@/lib/wire/schemas/json';
import { decimalBytes } from './decimal';
import { type AvroType, shortName } from '@/lib/wire/schemas/avro';

type BytesType = Extract<AvroType, { kind: 'bytes' }>;

/** Avro's own JSON spells bytes as Latin-1. */
export function bytesOf({ size, decimal }: BytesType, json: OrderedJson): Buffer | undefined {
  if (decimal) return decimalBytes(json, decimal, size);
  const isBytes =
    typeof json === 'string' && !/[^\0-\xff]/.test(json) && json.length === (size ?? json.length);
  return isBytes ? Buffer.from(json, 'latin1') : undefined;
}

/** Looks at the value itself, and not at what it holds. */
function fits(type: AvroType, json: OrderedJson): boolean {
  switch (type.kind) {
    case 'null':
      return json === null;
    case 'boolean':
      return typeof json === 'boolean';
    case 'string':
      return typeof json === 'string' && !/\p{Surrogate}/u.test(json);
    case 'int':
    case 'long':
      return integerFromJson(json, type.kind === 'int' ? 32 : 64) !== undefined;
    case 'float':
      // A float may round a fraction, but not change a whole number.
      return (
        floatFromJson(json) !== undefined &&
        (!Number.isInteger(Number(json)) || isClose(Math.fround(Number(json)), Number(json)))
      );
    case 'double':
      return floatFromJson(json) !== undefined;
    case 'bytes':
      return bytesOf(type, json) !== undefined;
    case 'enum':
      return type.symbols.includes(json as string);
    case 'array':
      return Array.isArray(json);
    case 'map':
    case 'record':
      return json instanceof Map;
    case 'union':
      return true;
  }
}

function isClose(rounded: number, given: number): boolean {
  return rounded === given || (Number.isFinite(rounded) && !Number.isSafeInteger(given));
}

function fitsExactly(type: AvroType, json: OrderedJson): boolean {
  if (!fits(type, json)) return false;
  if (type.kind === 'float') return typeof json === 'string' || Math.fround(Number(json)) === Number(json);
  if (type.kind !== 'record') return true;
  const given = json as OrderedObject;
  const present = type.fields.filter(({ name }) => given.has(name));
  return (
    present.length === given.size &&
    type.fields.every((field) => given.has(field.name) || field.default !== undefined)
  );
}

/** The branch that a value names, as in `{"int": 3}`, or else the first that it fits. */
export function chooseBranch(branches: AvroType[], json: OrderedJson): { index: number; value: OrderedJson } {
  if (json instanceof Map && json.size === 1) {
    const [label, value] = [...json][0]!;
    for (const spell of [(name: string) => name, shortName]) {
      const index = branches.findIndex((branch) => spell(branch.name) === label && fits(branch, value));
      if (index >= 0) return { index, value };
    }
  }
  const exact = branches.findIndex((branch) => fitsExactly(branch, json));
  return { index: exact >= 0 ? exact : branches.findIndex((branch) => fits(branch, json)), value: json };
}

function describe(type: AvroType): string {
  if (type.kind === 'union') return type.branches.map(describe).join(' or ');
  if (type.kind === 'enum') return `one of ${type.symbols.slice(0, 20).join(', ')}`;
  if (type.kind !== 'bytes') return type.name;
  if (type.decimal)
    return `a decimal of ${type.decimal.precision} digits, with ${type.decimal.scale} after the point`;
  return `${type.size ?? 'any'} bytes as Latin-1 text`;
}

/** Avro's integers and floats are Protobuf's `sint64`, `float` and `double`, so its writer serves. */
export function writeAvro(type: AvroType, json: OrderedJson, root: string): Uint8Array {
  const writer = protobuf.Writer.create();
  const writeLong = (value: number | bigint): void => void writer.sint64(String(value));
  const writeSized = (bytes: Buffer): void => void writer.sint32(bytes.length).raw(bytes);

  function write(type: AvroType, json: OrderedJson, path: string): void {
    if (!fits(type, json)) throw misfit(path, describe(type), json);
    switch (type.kind) {
      case 'null':
        return;
      case 'boolean':
        return void writer.bool(json as boolean);
      case 'int':
      case 'long':
        return writeLong(BigInt(json as number));
      case 'float':
      case 'double':
        return void writer[type.kind](Number(json));
      case 'string':
        return writeSized(Buffer.from(json as string));
      case 'bytes':
        return type.size === undefined
          ? writeSized(bytesOf(type, json)!)
          : void writer.raw(bytesOf(type, json)!);
      case 'enum':
        return writeLong(type.symbols.indexOf(json as string));
      case 'array':
      case 'map': {
        const entries = [...(json as OrderedObject | OrderedJson[]).entries()];
        if (entries.length > 0) writeLong(entries.length);
        for (const [key, item] of entries) {
          if (typeof key === 'string') writeSized(Buffer.from(key));
          write(type.items, item, `${path}.${key}`);
        }
        return writeLong(0);
      }
      case 'record': {
        const given = json as OrderedObject;
        const names = new Set(type.fields.map(({ name }) => name));
        for (const name of given.keys()) if (!names.has(name)) throw unknownField(`${path}.${name}`);
        for (const field of type.fields) {
          const value = given.has(field.name) ? given.get(field.name) : field.default;
          if (value === undefined) throw new Error(`${path}.${field.name} is missing, and has no default`);
          write(field.type, value, `${path}.${field.name}${given.has(field.name) ? '' : ' (by default)'}`);
        }
        return;
      }
      case 'union': {
        const { index, value } = chooseBranch(type.branches, json);
        if (index < 0) throw misfit(path, describe(type), json);
        writeLong(index);
        return write(type.branches[index]!, value, path);
      }
    }
  }

  write(type, json, root);
  return writer.finish();
}
