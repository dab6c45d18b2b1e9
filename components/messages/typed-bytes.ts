import type { Bytes } from '@/lib/model/api/values';
import { isPrintable, toBase64, toRaw } from './bytes';

/** Bytes as a form holds them. */
export interface TypedBytes {
  as: 'text' | 'base64' | 'null';
  value: string;
  /** A field turns each line end into `\n`. These were all `\r\n`, and are sent so again. */
  crlf?: boolean;
  /** They came from a message, so choosing another spelling must keep the bytes and not the characters. */
  stored?: boolean;
}

/** Text that a field would alter, such as a lone carriage return, is edited as base64. */
export function toTyped(bytes: Bytes, { multiline = false } = {}): TypedBytes {
  if (bytes === null) return { as: 'null', value: '' };
  if (typeof bytes === 'string') {
    const crlf = bytes.includes('\r\n') && !/(?<!\r)\n/.test(bytes);
    const value = crlf ? bytes.replaceAll('\r\n', '\n') : bytes;
    if (isPrintable(value) && (multiline || !value.includes('\n')))
      return { as: 'text', value, crlf, stored: bytes !== '' };
  }
  return { as: 'base64', value: toBase64(bytes), stored: true };
}

export function fromTyped({ as, value, crlf }: TypedBytes): Bytes {
  if (as === 'null') return null;
  if (as === 'base64') return { base64: value.replace(/\s/g, '') };
  return crlf ? value.replace(/\r?\n/g, '\r\n') : value;
}

/** The same bytes in another spelling. Those that are no text stay base64. */
export function respell<Typed extends TypedBytes>(typed: Typed, as: TypedBytes['as']): Typed {
  const bytes = fromTyped(typed);
  if (as === typed.as) return typed;
  if (!typed.stored) return { ...typed, as };
  if (as === 'null' || bytes === null) return { ...typed, as, value: '', stored: false };
  if (as === 'base64') return { ...typed, as, value: toBase64(bytes) };
  try {
    const text = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(toRaw(bytes));
    return { ...typed, as, value: text, crlf: false };
  } catch {
    return typed;
  }
}

/** The spellings that a field can take just now. */
export function spellingsOf(typed: TypedBytes): ['text' | 'base64', string][] {
  const canBeText = respell(typed, 'text').as === 'text';
  return [...(canBeText ? [['text', 'Text'] as ['text', string]] : []), ['base64', 'Base64']];
}
