/** Where a registry's serializers say which schema they wrote with. */
import type { Header } from '@/lib/model/message';
import { asBuffer } from '../bytes';

export type Part = 'key' | 'value';

/** A number, which counts from 1, or a GUID. */
export type SchemaId = number | string;

export interface SchemaMark {
  id: SchemaId;
  /** What follows the id. */
  rest: Buffer;
}

const NUMBER_END = 5;
const GUID_END = 17;

export const subjectOf = (topic: string, part: Part): string => `${topic}-${part}`;

export const schemaHeaderName = (part: Part): string => `__${part}_schema_id`;

/** A zero and the number, before the key or the value. */
export function readPrefix(bytes: Buffer): SchemaMark | undefined {
  const id = bytes.length >= NUMBER_END && bytes[0] === 0 && bytes.readUInt32BE(1);
  return id ? { id, rest: bytes.subarray(NUMBER_END) } : undefined;
}

export function writePrefix(id: number): Buffer {
  const prefix = Buffer.alloc(NUMBER_END);
  prefix.writeUInt32BE(id, 1);
  return prefix;
}

/** A header holds what a prefix would, or a one and a GUID. The key or value then has no prefix. */
export function readSchemaHeader(headers: Header[], part: Part): SchemaMark | undefined {
  const wanted = schemaHeaderName(part);
  const value = headers.findLast(({ name }) => name === wanted)?.value;
  if (!value) return undefined;
  const bytes = asBuffer(value);
  if (bytes[0] !== 1 || bytes.length < GUID_END) return readPrefix(bytes);
  const id = bytes.toString('hex', 1, GUID_END).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  return { id, rest: bytes.subarray(GUID_END) };
}
