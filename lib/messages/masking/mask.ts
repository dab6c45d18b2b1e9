/** Rewrites a message without its personal data. This runs in a worker, before anything else looks at it. */
import { isUtf8 } from 'node:buffer';
import { createHmac } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { MaskRule } from '@/lib/model/api/masking';
import type { StoredMessage } from '@/lib/model/message';
import { asBuffer } from '../bytes';
import { decodeKey, type Decoders } from '../decoders/decoder';
import { type OrderedJson, parseOrderedJson, toJsonText } from '@/lib/wire/schemas/json';
import { readPrefix, schemaHeaderName } from '../decoders/schema-id';
import { unlessOutage } from '../filters/message-fields';

type Show = MaskRule['show'];

export interface Masking {
  fields: { field: string; show: Show }[];
  hashKey: string;
}

/** What is left to find of a rule's field, on the way down a message. */
interface Search {
  steps: string[];
  show: Show;
}

const HIDDEN = '[masked]';
const WITHHELD = '[withheld: it cannot be parsed, and may hold a masked field]';
/** The last four of fewer characters than this would give away too much. */
const SHORTEST_FOR_LAST4 = 8;
const STRUCTURED = /^\s*[{[]\s*["{[]/;
const SCHEMA_HEADERS = [schemaHeaderName('key'), schemaHeaderName('value')];

/** `card_number`, `cardNumber` and `Card-Number` are one name, and `"a.b"` is `b` within `a`. */
function stepsOf(name: string): string[] {
  return name
    .toLowerCase()
    .replace(/[\s_-]|\[\*?\]/g, '')
    .split('.');
}

/** Messages repeat their names, and taking one apart costs more than masking its field. */
const knownSteps = new LRUCache<string, string[]>({
  maxSize: 100_000,
  sizeCalculation: (_, name) => name.length + 20,
  memoMethod: stepsOf,
});

/** Other names may come between a rule's own, so that no envelope or union hides a field from it. */
function enter(searches: Search[], name: string): Search[] {
  return knownSteps
    .memo(name)
    .reduce(
      (all, step) =>
        all.map((search) =>
          search.steps[0] === step ? { ...search, steps: search.steps.slice(1) } : search,
        ),
      searches,
    );
}

/** Two rules that show different things would together show more than either allows. */
function verdictOf(searches: Search[]): Show | undefined {
  if (searches.every(({ steps }) => steps.length > 0)) return undefined;
  const [show, other] = new Set(searches.filter(({ steps }) => steps.length === 0).map(({ show }) => show));
  return other ? 'nothing' : show;
}

export class Mask {
  private readonly searches: Search[];
  private readonly coversValues: boolean;

  /** `decoders` must be the topic's own: under a schema of the reader's choice, a field has another name. */
  constructor(
    private readonly masking: Masking,
    private readonly decoders: Decoders,
  ) {
    this.searches = masking.fields.map(({ field, show }) => ({ steps: stepsOf(field), show }));
    this.coversValues = this.searches.some(({ steps }) => steps[0] !== 'key' && steps[0] !== 'headers');
  }

  /** What had a schema becomes plain JSON, since a mask fits few of a schema's types. */
  async apply(message: StoredMessage): Promise<StoredMessage> {
    await this.decoders.key?.prepare(message);
    await this.decoders.value.prepare(message);
    const inHeaders = enter(this.searches, 'headers');
    return {
      ...message,
      key: message.key && this.maskKey(message, asBuffer(message.key)),
      value: message.value && this.maskValue(message, asBuffer(message.value)),
      headers: message.headers
        .filter(({ name }) => !SCHEMA_HEADERS.includes(name))
        .map(({ name, value }) => ({
          name,
          value: value && this.maskBytes(asBuffer(value), enter(inHeaders, name)),
        })),
    };
  }

  private maskKey(message: StoredMessage, bytes: Buffer): Buffer {
    const searches = enter(this.searches, 'key');
    const decoded = unlessOutage(decodeKey(this.decoders, message));
    if (decoded?.toJson && !decoded.problem) return this.maskJson(decoded.toJson(), searches);
    // A small number starts with zeros too, and is no schema's id.
    const hasSchema = decoded ?? (bytes.length > 8 && readPrefix(bytes));
    return hasSchema && !verdictOf(searches) ? Buffer.from(WITHHELD) : this.maskBytes(bytes, searches);
  }

  private maskValue(message: StoredMessage, bytes: Buffer): Buffer {
    const searches = enter(this.searches, 'value');
    const { format, data, problem, toJson } = unlessOutage(this.decoders.value.decode(message));
    const json = problem ? undefined : format === 'json' ? bytes.toString() : toJson?.();
    const hasFields = typeof data === 'object' && !(data instanceof Uint8Array);
    if (json !== undefined && (hasFields || !this.coversValues)) return this.maskJson(json, searches);
    return this.coversValues && !verdictOf(searches)
      ? Buffer.from(WITHHELD)
      : this.maskBytes(bytes, searches);
  }

  private maskJson(json: string, searches: Search[]): Buffer {
    try {
      return Buffer.from(toJsonText(this.walk(parseOrderedJson(json.trimStart()), searches)));
    } catch {
      // It nests deeper than the stack.
      return Buffer.from(WITHHELD);
    }
  }

  private maskBytes(bytes: Buffer, searches: Search[]): Buffer {
    const show = verdictOf(searches);
    if (isUtf8(bytes)) return Buffer.from(this.maskText(bytes.toString(), searches));
    return show ? Buffer.from(this.conceal(bytes.toString('hex'), show)) : bytes;
  }

  /** Envelopes often carry their JSON as a string. */
  private maskText(text: string, searches: Search[]): string {
    const show = verdictOf(searches);
    if (show) return this.conceal(text, show);
    return STRUCTURED.test(text) ? this.maskJson(text, searches).toString() : text;
  }

  private walk(data: OrderedJson, searches: Search[]): OrderedJson {
    if (data === null) return null;
    if (typeof data === 'string') return this.maskText(data, searches);
    if (Array.isArray(data)) return data.map((item) => this.walk(item, searches));
    const show = verdictOf(searches);
    if (show)
      return this.conceal(toJsonText(data), data instanceof Map && show === 'last4' ? 'nothing' : show);
    if (!(data instanceof Map)) return data;
    return new Map(Array.from(data, ([name, value]) => [name, this.walk(value, enter(searches, name))]));
  }

  private conceal(text: string, show: Show): string {
    if (show === 'hash')
      return `#${createHmac('sha256', this.masking.hashKey).update(text).digest('hex').slice(0, 20)}`;
    const characters = show === 'last4' ? Array.from(text.slice(-2 * SHORTEST_FOR_LAST4)) : [];
    return characters.length < SHORTEST_FOR_LAST4 ? HIDDEN : `****${characters.slice(-4).join('')}`;
  }
}
