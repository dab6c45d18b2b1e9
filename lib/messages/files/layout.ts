/** Decides from a file's start how to read it, and refuses to guess where that could mean two things. */
import { IMPORT_FORMAT_NAMES } from '@/lib/model/api/message-choices';
import type { ImportFormat } from '@/lib/model/api/messages';
import { findTable, looksLikeTable, type Table } from './csv-layout';
import { assignColumns, type ColumnRoles, type TableChoices } from './csv-rows';
import { BYTE_ORDER_MARK, type Entry, faultAt, JsonSplitter, LineSplitter } from './entries';
import { ENVELOPE_KEYS } from './envelope';

/** How much of a file's start `findLayout` wants. */
export const HEAD_BYTES = 1024 ** 2;

export type Layout =
  | { format: Exclude<ImportFormat, 'csv'>; entries: 'lines' | 'array' | 'values' }
  | { format: 'csv'; table: Table; roles: ColumnRoles };

export interface ImportChoices extends TableChoices {
  format?: ImportFormat;
  filename?: string;
}

const ARRAY_START = /^\[\s*($|[{["\]]|(-?\d[\d.eE+-]*|true|false|null)\s*([,\]]|$))/;
const EXPORT_START = /^\[?\{"partition":\d+,"offset":"\d+","timestamp":"[^"]+","key":/;
const CSV_EXPORT_START =
  /^"?partition"?[,;]"?offset"?[,;]"?timestamp"?[,;]"?key"?[,;]"?value"?[,;]"?headers"?$/;
const ZIP_START = 'PK\x03\x04';
const LINES_CONSIDERED = 6;

/** In the words of the dialog, and then of the API. */
const choose = (format: ImportFormat): string => `“${IMPORT_FORMAT_NAMES[format]}” (format=${format})`;

export function findLayout(head: Buffer, choices: ImportChoices = {}): Layout {
  const start = head.toString('latin1').replace(BYTE_ORDER_MARK, '');
  if (start.startsWith(ZIP_START))
    throw faultAt(1, 'This is a workbook or a zip file. Save it as CSV, or unpack it.');
  const splitter = new LineSplitter();
  const lines = [...splitter.push(start), ...splitter.end()].slice(0, LINES_CONSIDERED);
  const format = choices.format ?? detectFormat(start, lines, choices.filename);
  if (format === 'csv') {
    const table = findTable(start);
    return { format, table, roles: assignColumns(table, choices) };
  }
  if (format === 'lines' || format === 'jsonLines') return { format, entries: 'lines' };
  if (format !== 'export') return { format, entries: format === 'jsonArray' ? 'array' : 'values' };
  const first = lines[0]?.text.trim() ?? '';
  return { format, entries: first.startsWith('[') ? 'array' : isOneLine(first) ? 'lines' : 'values' };
}

function tryJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** An export's first line may be longer than the head. */
function isOneLine(firstLine: string): boolean {
  return EXPORT_START.test(firstLine) || tryJson(firstLine) !== undefined;
}

function opensJson({ text }: Entry): boolean {
  return /^\s*(\[\s*(\{|$)|\{\s*$)/.test(text) || (/^\s*[[{]/.test(text) && tryJson(text) !== undefined);
}

function detectFormat(start: string, [first, ...others]: Entry[], filename = ''): ImportFormat {
  if (!first) return 'lines';
  const text = first.text.trim();
  if (CSV_EXPORT_START.test(text))
    throw faultAt(
      first.line,
      `This is a CSV export, whose values were changed for people to read. Import an export in JSON Lines, or choose ${choose('csv')} to send the cells as they are.`,
    );
  if (/\.[ct]sv$/i.test(filename)) return 'csv';
  if (EXPORT_START.test(start.slice(0, 1000).replace(/\s/g, ''))) return 'export';
  if (text.startsWith('{'))
    return objectFormat(first.line, start, isOneLine(text) ? 'jsonLines' : 'jsonValues');
  if (ARRAY_START.test(text))
    return others.length > 0 && tryJson(text) !== undefined ? 'jsonLines' : 'jsonArray';
  const json = others.find(opensJson);
  if (!json) return looksLikeTable(start) ? 'csv' : 'lines';
  throw faultAt(
    first.line,
    `This line is not JSON, but line ${json.line} is. Remove it, or choose ${choose('lines')} to send it too.`,
  );
}

function objectFormat(line: number, start: string, otherwise: ImportFormat): ImportFormat {
  const keys = Object.keys(tryJson(new JsonSplitter('values').first(start) ?? '') ?? {});
  if (['key', 'value', 'headers'].every((key) => keys.includes(key))) return 'export';
  if (!keys.includes('value') || !keys.every((key) => ENVELOPE_KEYS.includes(key))) return otherwise;
  if (keys.includes('key')) return 'export';
  throw faultAt(
    line,
    `This could describe a message, or be one. Choose ${choose('export')} to send only its "value", or ${choose(otherwise)} to send all of it.`,
  );
}
