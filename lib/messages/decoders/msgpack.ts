import { Decoder, encode } from '@msgpack/msgpack';
import { type Codec, misfit } from './codec';
import { floatToJson, narrow, parseExactJson } from '@/lib/wire/schemas/json';

/** The library makes room for every array's claimed length at once, so nested claims would fill the heap. */
function decode(bytes: Buffer): unknown {
  const decoder = new Decoder({ useBigInt64: true });
  const internals = decoder as unknown as { pushArrayState(length: number): void };
  const openArray = internals.pushArrayState.bind(decoder);
  let claimed = 0;
  internals.pushArrayState = (length) => {
    if ((claimed += length) > bytes.length) throw new Error('it claims more items than it holds');
    openArray(length);
  };
  return decoder.decode(bytes);
}

export const msgpack: Codec = {
  id: 'msgpack',
  format: 'msgpack',
  schema: null,
  decode: (bytes) => ({ data: toJsonData(decode(bytes)) }),
  encode: (text, root) => encode(widen(parseExactJson(text), root), { useBigInt64: true }),
};

/** Whether the first byte opens a map or an array, as nearly every real document does. */
export function looksLikeMsgpack([first = 0]: Uint8Array): boolean {
  return (first >= 0x80 && first <= 0x9f) || (first >= 0xdc && first <= 0xdf);
}

/** With `useBigInt64`, the library would write a number beyond 32 bits as a float. */
function widen(data: unknown, path: string): unknown {
  if (typeof data === 'bigint' && (data >= 2n ** 64n || data < -(2n ** 63n)))
    throw misfit(path, 'an integer of 64 bits', data);
  if (typeof data === 'number')
    return Number.isSafeInteger(data) && (data >= 2 ** 32 || data < -(2 ** 31)) ? BigInt(data) : data;
  if (typeof data !== 'object' || data === null) return data;
  return Array.isArray(data)
    ? data.map((item, index) => widen(item, `${path}.${index}`))
    : Object.fromEntries(Object.entries(data).map(([key, value]) => [key, widen(value, `${path}.${key}`)]));
}

/** Leaves only what JSON can hold, and bigints. */
function toJsonData(data: unknown): unknown {
  if (typeof data === 'bigint') return narrow(data);
  if (typeof data === 'number') return floatToJson(data);
  if (typeof data !== 'object' || data === null) return data;
  if (data instanceof Uint8Array) return Buffer.from(data).toString('base64');
  if (data instanceof Date) return data.toJSON();
  if (Array.isArray(data)) return data.map(toJsonData);
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, toJsonData(value)]));
}
