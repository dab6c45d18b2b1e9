/** Names a part of a message as CEL does, such as `value.lines[0].sku` or `headers["x-error"]`. */
export type FieldPath = [root: FieldRoot, ...steps: (string | number)[]];

const ROOTS = ['key', 'value', 'headers', 'partition'] as const;
export type FieldRoot = (typeof ROOTS)[number];

const STEP = /\.([^.[\]]+)|\[(\d+|"(?:[^"\\]|\\.)*")\]/gy;
const RESERVED =
  /^(true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)$/;

export function isFieldRoot(name: string): name is FieldRoot {
  return (ROOTS as readonly string[]).includes(name);
}

export function parseFieldPath(text: string): FieldPath | undefined {
  const [, root = '', rest = ''] = /^(\w+)(.*)$/s.exec(text.trim()) ?? [];
  if (!isFieldRoot(root)) return undefined;
  // The names of headers often hold dots.
  if (root === 'headers' && rest.startsWith('.')) return [root, rest.slice(1)];
  const steps = [...rest.matchAll(STEP)];
  if (steps.map(([step]) => step).join('') !== rest) return undefined;
  try {
    return [root, ...steps.map(([, name, index]) => name ?? (JSON.parse(index!) as string | number))];
  } catch {
    return undefined;
  }
}

export function formatFieldPath([root, ...steps]: FieldPath): string {
  const isWord = (step: string | number): boolean =>
    root !== 'headers' && /^[a-z_]\w*$/i.test(`${step}`) && !RESERVED.test(`${step}`);
  return root + steps.map((step) => (isWord(step) ? `.${step}` : `[${JSON.stringify(step)}]`)).join('');
}

/** A JSON number as CEL takes it, whose plain integers end at 2^63. */
export function celNumber(digits: string): string {
  if (!/^-?\d+$/.test(digits)) return digits;
  const integer = BigInt(digits);
  if (BigInt.asIntN(64, integer) === integer) return digits;
  return BigInt.asUintN(64, integer) === integer ? `${digits}u` : `${digits}.0`;
}

/** An expression that demands both. */
export function allOf(first: string | undefined, second: string): string {
  if (!first?.trim()) return second;
  return [first, second].map((each) => (/\|\||\?/.test(each) ? `(${each})` : each)).join(' && ');
}
