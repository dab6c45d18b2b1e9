import { isUtf8 } from 'node:buffer';

/** Says that only a full parse can tell. */
export const UNSURE = Symbol('unsure');

const [QUOTE, BACKSLASH, COLON, COMMA, OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST] = [
  0x22, 0x5c, 0x3a, 0x2c, 0x7b, 0x7d, 0x5b, 0x5d,
];
const FAULT = -1;
const MAX_DEPTH = 64;
const MAX_BYTES = 1024 ** 2;
/** A longer number may need a bigint. */
const MAX_NUMBER_LENGTH = 15;
const LITERALS = ['true', 'false', 'null'].map((word) => Buffer.from(word));
/** One look-up is faster than comparisons whose outcome changes with each space. */
const IS_PLAIN = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte >= 0x20 && byte < 0x80 && byte !== QUOTE && byte !== BACKSLASH),
);
const ESCAPE = /^(["\\/bfnrt]|u[\da-fA-F]{4})/;

/**
 * Takes one field from a JSON object without building the rest, which is most of the cost of a scan. It
 * checks the whole text, so it agrees with a parser wherever it is sure. Each `skip` gives where its part ends.
 */
export class JsonSkimmer {
  private readonly names: Buffer[];
  private bytes: Buffer = Buffer.alloc(0);
  private start = FAULT;
  private end = FAULT;
  private escapes = 0;
  private isAscii = true;

  constructor(names: string[]) {
    this.names = names.map((name) => Buffer.from(name));
  }

  /** Undefined where there is no such field. */
  read(bytes: Buffer): unknown {
    if (bytes[0] !== OPEN_OBJECT || bytes.length > MAX_BYTES) return UNSURE;
    this.bytes = bytes;
    this.start = FAULT;
    this.escapes = 0;
    this.isAscii = true;
    const end = this.skipObject(0, 0, true);
    if (end === FAULT || this.skipSpace(end) < bytes.length || !(this.isAscii || isUtf8(bytes)))
      return UNSURE;
    if (this.start === FAULT) return undefined;
    if (bytes[this.start] === QUOTE && this.escapes === 0)
      return bytes.toString('utf8', this.start + 1, this.end - 1);
    const isExact = bytes[this.start] === QUOTE || this.end - this.start <= MAX_NUMBER_LENGTH;
    return isExact ? JSON.parse(bytes.toString('utf8', this.start, this.end)) : UNSURE;
  }

  /** `isOnPath` says that the first `depth` names lead here. */
  private skipValue(at: number, depth: number, isOnPath: boolean): number {
    const byte = this.bytes[at];
    if (byte === QUOTE) return this.skipString(at);
    if (depth > MAX_DEPTH) return FAULT;
    if (byte === OPEN_OBJECT) return this.skipObject(at, depth, isOnPath);
    if (byte === OPEN_LIST) return this.skipList(at, depth);
    if (byte! <= 0x39) return this.skipNumber(at);
    for (const literal of LITERALS) if (this.holds(literal, at)) return at + literal.length;
    return FAULT;
  }

  private skipObject(open: number, depth: number, isOnPath: boolean): number {
    const { bytes, names } = this;
    const sought = isOnPath ? names[depth] : undefined;
    let at = this.skipSpace(open + 1);
    if (bytes[at] === CLOSE_OBJECT) return at + 1;
    while (bytes[at] === QUOTE) {
      const { escapes } = this;
      const nameEnd = this.skipString(at);
      // An escape could spell the name that is sought.
      if (nameEnd === FAULT || (sought && this.escapes > escapes)) return FAULT;
      const isSought = nameEnd - at - 2 === sought?.length && this.holds(sought, at + 1);
      const colon = this.skipSpace(nameEnd);
      if (bytes[colon] !== COLON) return FAULT;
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
      if (bytes[at] !== COMMA) return bytes[at] === CLOSE_OBJECT ? at + 1 : FAULT;
      at = this.skipSpace(at + 1);
    }
    return FAULT;
  }

  private skipList(open: number, depth: number): number {
    let at = this.skipSpace(open + 1);
    if (this.bytes[at] === CLOSE_LIST) return at + 1;
    while ((at = this.skipValue(at, depth + 1, false)) !== FAULT) {
      at = this.skipSpace(at);
      if (this.bytes[at] !== COMMA) return this.bytes[at] === CLOSE_LIST ? at + 1 : FAULT;
      at = this.skipSpace(at + 1);
    }
    return FAULT;
  }

  private skipString(open: number): number {
    const { bytes } = this;
    for (let at = open + 1, { length } = bytes; at < length; at++) {
      const byte = bytes[at]!;
      if (IS_PLAIN[byte] === 1) continue;
      if (byte === QUOTE) return at + 1;
      if (byte < 0x20) return FAULT;
      if (byte >= 0x80) this.isAscii = false;
      else {
        this.escapes++;
        if (!ESCAPE.test(bytes.toString('latin1', ++at, at + 5))) return FAULT;
      }
    }
    return FAULT;
  }

  private skipNumber(start: number): number {
    const is = (at: number, characters: string): boolean =>
      this.bytes[at] === characters.charCodeAt(0) || this.bytes[at] === characters.charCodeAt(1);
    let at = is(start, '-') ? start + 1 : start;
    at = is(at, '0') ? at + 1 : this.skipDigits(at);
    if (at !== FAULT && is(at, '.')) at = this.skipDigits(at + 1);
    if (at !== FAULT && is(at, 'eE')) at = this.skipDigits(at + (is(at + 1, '+-') ? 2 : 1));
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

  private holds(word: Buffer, at: number): boolean {
    for (let index = 0; index < word.length; index++)
      if (this.bytes[at + index] !== word[index]) return false;
    return true;
  }
}
