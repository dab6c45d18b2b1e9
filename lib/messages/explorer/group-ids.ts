/** A group goes by its value as a CEL literal, so that 1 and "1" differ and each group has a filter that selects it. */
import { MAX_EXPRESSION_LENGTH } from '@/lib/model/api/choices';
import type { AggregateGroup } from '@/lib/model/api/explorer';
import { celNumber, type FieldPath, formatFieldPath } from '@/lib/model/field-path';

/** Longer texts, such as stack traces, are grouped by their start. */
const MAX_LENGTH = 400;
const CUT = '…';
const MISSING = '';
const TYPES: [RegExp, AggregateGroup['type']][] = [
  [/^$/, 'missing'],
  [/^"/, 'text'],
  [/^b/, 'bytes'],
  [/^[[{]/, 'structure'],
  [/^null/, 'null'],
  [/^[tf]/, 'boolean'],
];

export function groupIdOf(data: unknown): string {
  if (data === undefined) return MISSING;
  if (typeof data === 'string' && data.length >= MAX_LENGTH)
    return JSON.stringify(data.slice(0, MAX_LENGTH).replace(/[\ud800-\udbff]$/, '')) + CUT;
  const literal = literalOf(data);
  // The copy lets go of the whole, which a slice would keep.
  return typeof data !== 'string' && literal.length > MAX_LENGTH
    ? [...literal.slice(0, MAX_LENGTH), CUT].join('')
    : literal;
}

export function describeGroup(
  id: string,
  path: FieldPath,
): Pick<AggregateGroup, 'value' | 'type' | 'filter'> {
  const type = TYPES.find(([pattern]) => pattern.test(id))?.[1] ?? 'number';
  const isCut = id.endsWith(CUT);
  const literal = isCut ? id.slice(0, -1) : id;
  const name = formatFieldPath(path);
  let filter: string | null = `${name} == ${literal}`;
  if (type === 'missing') filter = `!(${presenceOf(path)})`;
  else if (isCut) filter = type === 'text' ? `${name}.startsWith(${literal})` : null;
  return {
    value:
      type === 'text'
        ? (JSON.parse(literal) as string) + (isCut ? CUT : '')
        : type === 'number'
          ? id.replace(/u$/, '')
          : id,
    type,
    filter: filter !== null && filter.length <= MAX_EXPRESSION_LENGTH ? filter : null,
  };
}

/** An expression that is true where the field exists, and never fails. */
function presenceOf(path: FieldPath): string {
  const tests = path.slice(1).map((step, index) => {
    const parent = formatFieldPath(path.slice(0, index + 1) as FieldPath);
    if (typeof step === 'number') return `type(${parent}) == list && size(${parent}) > ${step}`;
    return `${parent === 'headers' ? '' : `type(${parent}) == map && `}${JSON.stringify(step)} in ${parent}`;
  });
  return tests.join(' && ');
}

function literalOf(data: unknown): string {
  if (typeof data === 'bigint') return celNumber(String(data));
  if (typeof data === 'number')
    return Math.abs(data) > Number.MAX_SAFE_INTEGER ? data.toExponential() : String(data);
  if (typeof data !== 'object' || data === null) return JSON.stringify(data);
  if (data instanceof Uint8Array)
    return `b"${Buffer.from(data.subarray(0, MAX_LENGTH)).toString('hex').replace(/../g, '\\x$&')}"`;
  if (Array.isArray(data)) return `[${data.map(literalOf).join()}]`;
  const fields = Object.entries(data).map(([name, value]) => `${JSON.stringify(name)}:${literalOf(value)}`);
  return `{${fields.sort().join()}}`;
}
