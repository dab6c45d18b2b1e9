/** A decimal is a string such as `-12.50`, since no double holds every decimal. */
import type { OrderedJson } from '@/lib/wire/schemas/json';
import type { Decimal } from '@/lib/wire/schemas/avro';

/** A JSON number of more digits than this was rounded when it was parsed. */
const EXACT_DIGITS = 15;

const fewestBytes = (unscaled: bigint): number =>
  Math.floor((unscaled < 0 ? ~unscaled : unscaled).toString(2).length / 8) + 1;

/** Some writers, such as fastavro, spend more bytes than needed. `showsPadding` gives a leading zero for each. */
export function readDecimal(bytes: Buffer, { scale }: Decimal, showsPadding: boolean): string {
  const unscaled = BigInt.asIntN(8 * bytes.length, BigInt(`0x0${bytes.toString('hex')}`));
  const padding = '0'.repeat(showsPadding ? Math.max(0, bytes.length - fewestBytes(unscaled)) : 0);
  const digits = padding + String(unscaled < 0 ? -unscaled : unscaled).padStart(scale + 1, '0');
  const point = digits.length - scale;
  return `${unscaled < 0 ? '-' : ''}${digits.slice(0, point)}${scale > 0 ? '.' : ''}${digits.slice(point)}`;
}

/** Undefined if the value does not fit. `size` is that of a `fixed` type. */
export function decimalBytes(json: OrderedJson, decimal: Decimal, size?: number): Buffer | undefined {
  if (typeof json === 'object') return undefined;
  if (typeof json === 'number' && Number(json.toPrecision(EXACT_DIGITS)) !== json) return undefined;
  const [, whole, fraction = ''] = /^(-?\d+)(?:\.(\d+))?$/.exec(String(json)) ?? [];
  if (!whole || /[^0]/.test(fraction.slice(decimal.scale))) return undefined;
  const unscaled = BigInt(whole + fraction.slice(0, decimal.scale).padEnd(decimal.scale, '0'));
  const needed = fewestBytes(unscaled);
  const length = size ?? needed + /^-?(0*)\d/.exec(whole)![1]!.length;
  if (String(unscaled).replace('-', '').length > decimal.precision || needed > length) return undefined;
  const hex = BigInt.asUintN(8 * length, unscaled).toString(16);
  return Buffer.from(hex.padStart(2 * length, '0'), 'hex');
}
