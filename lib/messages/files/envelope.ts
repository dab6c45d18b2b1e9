/** Reads a JSON object that describes a message: a line of an export, or one written by hand or by another tool. */
import { z } from 'zod';
import { newMessage } from '@/lib/model/api/messages';
import { bytes, time } from '@/lib/model/api/values';
import type { Header } from '@/lib/model/message';
import { fromBytesJson } from '../bytes';
import type { ImportedMessage } from './entries';

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s{}[\],:"]+/gs;

const envelope = z.strictObject({
  key: z.unknown().optional(),
  value: z.unknown().refine((value) => value !== undefined, 'It is missing.'),
  /** As many as an export may hold: Kafka's clients know no limit. */
  headers: z
    .union(
      [z.array(newMessage.shape.headers.unwrap().element), z.record(z.string(), bytes)],
      'Use a list of {"name", "value"}, or an object of strings.',
    )
    .nullish(),
  partition: z.int().min(0).nullish(),
  offset: z.unknown().optional(),
  timestamp: time.optional(),
});
export const ENVELOPE_KEYS: string[] = envelope.keyof().options;

/** `json` is `text`, parsed. */
export function readEnvelope(json: unknown, text: string): Omit<ImportedMessage, 'line'> {
  const { key, value, headers, partition, timestamp } = check(envelope, json);
  // Whatever is not bytes as the API spells them is JSON, and is sent as it was written.
  const contents = (name: string, given: unknown): Buffer | null => {
    const isSpeltBytes = typeof given === 'string' || given == null || Object.keys(given).join() === 'base64';
    return isSpeltBytes
      ? fromBytesJson(check(bytes, given ?? null, name))
      : Buffer.from(memberText(text, name));
  };
  return {
    key: contents('key', key),
    value: contents('value', value),
    headers: readHeaders(headers),
    partition: partition ?? undefined,
    timestampMs: timestamp === undefined ? undefined : Date.parse(timestamp),
  };
}

export function parseHeaders(text: string): Header[] {
  return readHeaders(check(envelope.shape.headers, JSON.parse(text)));
}

function readHeaders(headers: z.infer<typeof envelope>['headers']): Header[] {
  const listed = Array.isArray(headers)
    ? headers
    : Object.entries(headers ?? {}).map(([name, value]) => ({ name, value }));
  return listed.map(({ name, value }) => ({ name, value: fromBytesJson(value) }));
}

function check<Output>(schema: z.ZodType<Output>, given: unknown, ...path: string[]): Output {
  const { data, error } = schema.safeParse(given);
  if (!error) return data;
  throw new Error(
    [...path, ...error.issues[0]!.path, error.issues[0]!.message].join(': ').replace(/\.?$/, '.'),
  );
}

/** One member of an object, less its layout and with every digit as it was. */
function memberText(object: string, name: string): string {
  let [found, member, depth] = ['', [] as string[], 0];
  for (const [token] of object.matchAll(TOKEN)) {
    if (token === '}' || token === ']') depth--;
    if (depth > 1 || (depth === 1 && token !== ',')) member.push(token);
    else if (member.length > 0) {
      if (JSON.parse(member[0]!) === name) found = member.slice(2).join('');
      member = [];
    }
    if (token === '{' || token === '[') depth++;
  }
  return found;
}
