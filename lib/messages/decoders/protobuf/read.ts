/**
 * Reads a message field by field. The library's generated decoders would forget the order of a map and
 * which fields were set, and so could not give JSON that encodes to the same bytes.
 */
import protobuf from 'protobufjs';
import { floatToJson, narrow, type OrderedJson, toPlainObject } from '@/lib/wire/schemas/json';
import { entrySlots, isPackable, nameOf, scalarOf, type Slot, typeAt, WIRE, wireTypeOf } from './fields';

const MAX_DEPTH = 100;

/** For filters it gives plain data, with every default. With `exact` it gives ordered JSON, without unset fields. */
export class ProtobufReader {
  /** Nearly any bytes pass for any type, with the fields that do not fit left out. This tells of those. */
  skippedFields = false;
  private depth = 0;

  constructor(private readonly exact: boolean) {}

  read(type: protobuf.Type, bytes: Uint8Array): unknown {
    return this.toObject(this.readFields(type, protobuf.Reader.create(bytes)));
  }

  private readFields(type: protobuf.Type, reader: protobuf.Reader): [string, unknown][] {
    if (++this.depth > MAX_DEPTH) throw new Error('it is nested too deeply');
    const found = new Map<protobuf.Field, unknown>();
    while (reader.pos < reader.len) {
      const tag = reader.uint32();
      const wireType = tag & 7;
      if (wireType === WIRE.groupEnd) break;
      if (tag >>> 3 === 0) throw new Error('it holds a field with the number 0');
      const field = type.fieldsById[tag >>> 3];
      if (field && this.readField(field, wireType, reader, found)) continue;
      this.skippedFields = true;
      reader.skipType(wireType);
    }
    const entries: [string, unknown][] = [];
    for (const field of type.fieldsArray) {
      const value = found.get(field) ?? this.whenUnset(field);
      if (value === undefined) continue;
      entries.push([field.name, field.map ? this.toObject(value as [string, unknown][]) : value]);
    }
    const unpacked = nameOf(type) === 'google.protobuf.Any' ? this.unpack(type, entries) : undefined;
    this.depth--;
    return unpacked ?? entries;
  }

  /** False if the bytes are not of the field's type. */
  private readField(
    field: protobuf.Field,
    wireType: number,
    reader: protobuf.Reader,
    found: Map<protobuf.Field, unknown>,
  ): boolean {
    const isPacked = field.repeated && wireType === WIRE.sized && isPackable(field);
    if (!isPacked && wireType !== (field.map ? WIRE.sized : wireTypeOf(field))) return false;
    if (!field.repeated && !field.map) {
      for (const rival of field.partOf?.fieldsArray ?? []) found.delete(rival);
      found.set(field, this.readValue(field, reader));
      return true;
    }
    const items = (found.get(field) ?? found.set(field, []).get(field)) as unknown[];
    if (field.map) items.push(this.readEntry(field, protobuf.Reader.create(reader.bytes())));
    else if (!isPacked) items.push(this.readValue(field, reader));
    else
      for (const packed = protobuf.Reader.create(reader.bytes()); packed.pos < packed.len;)
        items.push(this.readValue(field, packed));
    return true;
  }

  private readEntry(field: protobuf.Field, reader: protobuf.Reader): [string, unknown] {
    const slots = entrySlots(field);
    const parts: unknown[] = [];
    while (reader.pos < reader.len) {
      const tag = reader.uint32();
      const slot = slots[(tag >>> 3) - 1];
      if (!slot || wireTypeOf(slot) !== (tag & 7)) throw new Error(`${field.name} is not a map`);
      parts[slots.indexOf(slot)] = this.readValue(slot, reader);
    }
    return [String(parts[0] ?? this.zeroOf(slots[0])), parts[1] ?? this.zeroOf(slots[1])];
  }

  private readValue(slot: Slot, reader: protobuf.Reader): unknown {
    const scalar = scalarOf(slot);
    if (scalar) return scalarToJson(slot, reader[scalar]());
    const type = slot.resolvedType as protobuf.Type;
    return slot.delimited ? this.toObject(this.readFields(type, reader)) : this.read(type, reader.bytes());
  }

  /** Zero bytes read as the zero of every type. */
  private zeroOf(slot: Slot): unknown {
    return this.readValue(slot, protobuf.Reader.create(Buffer.alloc(8)));
  }

  private whenUnset(field: protobuf.Field): unknown {
    if (field.repeated || field.map) return [];
    if (field.partOf) return undefined;
    // For a `Value`, null would be a value.
    if (!scalarOf(field))
      return this.exact && nameOf(field.resolvedType!) === 'google.protobuf.Value' ? undefined : null;
    return this.exact && field.hasPresence ? undefined : scalarToJson(field, field.typeDefault);
  }

  /** An `Any` of a known type shows that type's fields, unless its bytes do not fit them. */
  private unpack(any: protobuf.Type, entries: [string, unknown][]): [string, unknown][] | undefined {
    const [url, base64] = entries.map(([, value]) => value as string) as [string, string];
    const type = typeAt(url, any);
    if (!type) return undefined;
    const inner = new ProtobufReader(this.exact);
    inner.depth = this.depth;
    try {
      const fields = inner.readFields(type, protobuf.Reader.create(Buffer.from(base64, 'base64')));
      if (inner.skippedFields) return undefined;
      // An `Any` in an `Any` has an `@type` of its own.
      return [
        ['@type', url],
        ...(type === any ? [['value', this.toObject(fields)] as [string, unknown]] : fields),
      ];
    } catch {
      return undefined;
    }
  }

  private toObject(entries: [string, unknown][]): unknown {
    return this.exact ? new Map(entries) : toPlainObject(entries);
  }
}

function scalarToJson({ type, resolvedType }: Slot, value: unknown): OrderedJson {
  if (resolvedType) return (resolvedType as protobuf.Enum).valuesById[value as number] ?? (value as number);
  if (type === 'bytes') return Buffer.from(value as Uint8Array).toString('base64');
  if (typeof value === 'number') return floatToJson(value);
  // What remains an object is the library's 64-bit integer.
  return typeof value === 'object'
    ? narrow(BigInt((value as { toString(): string }).toString()))
    : (value as string | boolean);
}
