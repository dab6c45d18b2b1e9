import { isInteger, parse } from 'lossless-json';

/** JSON whose objects keep their order, which a plain object does not do for names such as "2". */
export type OrderedJson = null | boolean | number | bigint | string | OrderedJson[] | OrderedObject;
export type OrderedObject = Map<string, OrderedJson>;

const STRING_OR_NAME = /"([^"\\]*(?:\\.[^"\\]*)*)"(\s*:)?/gs;
const LONG_NUMBER = /\d{16}/;
/** A name that a plain object would move or mistake, or an escape that could spell one. */
const AWKWARD_NAME = /"(\d+|__proto__)"\s*:|\\u00/;

/** Integers that a double would round become bigints. */
export function parseExactJson(text: string): unknown {
  // The native parser is several times faster, and exact below 16 digits.
  if (!LONG_NUMBER.test(text)) return JSON.parse(text);
  return parse(text, null, {
    parseNumber: (digits) => (isInteger(digits) && digits !== '-0' ? narrow(BigInt(digits)) : Number(digits)),
    onDuplicateKey: ({ newValue }) => newValue,
  });
}

export function parseOrderedJson(text: string): OrderedJson {
  // First as it was typed, so that an error gives the right position.
  const plain: unknown = JSON.parse(text);
  if (!LONG_NUMBER.test(text) && !AWKWARD_NAME.test(text)) return inOrder(plain, 0);
  // A prefix keeps every name from looking like an array index, or like `__proto__`.
  const prefixed = text.replace(STRING_OR_NAME, (token, name: string, colon?: string) =>
    colon ? `"$${name}":` : token,
  );
  return inOrder(parseExactJson(prefixed), 1);
}

function inOrder(data: unknown, prefixLength: number): OrderedJson {
  if (typeof data !== 'object' || data === null) return data as OrderedJson;
  if (Array.isArray(data)) return data.map((item) => inOrder(item, prefixLength));
  const fields: OrderedObject = new Map();
  for (const name of Object.keys(data))
    fields.set(name.slice(prefixLength), inOrder(data[name as keyof typeof data], prefixLength));
  return fields;
}

export function narrow(integer: bigint): number | bigint {
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
}

/** Takes plain and ordered JSON alike, and keeps bigints and the sign of zero. */
export function toJsonText(data: unknown): string {
  if (typeof data === 'bigint') return String(data);
  if (Object.is(data, -0)) return '-0.0';
  if (typeof data !== 'object' || data === null) return JSON.stringify(data) ?? 'null';
  if (Array.isArray(data)) return `[${data.map(toJsonText).join()}]`;
  let fields = '';
  for (const [name, value] of data instanceof Map ? (data as OrderedObject) : Object.entries(data))
    fields += `${fields && ','}${JSON.stringify(name)}:${toJsonText(value)}`;
  return `{${fields}}`;
}

/** Several times faster than `Object.fromEntries`, which only `__proto__` needs. */
export function toPlainObject(entries: [string, unknown][]): Record<string, unknown> {
  const object: Record<string, unknown> = {};
  for (const [name, value] of entries) {
    if (name === '__proto__') return Object.fromEntries(entries);
    object[name] = value;
  }
  return object;
}

/** JSON has no number for NaN and the infinities, so Avro and Protobuf spell them as strings. */
export function floatToJson(value: number): number | string {
  return Number.isFinite(value) ? value : String(value);
}

export function floatFromJson(json: OrderedJson): number | undefined {
  const isFloat =
    typeof json === 'string' ? /^(NaN|-?Infinity)$/.test(json) : ['number', 'bigint'].includes(typeof json);
  return isFloat ? Number(json) : undefined;
}

/** The value as an integer of that many bits, if it is one. */
export function integerFromJson(json: OrderedJson, bits: number, signed = true): bigint | undefined {
  if (typeof json !== 'bigint' && !Number.isInteger(json)) return undefined;
  const integer = BigInt(json as number | bigint);
  return (signed ? BigInt.asIntN(bits, integer) : BigInt.asUintN(bits, integer)) === integer
    ? integer
    : undefined;
}
