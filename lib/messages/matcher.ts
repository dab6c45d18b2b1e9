import type { MessageFilter } from '@/lib/model/api/messages';
import type { StoredMessage } from '@/lib/model/message';
import { Refusal } from '@/lib/support/refusal';
import { asBuffer } from './bytes';
import { type Decoded, decodeKey, type Decoders } from './decoders/decoder';
import { compileExpression, type Expression } from './expression';
import { NO_POSITION } from './present';

export function isFiltered({ text, key, header, filter }: MessageFilter): boolean {
  return Boolean(text || header || filter) || key !== undefined;
}

/** As a list of problems, which is empty if there was no failure. */
export function describeFilterFailure(failure: string | undefined): string[] {
  return failure ? [`The filter failed on some messages, which count as no match: ${failure}.`] : [];
}

/** A message whose schema cannot be had just now may well match, so the scan must not pass it. */
function unlessOutage<Result extends Decoded | undefined>(decoded: Result): Result {
  if (decoded?.outage) throw new Refusal('unavailable', decoded.problem!);
  return decoded;
}

/** Tests messages against a filter, cheapest part first. */
export class Matcher {
  /** Bytes that the record of any match must hold, so that the rest need not be taken apart. */
  readonly needle: Buffer | undefined;
  /** Why the filter first failed on a message. */
  failure: string | undefined;
  private readonly text: Buffer | undefined;
  private readonly key: Buffer | undefined;
  private readonly header: { name: string; value?: Buffer } | undefined;
  private readonly expression: Expression | undefined;

  constructor(
    private readonly filter: MessageFilter,
    private readonly decoders: Decoders,
  ) {
    this.text = filter.text ? Buffer.from(filter.text) : undefined;
    this.key = filter.key === undefined ? undefined : Buffer.from(filter.key);
    const [, name, value] = /^([^=]+)(?:=(.*))?$/s.exec(filter.header ?? '') ?? [null, filter.header];
    this.header = name
      ? { name, value: typeof value === 'string' ? Buffer.from(value) : undefined }
      : undefined;
    this.expression = filter.filter ? compileExpression(filter.filter) : undefined;
    const needles = [
      decoders.key ? undefined : this.key,
      this.header?.value,
      name ? Buffer.from(name) : undefined,
      decoders.key || decoders.value.hasSchema() ? undefined : this.text,
    ];
    this.needle = needles.find((needle) => needle?.length);
  }

  /** Await `prepare` first, where it gives a promise. */
  matches(message: StoredMessage): boolean {
    const { header, text, expression, decoders } = this;
    if (
      header &&
      !message.headers.some(
        (each) =>
          each.name === header.name && (!header.value || (each.value && header.value.equals(each.value))),
      )
    )
      return false;
    if (this.key && !this.hasKey(message, this.key)) return false;

    let decoded = undefined as Decoded | undefined;
    const value = (): Decoded => (decoded ??= unlessOutage(decoders.value.decode(message)));
    const saysText = (part: Decoded | undefined): boolean =>
      part?.toJson?.().includes(this.filter.text!) ?? false;
    const hasText =
      !text ||
      this.holdsText(message, text) ||
      (decoders.value.hasSchema(message) && saysText(value())) ||
      saysText(this.decodeKey(message));
    const result =
      hasText &&
      (expression?.(message, { key: () => this.decodeKey(message)?.data, value: () => value().data }) ??
        true);
    if (result === true) return true;
    const failure = decoded?.problem?.replace(/\.$/, '') ?? result;
    const { partition, offset } = message;
    if (failure)
      this.failure ??=
        offset === NO_POSITION ? failure : `${failure} (first at partition ${partition}, offset ${offset})`;
    return false;
  }

  prepare(message: StoredMessage): Promise<unknown> | undefined {
    const readsValue = this.text ?? this.expression;
    const forKey = (readsValue ?? this.key) && this.decoders.key?.prepare(message);
    const forValue = readsValue && this.decoders.value.prepare(message);
    return forKey && forValue ? Promise.all([forKey, forValue]) : (forKey ?? forValue);
  }

  private decodeKey(message: StoredMessage): Decoded | undefined {
    return unlessOutage(decodeKey(this.decoders, message));
  }

  /** A key with a schema goes by its JSON, and one that is a string by that string. */
  private hasKey(message: StoredMessage, wanted: Buffer): boolean {
    if (message.key && wanted.equals(message.key)) return true;
    const decoded = this.decodeKey(message);
    return decoded !== undefined && [decoded.data, decoded.toJson?.()].includes(this.filter.key);
  }

  private holdsText({ key, value, headers }: StoredMessage, text: Buffer): boolean {
    const holds = (bytes: Uint8Array | null): boolean => bytes !== null && asBuffer(bytes).includes(text);
    return (
      holds(value) ||
      holds(key) ||
      headers.some((header) => header.name.includes(this.filter.text!) || holds(header.value))
    );
  }
}
