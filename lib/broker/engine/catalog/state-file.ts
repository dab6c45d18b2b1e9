/**
 * A node's copy of the broker's state: lines of `<CRC-32C in hex> <JSON>`. It opens with every
 * entry, on one line or more, and each later line holds the changes of one generation.
 */
import { join } from 'node:path';
import { crc32c } from '@node-rs/crc32';
import { type Disk, readWhole } from '../storage/disk';
import { runToEnd } from '../time-slices';

/** Values as JSON text, by table and key. In a set of changes, null deletes. */
export type Entries<Value = string> = Map<string, Map<string, Value>>;

export interface StateCopy {
  clusterId: string;
  generation: number;
  entries: Entries;
  /** A line is unreadable in a way that no crash explains. The copy stops before it. */
  damaged: boolean;
}

interface Line {
  clusterId: string;
  generation: number;
  /** The opening entries go on in the next line. */
  more?: true;
  tables: Record<string, [string, unknown][]>;
}

const CRC_DIGITS = 8;
/** A large state would not fit in one string, nor its encoding in one turn. */
const FULL_LINE_LENGTH = 256 * 1024;

export function statePath(nodeDirectory: string): string {
  return join(nodeDirectory, 'state.log');
}

export function tableIn<Value>(entries: Entries<Value>, name: string): Map<string, Value> {
  return entries.get(name) ?? entries.set(name, new Map()).get(name)!;
}

export function applyChanges(entries: Entries, changes: Entries<string | null>): void {
  for (const [name, changed] of changes) {
    const table = tableIn(entries, name);
    for (const [key, json] of changed) {
      if (json === null) table.delete(key);
      else table.set(key, json);
    }
  }
}

export function encodeState(clusterId: string, generation: number, entries: Entries): Buffer {
  return Buffer.concat([...encodeOpeningLines(clusterId, generation, entries)]);
}

export function* encodeOpeningLines(
  clusterId: string,
  generation: number,
  entries: Entries,
): Generator<Buffer> {
  let part: Entries = new Map();
  let length = 0;
  for (const [name, table] of entries) {
    for (const [key, value] of table) {
      tableIn(part, name).set(key, value);
      if ((length += key.length + value.length) < FULL_LINE_LENGTH) continue;
      yield encodeLine({ clusterId, generation, more: true }, part);
      part = new Map();
      length = 0;
    }
  }
  yield encodeLine({ clusterId, generation }, part);
}

export function encodeLine(head: Omit<Line, 'tables'>, entries: Entries<string | null>): Buffer {
  const pieces: Buffer[] = [];
  runToEnd(encodingLine(head, entries, pieces));
  return Buffer.concat(pieces);
}

/** Fills `pieces` with one line. A long line comes in several, and may pause between them. */
export function* encodingLine(
  head: Omit<Line, 'tables'>,
  entries: Entries<string | null>,
  pieces: Buffer[],
): Generator<void> {
  // The checksum is filled in last.
  let text = `${' '.repeat(CRC_DIGITS)} ${JSON.stringify(head).slice(0, -1)},"tables":{`;
  let crc = 0;
  const endPiece = (ending = ''): void => {
    const piece = Buffer.from(text + ending);
    crc = crc32c(piece.subarray(pieces.length === 0 ? CRC_DIGITS + 1 : 0, piece.length - ending.length), crc);
    pieces.push(piece);
    text = '';
  };
  for (const [index, [name, table]] of [...entries].entries()) {
    text += `${index > 0 ? ',' : ''}${JSON.stringify(name)}:[`;
    let comma = '';
    for (const [key, value] of table) {
      if (text.length >= FULL_LINE_LENGTH) yield endPiece();
      text += `${comma}[${JSON.stringify(key)},${value}]`;
      comma = ',';
    }
    text += ']';
  }
  text += '}}';
  endPiece('\n');
  pieces[0]!.write(inHex(crc));
}

/** Null when the node has no copy, or its opening entries are not all readable. */
export function readStateCopy(disk: Disk, nodeDirectory: string): StateCopy | null {
  const lines = splitLines(readWhole(disk, statePath(nodeDirectory)));
  const entries: Entries = new Map();
  let copy: StateCopy | null = null;
  for (const [index, text] of lines.entries()) {
    const json = text.slice(CRC_DIGITS + 1);
    if (!json || !text.startsWith(inHex(crc32c(json)))) {
      // A crash leaves the last line cut short, or with pages that were never written.
      const isTorn = index === lines.length - 1 || (index === lines.length - 2 && text.includes('\0'));
      return copy && { ...copy, damaged: !isTorn };
    }
    const { clusterId, generation, more, tables } = JSON.parse(json) as Line;
    for (const [name, pairs] of Object.entries(tables)) {
      const table = tableIn(entries, name);
      for (const [key, value] of pairs) {
        if (value === null) table.delete(key);
        else table.set(key, JSON.stringify(value));
      }
    }
    if (!more) copy = { clusterId, generation, entries, damaged: false };
  }
  return copy;
}

/** The whole file may be longer than a string can be. */
function splitLines(bytes: Buffer): string[] {
  const lines = [];
  let start = 0;
  for (let end; (end = bytes.indexOf('\n', start)) >= 0; start = end + 1)
    lines.push(bytes.toString('utf8', start, end));
  return [...lines, bytes.toString('utf8', start)];
}

function inHex(crc: number): string {
  return crc.toString(16).padStart(CRC_DIGITS, '0');
}
