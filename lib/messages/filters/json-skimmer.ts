import { isUtf8 } from 'node:buffer';

/** Says that only a full parse can tell. */
export const UNSURE = Symbol('unsure');

/** An enum, since the bundler then writes the numbers in place. */
const enum Byte {
  QUOTE = 0x22,
  BACKSLASH = 0x5c,
  COLON = 0x3a,
  COMMA = 0x2c,
  OPEN_OBJECT = 0x7b,
  CLOSE_OBJECT = 0x7d,
  OPEN_LIST = 0x5b,
  CLOSE_LIST = 0x5d,
}
const FAULT = -1;
const MAX_DEPTH = 64;
const MAX_BYTES = 1024 ** 2;
/** A longer number may need a bigint. */
const MAX_NUMBER_LENGTH = 15;
const LITERALS = ['true', 'false', 'null'].map((word) => Buffer.from(word));
const ESCAPE = /^(["\\/bfnrt]|u[\da-fA-F]{4})/;

/** Whether four bytes are surely printable ASCII, and none a quote or a backslash. Any other sets a top bit here. */
function arePlain(word: number): boolean {
  const quotes = (word ^ 0x22222222) - 0x01010101;
  const backslashes = (word ^ 0x5c5c5c5c) - 0x01010101;
  return ((word | (word - 0x20202020) | quotes | backslashes) & 0x80808080) === 0;
}

/**
 * Takes one field from a JSON object without building the rest, which is most of the cost of a scan. It
 * checks the whole text, so it agrees with a parser wherever it is sure. Each `skip` gives where its part ends.
 */
export class JsonSkimmer {
  private readonly names: Buffer[];
  private bytes: Buffer = Buffer.alloc(0);
  /** All the memory that `bytes` lie in, which the values of a batch share, and where they start in it. */
  private words: DataView = new DataView(new ArrayBuffer(0));
  private memory: ArrayBufferLike | undefined;
  private origin = 0;
  private start = FAULT;
  private end = FAULT;
  private escapes = 0;
  private isAscii = true;

  constructor(names: string[]) {
    this.names = names.map((name) => Buffer.from(name));
  }

  /** Undefined where there is no such field. */
  read(bytes: Buffer): unknown {
    if (bytes[0] !== Byte.OPEN_OBJECT || bytes.length > MAX_BYTES) return UNSURE;
    this.bytes = bytes;
    if (bytes.buffer !== this.memory) this.words = new DataView((this.memory = bytes.buffer));
    this.origin = bytes.byteOffset;
    this.start = FAULT;
    this.escapes = 0;
    this.isAscii = true;
    const end = this.skipObject(0, 0, true);
    if (end === FAULT || this.skipSpace(end) < bytes.length || !(this.isAscii || isUtf8(bytes)))
      return UNSURE;
    if (this.start === FAULT) return undefined;
    if (bytes[this.start] === Byte.QUOTE && this.escapes === 0)
      return bytes.toString('utf8', this.start + 1, this.end - 1);
    if (bytes[this.start] !== Byte.QUOTE && this.end - this.start > MAX_NUMBER_LENGTH) return UNSURE;
    if (this.skipDigits(this.start) !== this.end)
      return JSON.parse(bytes.toString('utf8', this.start, this.end));
    let whole = 0;
    for (let at = this.start; at < this.end; at++) whole = 10 * whole + bytes[at]! - 0x30;
    return whole;
  }

  /** `isOnPath` says that the first `depth` names lead here. */
  private skipValue(at: number, depth: number, isOnPath: boolean): number {
    const byte = this.bytes[at];
    if (byte === Byte.QUOTE) return this.skipString(at);
    if (depth > MAX_DEPTH) return FAULT;
    if (byte === Byte.OPEN_OBJECT) return this.skipObject(at, depth, isOnPath);
    if (byte === Byte.OPEN_LIST) return this.skipList(at, depth);
    if (byte! <= 0x39) return this.skipNumber(at);
    for (const literal of LITERALS) if (this.holds(literal, at)) return at + literal.length;
    return FAULT;
  }

  private skipObject(open: number, depth: number, isOnPath: boolean): number {
    const { bytes, names } = this;
    const sought = isOnPath ? names[depth] : undefined;
    let at = this.skipSpace(open + 1);
    if (bytes[at] === Byte.CLOSE_OBJECT) return at + 1;
    while (bytes[at] === Byte.QUOTE) {
      const { escapes } = this;
      const nameEnd = this.skipString(at);
      // An escape could spell the name that is sought.
      if (nameEnd === FAULT || (sought && this.escapes > escapes)) return FAULT;
      const isSought = nameEnd - at - 2 === sought?.length && this.holds(sought, at + 1);
      const colon = this.skipSpace(nameEnd);
      if (bytes[colon] !== Byte.COLON) return FAULT;
      // Of repeated names, the last counts.
      if (isSought) this.start = FAULT;
      const start = this.skipSpace(colon + 1);
      const end = this.skipValue(start, depth + 1, isSought);
      if (end === FAULT) return FAULT;
      if (isSought && depth === names.length - 1) {
        this.start = start;
        this.end = end;
      }
      at = this.skipSpace(end);
      if (bytes[at] !== Byte.COMMA) return bytes[at] === Byte.CLOSE_OBJECT ? at + 1 : FAULT;
      at = this.skipSpace(at + 1);
    }
    return FAULT;
  }

  private skipList(open: number, depth: number): number {
    let at = this.skipSpace(open + 1);
    if (this.bytes[at] === Byte.CLOSE_LIST) return at + 1;
    while ((at = this.skipValue(at, depth + 1, false)) !== FAULT) {
      at = this.skipSpace(at);
      if (this.bytes[at] !== Byte.COMMA) return this.bytes[at] === Byte.CLOSE_LIST ? at + 1 : FAULT;
      at = this.skipSpace(at + 1);
    }
    return FAULT;
  }

  private skipString(open: number): number {
    const { bytes, words, origin } = this;
    for (let at = open + 1, { length } = bytes; at < length; at++) {
      while (at + 4 < length && arePlain(words.getInt32(origin + at, true))) at += 4;
      const byte = bytes[at]!;
      if (bytes[at] === Byte.QUOTE) return at + 1;
      if (byte < 0x20) return FAULT;
      if (byte >= 0x80) this.isAscii = false;
      else if (bytes[at] === Byte.BACKSLASH) {
        this.escapes++;
        if (!ESCAPE.test(bytes.toString('latin1', ++at, at + 5))) return FAULT;
      }
    }
    return FAULT;
  }

  private skipNumber(start: number): number {
    let at = this.is(start, '-') ? start + 1 : start;
    at = this.is(at, '0') ? at + 1 : this.skipDigits(at);
    if (at !== FAULT && this.is(at, '.')) at = this.skipDigits(at + 1);
    if (at !== FAULT && this.is(at, 'e', 'E')) at = this.skipDigits(at + (this.is(at + 1, '+', '-') ? 2 : 1));
    return at;
  }

  private skipDigits(start: number): number {
    let at = start;
    while (this.bytes[at]! >= 0x30 && this.bytes[at]! <= 0x39) at++;
    return at > start ? at : FAULT;
  }

  private skipSpace(start: number): number {
    const { bytes } = this;
    let at = start;
    while (
      at < bytes.length &&
      (bytes[at] === 0x20 || bytes[at] === 0x0a || bytes[at] === 0x0d || bytes[at] === 0x09)
    )
      at++;
    return at;
  }

  private is(at: number, character: string, other = character): boolean {
    return this.bytes[at] === character.charCodeAt(0) || this.bytes[at] === other.charCodeAt(0);
  }

  private holds(word: Buffer, at: number): boolean {
    for (let index = 0; index < word.length; index++)
      if (this.bytes[at + index] !== word[index]) return false;
    return true;
  }
}
