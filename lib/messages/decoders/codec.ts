import type { Reading } from '@/lib/model/api/messages';
import { toJsonText } from '@/lib/wire/schemas/json';

export interface Contents {
  /** What filters see: plain JSON data, and bigints. */
  data: unknown;
  /** The JSON that `encode` turns back into the same bytes, where that says more than `data`. */
  toJson?: () => string;
  /** Which of its schema's types it is, where there can be several. */
  type?: string;
  /** Why `data` may not be what the bytes hold. */
  problem?: string;
}

/** Both directions throw on what does not fit. */
export interface Coding {
  format: Reading['format'];
  /** `inHeader` is what follows the schema's id, where a header holds that. */
  decode(bytes: Buffer, inHeader?: Buffer): Contents;
  /** `root` is what an error calls the whole: `key` or `value`. */
  encode(json: string, root: string, type?: string): Uint8Array;
}

/** One way in which keys or values are written. */
export interface Codec extends Coding {
  /** As the API names an encoder. */
  id: string;
  schema: string | null;
}

/** A registry's schema that another refers to, under the name that the other uses. */
export type { Reference } from '@/lib/wire/schemas/reference';

/** The registry did not say, so the same question may have an answer later. */
export class RegistryOutage extends Error {
  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

export function misfit(path: string, type: string, given: unknown): Error {
  return new Error(`${path} does not fit its type, ${type}: it is ${toJsonText(given).slice(0, 60)}`);
}

export function unknownField(path: string): Error {
  return new Error(`${path} is not in the schema`);
}
