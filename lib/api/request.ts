import { z } from 'zod';
import type { Endpoint } from '@/lib/model/api/endpoint';
import { MAX_IMPORT_BYTES } from '@/lib/model/api/choices';
import { queryFlag } from '@/lib/model/api/values';
import { Refusal } from '@/lib/support/refusal';
import { messageOf } from '@/lib/support/words';
import type { BodyShare } from './body-room';
import { invalidField } from '@/lib/support/refusal';
import { parseInput } from './errors';

const MAX_BODY_BYTES = 16 * 1024 ** 2;
/** Anyone can send a login, so it gets little room. */
const MAX_LOGIN_BYTES = 16 * 1024;
const MAX_NESTING = 32;
export const MAX_REASON_LENGTH = 500;

/** The endpoint's own query, plus what every action takes. A `dryRun` that it cannot honour is refused. */
export function fullQuery({ method, query = z.strictObject({}), preview }: Endpoint): z.ZodObject {
  if (method === 'GET') return query;
  const reason = z
    .string()
    .max(MAX_REASON_LENGTH)
    .optional()
    .meta({ description: 'Why, for the audit trail.' });
  if (!preview) return query.extend({ reason });
  return query.extend({
    reason,
    dryRun: queryFlag.optional().describe('Change nothing, and answer with a preview.'),
    seen: z
      .string()
      .max(64)
      .optional()
      .describe('From a preview. The call then does no more than that showed.'),
  });
}

function isNumber(field: unknown): boolean {
  const wrapped = field instanceof z.ZodOptional || field instanceof z.ZodDefault;
  return (wrapped ? field.unwrap() : field) instanceof z.ZodNumber;
}

export function readQuery(schema: z.ZodObject, search: URLSearchParams): Record<string, unknown> {
  const entries = [...new Set(search.keys())].map((name) => {
    const values = search.getAll(name);
    const field: unknown = schema.shape[name];
    if (field instanceof z.ZodDefault && field.unwrap() instanceof z.ZodArray) return [name, values];
    if (values.length > 1) throw invalidField(name, 'Give it once.');
    // It would pass for zero.
    if (values[0]?.trim() === '' && isNumber(field)) throw invalidField(name, 'Use a whole number.');
    return [name, values[0]];
  });
  return parseInput(schema, Object.fromEntries(entries), 'query');
}

/** The server aborts with a string for its reason, which would be logged as a failure wherever it is thrown. */
export function departureOf({ signal }: Request): AbortSignal {
  if (signal.aborted) return AbortSignal.abort();
  const departure = new AbortController();
  signal.addEventListener('abort', () => departure.abort());
  return departure.signal;
}

async function* readUpload(request: Request, maxBytes: number): AsyncIterable<Uint8Array> {
  const limit = maxBytes < 1024 ** 2 ? `${maxBytes / 1024} KiB` : `${maxBytes / 1024 ** 2} MiB`;
  const tooLarge = new Refusal('too_large', `The body may hold at most ${limit}.`);
  if (Number(request.headers.get('content-length')) > maxBytes) throw tooLarge;
  let sizeBytes = 0;
  try {
    for await (const chunk of (request.body ?? []) as AsyncIterable<Uint8Array>) {
      sizeBytes += chunk.length;
      if (sizeBytes > maxBytes) throw tooLarge;
      yield chunk;
    }
  } catch (error) {
    throw error === tooLarge ? tooLarge : new Refusal('invalid_request', 'The body was broken off.');
  }
}

export async function readBody(
  { upload, body: schema, role }: Endpoint,
  request: Request,
  share: BodyShare,
): Promise<unknown> {
  if (upload) return readUpload(request, MAX_IMPORT_BYTES);
  if (!schema) return undefined;
  const chunks: Uint8Array[] = [];
  let sizeBytes = 0;
  for await (const chunk of readUpload(request, role === 'anyone' ? MAX_LOGIN_BYTES : MAX_BODY_BYTES)) {
    share.growTo((sizeBytes += chunk.length));
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  checkNesting(bytes);
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    // The parser's message may quote a password, and goes to the audit trail.
    const [place = ''] = / at position \d+/.exec(messageOf(error)) ?? [];
    throw new Refusal('invalid_request', `The body must be JSON, in UTF-8, and is not${place}.`);
  }
  return parseInput(schema, json, 'body');
}

function checkNesting(json: Buffer): void {
  const [quote, backslash, open, close] = Buffer.from('"\\{}');
  let depth = 0;
  let inString = false;
  for (let at = 0; at < json.length; at++) {
    const byte = json[at]!;
    if (byte === backslash) at++;
    else if (byte === quote) inString = !inString;
    // Setting this bit turns square brackets into braces.
    else if (!inString && (byte | 0x20) === close) depth--;
    else if (!inString && (byte | 0x20) === open && ++depth > MAX_NESTING) {
      throw new Refusal('invalid_request', `The body may nest at most ${MAX_NESTING} levels deep.`);
    }
  }
}
