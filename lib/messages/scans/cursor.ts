import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { z } from 'zod';
import { Refusal } from '@/lib/support/refusal';

/** A place between two pages. */
export interface Cursor {
  /** The order in which the pages list their messages. */
  newestFirst: boolean;
  /** Asks for the page before this place, and not the one after. */
  previous: boolean;
  positions: Map<number, number>;
  /** The time that the pages start from, before which nothing is listed. */
  fromMs?: number;
}

const MAX_CURSOR_BYTES = 4 * 1024 ** 2;
const packed = z.tuple([
  z.boolean(),
  z.boolean(),
  z.array(z.tuple([z.int().min(0), z.int().min(0)])),
  z.number().nullish(),
]);

export function encodeCursor({ newestFirst, previous, positions, fromMs }: Cursor): string {
  return deflateRawSync(JSON.stringify([newestFirst, previous, [...positions], fromMs])).toString(
    'base64url',
  );
}

export function decodeCursor(text: string): Cursor {
  try {
    const json = inflateRawSync(Buffer.from(text, 'base64url'), {
      maxOutputLength: MAX_CURSOR_BYTES,
    }).toString();
    const [newestFirst, previous, positions, fromMs] = packed.parse(JSON.parse(json));
    return { newestFirst, previous, positions: new Map(positions), fromMs: fromMs ?? undefined };
  } catch {
    throw new Refusal('invalid_request', 'cursor: Pass the `next` or `previous` of another page, unchanged.');
  }
}
