import { z } from 'zod';
import { type ImportFormat, newMessage } from '@/lib/model/api/messages';
import { time } from '@/lib/model/api/values';
import type { Header, NewMessage } from '@/lib/model/message';
import { messageOf } from '@/lib/support/words';
import { fromBytesJson, fromHeadersJson } from '../bytes';
import { ArraySplitter, decodeEntry, type Entry, faultAt, LineSplitter } from './entries';

export interface ImportedMessage extends NewMessage {
  line: number;
  key: Uint8Array | null;
  headers: Header[];
}

const envelope = newMessage.omit({ delayMs: true }).extend({
  /** As many as an export may hold: Kafka's clients know no limit. */
  headers: z.array(newMessage.shape.headers.unwrap().element).optional(),
  partition: z.int().min(0).nullish(),
  offset: z.unknown().optional(),
  timestamp: time.optional(),
});
const ENVELOPE_KEYS: string[] = envelope.keyof().options;
const BYTE_ORDER_MARK = /^\xef\xbb\xbf/;
const ARRAY_START = /^\[\s*($|[{["\]]|(-?\d[\d.eE+-]*|true|false|null)\s*([,\]]|$))/;
const EXPORT_START = /^\{"partition":\d+,"offset":"\d+","timestamp":"[^"]+","key":/;
const CSV_EXPORT_START = /^"?partition"?[,;]"?offset"?[,;]"?timestamp\b/;
const LINES_CONSIDERED = 6;

/** How much of a file's start `detectFormat` wants. */
export const HEAD_BYTES = 1024 ** 2;

function tryJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function opensJson({ text }: Entry): boolean {
  return /^\s*\[\s*(\{|$)/.test(text) || (/^\s*[[{]/.test(text) && tryJson(text) !== undefined);
}

/** Goes by the first lines, and refuses to guess where they could mean two things. */
export function detectFormat(head: Buffer): ImportFormat {
  const splitter = new LineSplitter();
  const start = head.toString('latin1').replace(BYTE_ORDER_MARK, '');
  const [first, ...others] = [...splitter.push(start), ...splitter.end()].slice(0, LINES_CONSIDERED);
  if (!first) return 'lines';
  const text = first.text.trim();
  if (CSV_EXPORT_START.test(text))
    throw faultAt(first.line, 'This is a CSV export, which is for people. Import one in JSON Lines.');
  if (text.startsWith('{')) return objectFormat(first.line, text);
  if (ARRAY_START.test(text)) {
    if (!EXPORT_START.test(start.slice(0, 1000).replace(/\s/g, '').slice(1))) {
      return others.length > 0 && tryJson(text) !== undefined ? 'jsonLines' : 'jsonArray';
    }
    throw faultAt(
      first.line,
      'This is an export that was turned into an array. Import it with one message a line.',
    );
  }
  const json = others.find(opensJson);
  if (!json) return 'lines';
  throw faultAt(
    first.line,
    `This line is not JSON, but line ${json.line} is. Remove it, or choose the format "lines" to send it too.`,
  );
}

function objectFormat(line: number, text: string): ImportFormat {
  // An export's first line may be longer than the head.
  if (EXPORT_START.test(text)) return 'export';
  const keys = Object.keys(tryJson(text) ?? {});
  if (['key', 'value', 'headers'].every((key) => keys.includes(key))) return 'export';
  if (!keys.includes('value') || !keys.every((key) => ENVELOPE_KEYS.includes(key))) return 'jsonLines';
  throw faultAt(
    line,
    'This could describe a message, or be one. Choose the format "export" to send only its "value", or "jsonLines" to send all of it.',
  );
}

/** The messages of a file, some at a time. The first fault ends it, and names its line. */
export async function* readImport(
  chunks: AsyncIterable<Buffer>,
  format: ImportFormat,
): AsyncIterable<ImportedMessage[]> {
  const splitter = format === 'jsonArray' ? new ArraySplitter() : new LineSplitter();
  let atStart = true;
  for await (const chunk of chunks) {
    const text = chunk.toString('latin1');
    yield splitter
      .push(atStart ? text.replace(BYTE_ORDER_MARK, '') : text)
      .map((entry) => toMessage(entry, format));
    atStart = false;
  }
  yield splitter.end().map((entry) => toMessage(entry, format));
}

function toMessage(entry: Entry, format: ImportFormat): ImportedMessage {
  const { line } = entry;
  const text = format === 'lines' ? decodeEntry(entry) : decodeEntry(entry).trim();
  let json: unknown;
  try {
    if (format !== 'lines') json = JSON.parse(text);
  } catch (error) {
    throw faultAt(line, `This is not valid JSON (${messageOf(error)}).`);
  }
  if (format !== 'export') return { line, key: null, value: Buffer.from(text), headers: [] };

  const { data, error } = envelope.safeParse(json);
  if (error)
    throw faultAt(
      line,
      `${[...error.issues[0]!.path, error.issues[0]!.message].join(': ').replace(/\.?$/, '.')}`,
    );
  try {
    const { key, value, headers, partition, timestamp } = data;
    const timestampMs = timestamp === undefined ? undefined : Date.parse(timestamp);
    return {
      line,
      key: fromBytesJson(key),
      value: fromBytesJson(value),
      headers: fromHeadersJson(headers),
      partition: partition ?? undefined,
      timestampMs,
    };
  } catch (error) {
    throw faultAt(line, messageOf(error));
  }
}
