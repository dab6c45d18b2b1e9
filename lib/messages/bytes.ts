import { isUtf8 } from 'node:buffer';
import type { Bytes } from '@/lib/model/api/values';
import type { Header } from '@/lib/model/message';
import { Refusal } from '@/lib/support/refusal';

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** As the API spells bytes. Text that is cut at `maxBytes` stays text. */
export function toBytesJson(bytes: Uint8Array | null, maxBytes = Infinity): Bytes {
  if (bytes === null) return null;
  const buffer = asBuffer(bytes);
  let end = Math.min(maxBytes, buffer.length);
  if (!isUtf8(buffer)) return { base64: buffer.toString('base64', 0, end) };
  while (end < buffer.length && (buffer[end]! & 0xc0) === 0x80) end--;
  return buffer.toString('utf8', 0, end);
}

/** A cut may have split the last character, which must not turn text into binary. */
export function withoutSplitCharacter(bytes: Uint8Array): Uint8Array {
  return (
    [0, 1, 2, 3].map((less) => bytes.subarray(0, bytes.length - less)).find((cut) => isUtf8(cut)) ?? bytes
  );
}

export function fromBytesJson(bytes: Bytes | undefined): Buffer | null {
  if (bytes === null || bytes === undefined) return null;
  if (typeof bytes !== 'string') return Buffer.from(bytes.base64, 'base64');
  if (/\p{Surrogate}/u.test(bytes)) {
    throw new Refusal(
      'invalid_request',
      'A string holds half of a surrogate pair, which UTF-8 cannot carry. Send it as base64.',
    );
  }
  return Buffer.from(bytes);
}

export function toHeadersJson(headers: readonly Header[]): { name: string; value: Bytes }[] {
  return headers.map(({ name, value }) => ({ name, value: toBytesJson(value) }));
}

export function fromHeadersJson(headers: { name: string; value: Bytes }[] = []): Header[] {
  return headers.map(({ name, value }) => ({ name, value: fromBytesJson(value) }));
}
