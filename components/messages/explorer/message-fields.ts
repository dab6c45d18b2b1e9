import type { Message } from '@/lib/model/api/messages';
import type { Bytes } from '@/lib/model/api/values';
import { celNumber, type FieldPath, formatFieldPath } from '@/lib/model/field-path';
import { unescapeJson } from '@/lib/model/json-escapes';
import { toRaw } from '../bytes';
import { jsonTokens } from '../json-layout';

export interface MessageField {
  path: FieldPath;
  /** Its value as CEL writes it, with every digit. */
  literal: string;
  /** The same for people. */
  text: string;
}

const MAX_DEPTH = 32;
const known = new WeakMap<Message, Map<string, MessageField>>();

/** The value as JSON, where it is that or was decoded to it. */
export function jsonOf({ value, decoded }: Message): string | null {
  return decoded.json ?? (decoded.format === 'json' && typeof value === 'string' ? value : null);
}

/** The key, the headers and the leaves of the value, by their paths. Of a value that was cut, those before the cut. */
export function fieldsOf(message: Message): Map<string, MessageField> {
  if (!known.has(message)) {
    const { key, decodedKey, headers, value, truncated } = message;
    const json = jsonOf(message);
    const fields = [
      ...(decodedKey?.json ? leaves('key', decodedKey.json) : [bytesField(['key'], key)]),
      ...headers.map((header) => bytesField(['headers', header.name], header.value)),
      ...(json === null
        ? truncated
          ? []
          : [bytesField(['value'], value)]
        : leaves('value', json).slice(0, truncated ? -1 : undefined)),
    ];
    known.set(message, new Map(fields.map((field) => [formatFieldPath(field.path), field])));
  }
  return known.get(message)!;
}

function bytesField(path: FieldPath, bytes: Bytes): MessageField {
  if (bytes === null || typeof bytes === 'string')
    return { path, literal: JSON.stringify(bytes), text: bytes ?? 'null' };
  const hex = Array.from(toRaw(bytes), (byte) => byte.toString(16).padStart(2, '0'));
  return { path, literal: `b"\\x${hex.join('\\x')}"`, text: hex.join(' ') };
}

function leaves(root: 'key' | 'value', json: string): MessageField[] {
  const found: MessageField[] = [];
  const steps: (string | number)[] = [];
  const tokens = jsonTokens(json);
  const unquote = (token: string) => unescapeJson(token.slice(1, -1));
  tokens.forEach((token, index) => {
    const last = steps.at(-1);
    if (token === '{' || token === '[') steps.push(token === '[' ? 0 : '');
    else if (token === '}' || token === ']') steps.pop();
    else if (token === ',') steps[steps.length - 1] = typeof last === 'number' ? last + 1 : '';
    else if (tokens[index + 1] === ':') steps[steps.length - 1] = unquote(token);
    else if (token !== ':' && steps.length <= MAX_DEPTH) {
      const isText = token.startsWith('"');
      const text = isText ? unquote(token) : token;
      found.push({ path: [root, ...steps], literal: isText ? JSON.stringify(text) : celNumber(token), text });
    }
  });
  return found;
}
