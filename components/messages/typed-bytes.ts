import { isPrintable, toBase64 } from './bytes';
import type { Bytes } from '@/lib/model/api/values';

/** Bytes as a form holds them. */
export interface TypedBytes {
  as: 'text' | 'base64' | 'null';
  value: string;
}

/** Text that a field would alter, such as a carriage return, is edited as base64. */
export function toTyped(bytes: Bytes, { multiline = false } = {}): TypedBytes {
  if (bytes === null) return { as: 'null', value: '' };
  const editable = typeof bytes === 'string' && isPrintable(bytes) && (multiline || !bytes.includes('\n'));
  return editable ? { as: 'text', value: bytes } : { as: 'base64', value: toBase64(bytes) };
}

export function fromTyped({ as, value }: TypedBytes): Bytes {
  if (as === 'null') return null;
  return as === 'text' ? value : { base64: value.replace(/\s/g, '') };
}
