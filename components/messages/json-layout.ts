export interface JsonToken {
  kind: 'name' | 'string' | 'literal' | 'punctuation';
  text: string;
}

const TOKEN = /"(?:[^"\\]|\\.)*"?|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+/gs;
/** Deeper levels are not indented further, so that nesting can't multiply the size. */
const DEEPEST_INDENT = 16;

/** An empty object or array is one token. */
export function jsonTokens(json: string): string[] {
  return json.match(TOKEN) ?? [];
}

/** Indents JSON without parsing it, which keeps every digit and repeated name, and copes with a cut end. */
export function layOutJson(json: string): JsonToken[] {
  const tokens = jsonTokens(json);
  let depth = 0;
  const lineBreak = () => `\n${'  '.repeat(Math.max(0, Math.min(depth, DEEPEST_INDENT)))}`;
  return tokens.map((text, index): JsonToken => {
    if (text.startsWith('"')) return { kind: tokens[index + 1] === ':' ? 'name' : 'string', text };
    if (!/^[{}[\],:]/.test(text)) return { kind: 'literal', text };
    if (text === '}' || text === ']') {
      depth -= 1;
      return { kind: 'punctuation', text: lineBreak() + text };
    }
    if (text === '{' || text === '[') depth += 1;
    const after = text === ':' ? ' ' : text.length === 1 ? lineBreak() : '';
    return { kind: 'punctuation', text: text + after };
  });
}
