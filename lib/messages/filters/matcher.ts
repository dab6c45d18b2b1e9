import { isEqual } from 'es-toolkit';
import type { MessageFilter } from '@/lib/model/api/messages';
import type { FieldPath } from '@/lib/model/field-path';
import { NO_POSITION, type StoredMessage } from '@/lib/model/message';
import type { Decoded, Decoders } from '../decoders/decoder';
import type { Mask } from '../masking/mask';
import { requiredText, rulesOut } from './conditions';
import type { Expression } from './expression';
import type { FilterFailure } from './failure';
import { type FieldReader, fieldReader } from './field-reader';
import { MessageFields } from './message-fields';
import { Prefilter } from './prefilter';
import type { TextPattern } from './text-pattern';

/** With more choices than this, searching for each costs more than it saves. */
const MAX_NEEDLES = 8;

/** Tests messages against a filter, cheapest part first. */
export class Matcher {
  readonly prefilter: Prefilter | undefined;
  /** Why the filter first failed on a message. */
  failure: FilterFailure | undefined;
  private readonly key: Buffer | undefined;
  private readonly header: { name: string; value?: Buffer } | undefined;
  /** Tries the expression's first comparison, where that needs only one field. */
  private readonly failsAtOnce: ((fields: MessageFields) => boolean) | undefined;

  constructor(
    private readonly filter: MessageFilter,
    private readonly text: TextPattern | undefined,
    private readonly expression: Expression | undefined,
    readonly decoders: Decoders,
    /** To be applied to each message before it is given to `prepare` or `match`. */
    readonly mask?: Mask,
  ) {
    this.key = filter.key === undefined ? undefined : Buffer.from(filter.key);
    const [, name, value] = /^([^=]+)(?:=(.*))?$/s.exec(filter.header ?? '') ?? [null, filter.header];
    this.header = name
      ? { name, value: typeof value === 'string' ? Buffer.from(value) : undefined }
      : undefined;
    const [choices = []] = expression?.conditions ?? [];
    const path = choices[0]?.path;
    if (path && choices.every((choice) => isEqual(choice.path, path))) {
      const read = this.readerOf(path);
      this.failsAtOnce = (fields) => {
        const field = read(fields);
        return choices.every((condition) => rulesOut(condition, field));
      };
    }
    // A prefilter looks at the stored bytes.
    this.prefilter = mask ? undefined : this.choosePrefilter();
  }

  /** Fetches the schemas that `match` needs. It gives a promise only when it has to wait. */
  prepare(message: StoredMessage, wantsAll = false): Promise<unknown> | undefined {
    const readsValue = wantsAll || (this.text ?? this.expression) !== undefined;
    const forKey = readsValue || this.key ? this.decoders.key?.prepare(message) : undefined;
    const forValue = readsValue ? this.decoders.value.prepare(message) : undefined;
    return forKey && forValue ? Promise.all([forKey, forValue]) : (forKey ?? forValue);
  }

  /** Gives the fields of a message that matches, so that nothing is decoded twice. */
  match(message: StoredMessage): MessageFields | undefined {
    if (!this.hasHeader(message)) return undefined;
    const fields = new MessageFields(message, this.decoders);
    const result = this.hasKey(fields) && this.hasText(fields) && this.evaluate(fields);
    if (result === true) return fields;
    this.noteFailure(fields, result || undefined);
    return undefined;
  }

  readerOf(path: FieldPath): FieldReader {
    const isJson = (this.filter.decoder ?? 'json') === 'json';
    return fieldReader(path, (message) => isJson && !this.decoders.value.hasSchema(message));
  }

  /** Notes a value that could not be decoded, or else the reason that is given. */
  noteFailure({ message: { partition, offset }, problem }: MessageFields, otherwise?: string): void {
    const reason = problem?.replace(/\.$/, '') ?? otherwise;
    if (!reason || this.failure?.undecoded || (this.failure && !problem)) return;
    const place = offset === NO_POSITION ? '' : ` (first at partition ${partition}, offset ${offset})`;
    this.failure = { reason: reason + place, undecoded: problem !== undefined };
  }

  /** The part of the filter that is likely to leave the fewest records. */
  private choosePrefilter(): Prefilter | undefined {
    const { filter, header, decoders } = this;
    if (filter.key)
      return decoders.key ? Prefilter.forText([filter.key], true) : Prefilter.forBytes(filter.key);
    if (header?.value?.length) return Prefilter.forBytes(header.value.toString());
    if (!decoders.value.isChosenCodec) {
      const spellings = this.text?.spellings;
      if (spellings) return Prefilter.forText(spellings, decoders.value.hasSchema());
      const shortest = (texts: string[]): number => Math.min(...texts.map(({ length }) => length));
      const [literals] = (this.expression?.conditions ?? [])
        .map((choices) => choices.map((condition) => requiredText(condition) ?? ''))
        .filter((texts) => shortest(texts) > 0 && texts.length <= MAX_NEEDLES)
        .sort((a, b) => shortest(b) - shortest(a));
      if (literals) return Prefilter.forText(literals, true);
    }
    return header && Prefilter.forBytes(header.name);
  }

  private hasHeader({ headers }: StoredMessage): boolean {
    const wanted = this.header;
    return (
      !wanted ||
      headers.some(
        ({ name, value }) => name === wanted.name && (!wanted.value || (value && wanted.value.equals(value))),
      )
    );
  }

  /** A key with a schema goes by its JSON, and one that is a string by that string. */
  private hasKey(fields: MessageFields): boolean {
    const { key } = fields.message;
    if (!this.key || (key && this.key.equals(key))) return true;
    const decoded = fields.decodedKey();
    return decoded !== undefined && [decoded.data, decoded.toJson?.()].includes(this.filter.key);
  }

  private hasText(fields: MessageFields): boolean {
    const { text } = this;
    if (!text) return true;
    const { message } = fields;
    const isInJson = (part: Decoded | undefined): boolean =>
      part?.toJson !== undefined && text.isIn(part.toJson());
    return (
      text.isInBytes(message.value) ||
      text.isInBytes(message.key) ||
      message.headers.some(({ name, value }) => text.isIn(name) || text.isInBytes(value)) ||
      (this.decoders.value.hasSchema(message) && isInJson(fields.decodedValue())) ||
      isInJson(fields.decodedKey())
    );
  }

  private evaluate(fields: MessageFields): boolean | string {
    const { expression } = this;
    if (!expression) return true;
    if (this.failsAtOnce?.(fields)) return false;
    const isRuledOut = expression.conditions.some((choices) =>
      choices.every((condition) => rulesOut(condition, fields.at(condition.path))),
    );
    return !isRuledOut && expression.evaluate(fields);
  }
}
