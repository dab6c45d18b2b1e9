/** What reading and writing both need to know of a field. */
import protobuf from 'protobufjs';

export const WIRE = { varint: 0, sized: 2, groupStart: 3, groupEnd: 4 } as const;

/** The name of a method of the library's reader and writer. */
export type Scalar = keyof typeof protobuf.types.basic;

/** A field, or the key or the value of a map's entry. */
export interface Slot {
  type: string;
  resolvedType: protobuf.Type | protobuf.Enum | null;
  delimited?: boolean;
}

const names = new WeakMap<protobuf.ReflectionObject, string>();

/** The library joins a full name anew each time, and a scan asks for each message. */
export function nameOf(type: protobuf.ReflectionObject): string {
  return names.get(type) ?? names.set(type, type.fullName.slice(1)).get(type)!;
}

export function scalarOf({ type, resolvedType }: Slot): Scalar | undefined {
  if (!resolvedType) return type as Scalar;
  return resolvedType instanceof protobuf.Enum ? 'int32' : undefined;
}

export function wireTypeOf(slot: Slot): number {
  const scalar = scalarOf(slot);
  if (scalar) return protobuf.types.basic[scalar];
  return slot.delimited ? WIRE.groupStart : WIRE.sized;
}

export function isPackable(slot: Slot): boolean {
  return scalarOf(slot) !== undefined && wireTypeOf(slot) !== WIRE.sized;
}

export function entrySlots(field: protobuf.Field): [key: Slot, value: Slot] {
  const { keyType } = field as unknown as protobuf.MapField;
  return [
    { type: keyType, resolvedType: null },
    { type: field.type, resolvedType: field.resolvedType },
  ];
}

/** The type that an `Any` names, if the schema defines it. */
export function typeAt(url: string, beside: protobuf.Type): protobuf.Type | undefined {
  const found = beside.root.lookup(`.${url.slice(url.lastIndexOf('/') + 1)}`);
  return found instanceof protobuf.Type ? found : undefined;
}
