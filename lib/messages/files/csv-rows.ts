/** Turns the rows of a CSV or TSV file into messages. */
import { CsvError, parse } from 'csv-parse';
import { time } from '@/lib/model/api/values';
import type { Header } from '@/lib/model/message';
import { Refusal } from '@/lib/support/refusal';
import { counted, few, messageOf } from '@/lib/support/words';
import { csvOptions, linesOf, type Row, type Table, usedWidth } from './csv-layout';
import { decodeEntry, faultAt, type ImportedMessage, MAX_ENTRY_BYTES } from './entries';
import { parseHeaders } from './envelope';

const HEADER_COLUMN = /^headers?[.:_ ]\s*(.+)$/i;
const TOTALS = /^\s*((grand |sub)?totals?|sum):?\s*$/i;
const ROUNDED_ID = /^\d[.,]\d+E\+0?\d\d$/;
const KNOWN_COLUMN = /^(key|value|headers?|partition|offset|timestamp|)$/i;

export interface TableChoices {
  /** Empty for no key. By default it is the column named `key`. */
  keyColumn?: string;
  /** Send each row as JSON even if there is a `value` column. */
  wholeRows?: boolean;
}

/** Which column gives what. An index is −1 where there is none. */
export interface ColumnRoles {
  key: number;
  /** Without one, each row is sent as a JSON object. */
  value: number;
}

const indexOf = (columns: string[], name: string): number =>
  columns.findIndex((each) => each.toLowerCase() === name.toLowerCase());

export function assignColumns({ columns }: Table, { keyColumn, wholeRows }: TableChoices): ColumnRoles {
  const exact = keyColumn ? columns.indexOf(keyColumn) : -1;
  const key = exact >= 0 || keyColumn === '' ? exact : indexOf(columns, keyColumn ?? 'key');
  if (keyColumn && key < 0)
    throw new Refusal(
      'invalid_request',
      `keyColumn: The file has no column "${keyColumn}", only ${few(columns)}.`,
    );
  // Among other data, such as `sensor` and `unit`, a column named `value` is data too.
  const describesMessages =
    indexOf(columns, 'key') >= 0 ||
    columns.every((name) => KNOWN_COLUMN.test(name) || HEADER_COLUMN.test(name));
  return { key, value: describesMessages && !wholeRows ? indexOf(columns, 'value') : -1 };
}

export async function* readTable(
  chunks: AsyncIterable<Buffer>,
  table: Table,
  roles: ColumnRoles,
): AsyncIterable<ImportedMessage[]> {
  const rows: Row[] = [];
  let line = 1;
  const collect = (cells: string[]): null => {
    if (line > table.headingLine && usedWidth(cells) > 0) rows.push({ line, cells });
    line += linesOf(cells);
    return null;
  };
  const parser = parse({ ...csvOptions(table.delimiter), on_record: collect }).on('error', () => undefined);
  const feed = async (chunk?: Buffer): Promise<ImportedMessage[]> => {
    const error = await new Promise<unknown>((done) =>
      chunk ? parser.write(chunk, done) : parser.end(done),
    );
    const messages = rows.splice(0).map((row) => toMessage(row, table, roles));
    if (!error) return messages;
    const isTooLong = error instanceof CsvError && error.code === 'CSV_MAX_RECORD_SIZE';
    throw faultAt(
      line,
      isTooLong
        ? `A row may hold at most ${MAX_ENTRY_BYTES / 1024 ** 2} MiB. Is a quote never closed?`
        : 'A quote in this row is never closed.',
    );
  };
  for await (const chunk of chunks) yield await feed(chunk);
  yield await feed();
}

function toMessage(
  { line, cells: raw }: Row,
  { columns, spaced }: Table,
  roles: ColumnRoles,
): ImportedMessage {
  const width = usedWidth(columns);
  if (raw.length < width || usedWidth(raw) > width)
    throw faultAt(
      line,
      `This row has ${counted(raw.length, 'cell')}, but the table has ${counted(width, 'column')}. A cell that holds the separator needs quotes around it.`,
    );
  const cells = raw
    .slice(0, width)
    .map((text, index) => (spaced && index > 0 ? text.replace(/^ /, '') : text))
    .map((text) => (/[^\x01-\x7f]/.test(text) ? decodeEntry({ line, text }) : text));
  if (width > 1 && cells.every((cell, index) => cell.trim() === columns[index]))
    throw faultAt(line, 'This row repeats the names of the columns. Remove it.');
  if (roles.value < 0 && TOTALS.test(cells[0]!) && cells.includes(''))
    throw faultAt(line, 'This looks like a row of totals, and not a message. Remove it.');
  if (ROUNDED_ID.test(cells[roles.key] ?? ''))
    throw faultAt(
      line,
      `A spreadsheet has rounded the key ${cells[roles.key]}. Format its column as text, and enter the ids again.`,
    );
  const key = cells[roles.key] ? Buffer.from(cells[roles.key]!) : null;
  if (roles.value < 0) {
    const members = cells.map(
      (cell, index) => `${JSON.stringify(columns[index] || `column ${index + 1}`)}:${JSON.stringify(cell)}`,
    );
    return { line, key, value: Buffer.from(`{${members.join()}}`), headers: [] };
  }
  const message: ImportedMessage = { line, key, value: Buffer.from(cells[roles.value]!), headers: [] };
  cells.forEach((cell, index) => {
    if (cell === '' || index === roles.key || index === roles.value) return;
    try {
      readCell(message, columns[index] || `column ${index + 1}`, cell);
    } catch (error) {
      throw faultAt(
        line,
        `The column ${columns[index]} cannot be read: ${messageOf(error).replace(/\.?$/, '.')}`,
      );
    }
  });
  return message;
}

/** A column that means nothing else becomes a header, so that no data is left behind. */
function readCell(message: ImportedMessage, column: string, cell: string): void {
  const role = column.toLowerCase();
  const addHeaders = (headers: Header[]): void => void (message.headers = message.headers.concat(headers));
  if (role === 'partition' && /^\d{1,9}$/.test(cell)) message.partition = Number(cell);
  else if (role === 'timestamp' && time.safeParse(cell).success) message.timestampMs = Date.parse(cell);
  else if (/^headers?$/.test(role) && /^\s*[[{]/.test(cell)) addHeaders(parseHeaders(cell));
  else if (role !== 'offset')
    addHeaders([{ name: HEADER_COLUMN.exec(column)?.[1] ?? column, value: Buffer.from(cell) }]);
}
