/** RocketMQ's bodies are almost JSON, but a key may be a bare number or a whole object. */

const MAX_NESTING = 32;
const TOKEN = /\s*("(?:[^"\\]+|\\.)*"|[{}[\],:]|[^\s{}[\],:"]+)/y;

/** A key that is an object becomes its JSON text. An integer too large for a number becomes its digits. */
export function parseLooseJson(text: string): unknown {
  let at = 0;

  function token(): string {
    TOKEN.lastIndex = at;
    const found = TOKEN.exec(text);
    if (!found) throw new SyntaxError(`Expected a value at position ${at}.`);
    at = TOKEN.lastIndex;
    return found[1]!;
  }

  function items<Item>(close: string, read: (first: string) => Item): Item[] {
    const all: Item[] = [];
    for (let next = token(); next !== close; next = token()) if (next !== ',') all.push(read(next));
    return all;
  }

  function value(first: string, depth: number): unknown {
    if (depth > MAX_NESTING) throw new SyntaxError('It nests too deep.');
    if (first === '[') return items(']', (next) => value(next, depth + 1));
    if (first === '{') return Object.fromEntries(items('}', (next) => entry(next, depth + 1)));
    return /^-?\d{16,}$/.test(first) && !Number.isSafeInteger(Number(first)) ? first : JSON.parse(first);
  }

  function entry(first: string, depth: number): [string, unknown] {
    const key = value(first, depth);
    if (token() !== ':') throw new SyntaxError(`Expected a colon at position ${at}.`);
    return [typeof key === 'string' ? key : JSON.stringify(key), value(token(), depth)];
  }

  return value(token(), 0);
}
