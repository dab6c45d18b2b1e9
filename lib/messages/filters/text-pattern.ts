import type { RE2JS } from 're2js';
import { unescapeJson } from '@/lib/model/json-escapes';
import type { MessageFilter } from '@/lib/model/api/messages';
import { Refusal } from '@/lib/support/refusal';
import { messageOf } from '@/lib/support/words';
import { asBuffer } from '../bytes';

const BACKSLASH = 0x5c;
const MAX_MARKS = 8;
const MAX_MARK_LENGTH = 1024;

/** The `text` of a filter. It also finds what JSON hides behind escapes, as Python writes `ö` as `\u00f6`. */
export class TextPattern {
  private readonly needles: Buffer[] | undefined;

  private constructor(
    private readonly pattern: RegExp | RE2JS,
    /** An accented letter may be one character or two. Undefined unless the text must occur exactly. */
    readonly spellings?: string[],
  ) {
    this.needles = spellings?.map((spelling) => Buffer.from(spelling));
  }

  static async compile({ text = '', ignoreCase, regex }: MessageFilter): Promise<TextPattern> {
    if (regex) return new TextPattern(await compileLinear(text, ignoreCase));
    const spellings = [...new Set([text, text.normalize('NFC'), text.normalize('NFD')])];
    // A native pattern is faster, and safe where it holds nothing but literal text.
    const quoted = spellings.map((spelling) => spelling.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
    const pattern = new RegExp(quoted.join('|'), ignoreCase ? 'iu' : 'u');
    return new TextPattern(pattern, ignoreCase ? undefined : spellings);
  }

  isIn(text: string): boolean {
    return this.pattern.test(text) || (text.includes('\\') && this.pattern.test(unescapeJson(text)));
  }

  isInBytes(bytes: Uint8Array | null): boolean {
    if (!bytes) return false;
    const buffer = asBuffer(bytes);
    if (this.needles?.some((needle) => buffer.includes(needle))) return true;
    return (!this.needles || buffer.includes(BACKSLASH)) && this.isIn(buffer.toString());
  }

  /** The first few different pieces of these texts that match, for a page to mark. */
  marksIn(texts: string[]): string[] {
    const marks = new Set<string>();
    for (const text of texts.flatMap((each) => (each.includes('\\') ? [each, unescapeJson(each)] : each))) {
      for (const match of this.firstMatches(text)) if (match) marks.add(match.slice(0, MAX_MARK_LENGTH));
    }
    return [...marks].slice(0, MAX_MARKS);
  }

  private *firstMatches(text: string): Iterable<string | null | undefined> {
    const { pattern } = this;
    if (pattern instanceof RegExp) {
      const everywhere = new RegExp(pattern, `${pattern.flags}g`);
      for (let count = 0, match; count < MAX_MARKS && (match = everywhere.exec(text)); count++)
        yield match[0];
    } else {
      const matcher = pattern.matcher(text);
      for (let count = 0; count < MAX_MARKS && matcher.find(); count++) yield matcher.group();
    }
  }
}

async function compileLinear(source: string, ignoreCase = false): Promise<RE2JS> {
  const { RE2JS } = await import('re2js');
  try {
    return RE2JS.compile(source, ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
  } catch (error) {
    throw new Refusal(
      'invalid_request',
      `text: This is not a regular expression in RE2’s syntax, which has no lookaround or backreferences (${messageOf(error)}).`,
    );
  }
}
