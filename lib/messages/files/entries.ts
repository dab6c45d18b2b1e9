/** Cuts a file into its entries as it streams by. Text here is Latin-1, one character a byte, until `decodeEntry`. */
import { isUtf8 } from 'node:buffer';
import { IMPORT_FORMAT_NAMES } from '@/lib/model/api/message-choices';
import type { Header, NewMessage } from '@/lib/model/message';
import { isRefusal, Refusal } from '@/lib/support/refusal';

export interface Entry {
  line: number;
  text: string;
}

export interface ImportedMessage extends NewMessage {
  line: number;
  key: Uint8Array | null;
  headers: Header[];
}

interface Splitter {
  push(chunk: string): Entry[];
  end(): Entry[];
}

export const BYTE_ORDER_MARK = /^\xef\xbb\xbf/;
export const MAX_ENTRY_BYTES = 16 * 1024 ** 2;

export function faultAt(line: number, fault: string): Refusal {
  return new Refusal('invalid_request', `Line ${line}: ${fault} Nothing was published.`);
}

function checkSize(line: number, text: string): void {
  if (text.length > MAX_ENTRY_BYTES)
    throw faultAt(line, `An entry may hold at most ${MAX_ENTRY_BYTES / 1024 ** 2} MiB.`);
}

export function decodeEntry({ line, text }: Entry): string {
  const bytes = Buffer.from(text, 'latin1');
  if (!isUtf8(bytes) || bytes.includes(0))
    throw faultAt(line, 'This is not UTF-8 text. Save the file as UTF-8.');
  return bytes.toString();
}

/** Lines end in any of the three ways, and blank ones are skipped. */
export class LineSplitter implements Splitter {
  private line = 0;
  private rest = '';
  private afterReturn = false;

  push(chunk: string): Entry[] {
    const lines = (this.afterReturn ? chunk.replace(/^\n/, '') : chunk).split(/\r\n|\n|\r/);
    this.afterReturn = chunk.endsWith('\r');
    lines[0] = this.rest + lines[0];
    checkSize(this.line + 1, lines[0]);
    this.rest = lines.pop()!;
    return lines.map((text) => ({ line: ++this.line, text })).filter(({ text }) => /[^ \t]/.test(text));
  }

  end(): Entry[] {
    return this.push('\n');
  }
}

/**
 * Gives the elements of one JSON array, or the objects and arrays that follow each other as jq prints them.
 * Each is as it was written, less its layout, so that no digit changes.
 */
export class JsonSplitter implements Splitter {
  private line = 1;
  /** An element's own bracket is the second. */
  private depth: number;
  private closed = false;
  private elements = 0;
  private inString = false;
  private escaped = false;
  private previous = '';
  private lastToken = '';
  private element: Entry = { line: 1, text: '' };

  constructor(private readonly kind: 'array' | 'values') {
    this.depth = kind === 'array' ? 0 : 1;
  }

  /** The first element, if the text holds all of it. */
  first(text: string): string | undefined {
    try {
      return this.push(text, 1)[0]?.text;
    } catch (error) {
      if (!isRefusal(error)) throw error;
      return undefined;
    }
  }

  push(chunk: string, most = Infinity): Entry[] {
    const entries: Entry[] = [];
    for (const character of chunk) {
      if (entries.length === most) break;
      if (character === '\r' || (character === '\n' && this.previous !== '\r')) this.line++;
      if (this.inString) this.readString(character);
      else if (!' \t\r\n'.includes(character)) this.readToken(character, entries);
      this.previous = character;
    }
    checkSize(this.element.line, this.element.text);
    return entries;
  }

  end(): Entry[] {
    if (this.kind === 'values' && this.element.text)
      throw faultAt(this.element.line, 'The JSON that starts here is never closed.');
    if (this.kind === 'array' && !this.closed)
      throw faultAt(this.element.text ? this.element.line : this.line, 'The JSON array is never closed.');
    return [];
  }

  private readString(character: string): void {
    this.element.text += character;
    this.inString = this.escaped || character !== '"';
    this.escaped = !this.escaped && character === '\\';
  }

  private readToken(character: string, entries: Entry[]): void {
    const { element } = this;
    if (this.closed)
      throw faultAt(
        this.line,
        `Text follows the end of the JSON array. If each array is a message, choose “${IMPORT_FORMAT_NAMES.jsonValues}” (format=jsonValues).`,
      );
    if (this.depth === 0) {
      if (character !== '[') throw faultAt(this.line, 'A JSON array starts with [.');
      this.depth = 1;
    } else if (this.depth === 1 && this.kind === 'values' && character !== '{' && character !== '[') {
      throw faultAt(this.line, 'Only a JSON object or array can start here, with no comma before it.');
    } else if (this.depth === 1 && (character === ',' || character === ']')) {
      if (element.text) entries.push(element);
      else if (character === ',' || this.elements > 0)
        throw faultAt(this.line, 'A comma has no element beside it.');
      this.elements++;
      this.closed = character === ']';
      this.element = { line: this.line, text: '' };
    } else {
      if (!element.text) element.line = this.line;
      // Without the space, `1 2` would pass for 12.
      else if (
        ' \t\r\n'.includes(this.previous) &&
        /[\w.+-]/.test(character) &&
        /[\w.+-]/.test(this.lastToken)
      )
        element.text += ' ';
      element.text += this.lastToken = character;
      this.inString = character === '"';
      if (character === '[' || character === '{') this.depth++;
      if ((character === ']' || character === '}') && this.depth > 1) this.depth--;
      if (this.kind === 'values' && this.depth === 1) {
        entries.push(element);
        this.element = { line: this.line, text: '' };
      }
    }
  }
}
