import type { RecordCursor } from '@/lib/wire/records/record-cursor';

/** Ends the name of each header that says which schema a message was written with. */
const SCHEMA_HEADER = '_schema_id';

/**
 * Bytes of which every match holds at least one. One search through a whole batch then finds the few
 * records that are worth taking apart.
 */
export class Prefilter {
  private readonly needles: Buffer[];
  /** For each needle, where it next occurs in the batch. */
  private hits: number[] = [];
  private nextHit = 0;

  private constructor(
    texts: string[],
    /** Whether a binary key or value may match once it is decoded, whatever its bytes are. */
    private readonly keepsBinary: boolean,
  ) {
    this.needles = [...new Set(texts)].map((text) => Buffer.from(text));
  }

  static forBytes(text: string): Prefilter {
    return new Prefilter([text], false);
  }

  /** For texts that may also be spelt with JSON's escapes or, with `decodes`, come out of a binary format. */
  static forText(texts: string[], decodes: boolean): Prefilter {
    const escape = texts.some((text) => /["\\/\p{Cc}]/u.test(text)) ? '\\' : '\\u';
    return new Prefilter([...texts, escape, ...(decodes ? [SCHEMA_HEADER] : [])], decodes);
  }

  /** Starts on a batch. */
  open({ bytes }: RecordCursor): void {
    this.hits = this.needles.map(() => -1);
    this.searchFrom(bytes, 0);
  }

  /** Whether any of the batch's further records may match. */
  get hasMore(): boolean {
    return this.keepsBinary || this.nextHit < Infinity;
  }

  /** Call it for each record in turn. */
  keeps(record: RecordCursor): boolean {
    const { bytes, recordEnd } = record;
    if (this.nextHit < recordEnd) {
      this.searchFrom(bytes, recordEnd);
      return true;
    }
    if (!this.keepsBinary) return false;
    // A schema's id starts with a zero, and a document of MessagePack with a high byte.
    const first = record.valueLength > 0 ? bytes[record.valueStart]! : 1;
    return first === 0 || first >= 0x80 || (record.keyLength > 0 && bytes[record.keyStart] === 0);
  }

  private searchFrom(bytes: Buffer, position: number): void {
    this.nextHit = Infinity;
    this.needles.forEach((needle, index) => {
      if (this.hits[index]! < position) {
        const found = bytes.indexOf(needle, position);
        this.hits[index] = found < 0 ? Infinity : found;
      }
      this.nextHit = Math.min(this.nextHit, this.hits[index]!);
    });
  }
}
