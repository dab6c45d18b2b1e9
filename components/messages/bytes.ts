import type { Bytes } from '@/lib/model/api/values';

export function toRaw(bytes: NonNullable<Bytes>): Uint8Array {
  if (typeof bytes === 'string') return new TextEncoder().encode(bytes);
  return Uint8Array.from(atob(bytes.base64), (character) => character.charCodeAt(0));
}

export function toBase64(bytes: NonNullable<Bytes>): string {
  return typeof bytes === 'string'
    ? btoa(Array.from(toRaw(bytes), (byte) => String.fromCharCode(byte)).join(''))
    : bytes.base64;
}

export function toHex(raw: Uint8Array): string {
  return Array.from(raw, (byte) => byte.toString(16).padStart(2, '0')).join(' ');
}

/** Whether text can be shown, and edited in a field, without hiding or changing a byte. */
export function isPrintable(text: string): boolean {
  return !/[^\P{Cc}\n\t]/u.test(text);
}
