/** Works out from a file's first rows how its table is laid out. */
import { CsvError, type Options, parse } from 'csv-parse/sync';
import { decodeEntry, faultAt, MAX_ENTRY_BYTES } from './entries';

const DELIMITERS = ['\t', ';', ',', '|'];
const ROWS_CONSIDERED = 200;
const MAX_NAME_LENGTH = 100;
const DATA = /^[-+]?\d[\d\s.,:/TZ+-]*$/;

export interface Row {
  /** Where it starts. A quoted cell may hold further lines. */
  line: number;
  cells: string[];
}

export interface Table {
  delimiter: string;
  /** Whether a space follows each delimiter, as in a table that was typed. */
  spaced?: boolean;
  headingLine: number;
  columns: string[];
  /** Titles above the heading. */
  skippedLines: number[];
}

export function csvOptions(delimiter: string): Options {
  return {
    delimiter,
    encoding: 'latin1',
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    // As in `5" pipe`, or JSON in a cell that is not quoted.
    relax_quotes: true,
    max_record_size: MAX_ENTRY_BYTES,
  };
}

export function linesOf(cells: string[]): number {
  return cells.reduce((sum, cell) => sum + (cell.match(/\r\n|\n|\r/g)?.length ?? 0), 1);
}

/** How many cells a row has, up to the last that holds anything. */
export function usedWidth(cells: string[]): number {
  return cells.findLastIndex((cell) => cell.trim() !== '') + 1;
}

/** For a file that is said to be a table. */
export function findTable(head: string): Table {
  const [best] = candidates(head);
  const { rows, delimiter, width } = best ?? { rows: firstRows(head, ','), delimiter: ',', width: 1 };
  const heading = findHeading(rows, width) ?? rows[0];
  if (!heading) return { delimiter, headingLine: 0, columns: [], skippedLines: [] };
  const titles = rows.slice(0, rows.indexOf(heading));
  const suspect = titles.find(({ cells }) => filled(cells) > Math.max(2, filled(heading.cells) / 2));
  if (suspect)
    throw faultAt(suspect.line, 'This looks like the row that names the columns, but a name is missing.');
  const columns = heading.cells.map((text) => decodeEntry({ line: heading.line, text }).trim());
  if (DATA.test(columns[0]!))
    throw faultAt(heading.line, 'This row holds data. Put a row above it that names the columns.');
  const repeated = columns.find((name, index) => name !== '' && columns.indexOf(name) < index);
  if (repeated) throw faultAt(heading.line, `Two columns are named "${repeated}". Rename one.`);
  const spaced = columns.length > 1 && heading.cells.slice(1).every((name) => name.startsWith(' '));
  return {
    delimiter,
    spaced,
    headingLine: heading.line,
    columns,
    skippedLines: titles.map(({ line }) => line),
  };
}

/** Whether a file of no stated format is a table, and not lines that happen to hold commas. */
export function looksLikeTable(head: string): boolean {
  const [best] = candidates(head);
  const heading = best && findHeading(best.rows, best.width);
  if (!heading) return false;
  const { cells } = heading;
  if (cells.some((name) => /^\s*value\s*$/i.test(name))) return true;
  const body = best.rows.slice(best.rows.indexOf(heading) + 1);
  const isName = (name: string): boolean =>
    name.length <= MAX_NAME_LENGTH && !/^\s*[\d[{<]|[=@]|[.!?]$/.test(name);
  const isProse =
    best.delimiter === ',' &&
    cells.slice(1).every((name) => name.startsWith(' ')) &&
    !body.some((row) => row.cells.some((cell) => DATA.test(cell.trim())));
  // In lines that merely share a shape, the first says what later ones say too.
  const repeats = body.some(
    (row) =>
      row.line < heading.line + 10 &&
      row.cells.some((cell, at) => cell !== '' && cell === cells[at]) &&
      row.cells.join() !== cells.join(),
  );
  const fitting = body.filter((row) => row.cells.length === best.width).length;
  return cells.every(isName) && !isProse && !repeats && fitting > body.length / 2;
}

const filled = (cells: string[]): number => cells.filter((cell) => cell.trim() !== '').length;

/** The delimiters that give several columns, the one that gives the most even table first. */
function candidates(head: string): { delimiter: string; rows: Row[]; width: number }[] {
  return DELIMITERS.flatMap((delimiter) => {
    const rows = firstRows(head, delimiter);
    const counts = new Map<number, number>();
    for (const { cells } of rows)
      if (cells.length > 1) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
    const [width = 0, count = 0] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [];
    // A title may hold any character, so a delimiter must split more rows than that.
    return count > 0 && (count > 1 || rows.length <= 2) ? [{ delimiter, rows, width, count }] : [];
  }).sort((a, b) => b.count - a.count || b.width - a.width);
}

/** The first row that fills the table's width. Only the first column may lack a name, as an index does. */
function findHeading(rows: Row[], width: number): Row | undefined {
  const used = Math.max(
    1,
    ...rows.filter(({ cells }) => cells.length === width).map(({ cells }) => usedWidth(cells)),
  );
  return rows.find(({ cells }) => usedWidth(cells) >= used && filled(cells.slice(1, used)) === used - 1);
}

function firstRows(head: string, delimiter: string): Row[] {
  const rows: Row[] = [];
  let line = 1;
  const collect = (cells: string[]): null => {
    if (usedWidth(cells) > 0 && rows.length < ROWS_CONSIDERED) rows.push({ line, cells });
    line += linesOf(cells);
    return null;
  };
  try {
    parse(Buffer.from(head, 'latin1'), {
      ...csvOptions(delimiter),
      to_line: 50 * ROWS_CONSIDERED,
      on_record: collect,
    });
  } catch (error) {
    // The head may end within a quoted cell. A real fault is named when the whole file is read.
    if (!(error instanceof CsvError)) throw error;
  }
  return rows;
}
