import { isUtf8 } from 'node:buffer';
import type { Reading } from '@/lib/model/api/messages';
import type { StoredMessage } from '@/lib/model/message';
import { messageOf } from '@/lib/support/words';
import { asBuffer } from '../bytes';
import { type Codec, RegistryOutage } from './codec';
import { parseExactJson, toJsonText } from '@/lib/wire/schemas/json';
import { looksLikeMsgpack, msgpack } from './msgpack';
import { type Part, readPrefix, readSchemaHeader, type SchemaId, subjectOf } from './schema-id';
import type { SchemaRegistry } from './schema-registry';

export interface Decoded extends Omit<Reading, 'json'> {
  /** JSON data; or the text, or the bytes, of a value that holds nothing more. */
  data: unknown;
  /** Gives the data as JSON, where it came out of a binary form and so says more than the bytes do. */
  toJson?: () => string;
  /** Whether the problem is a registry that did not answer. */
  outage?: boolean;
}

export const PLAIN_DECODERS = { json: 'JSON', text: 'Text', binary: 'Hex' };
export type PlainDecoder = keyof typeof PLAIN_DECODERS;

/** Data takes up to fifty times the room of its bytes, and a thread that outgrows its heap can end the process. */
const MAX_DECODED_BYTES = 8 * 1024 ** 2;

const BYTE_ORDER_MARK = /^\uFEFF/;

function plain(format: Decoded['format'], data: unknown, problem: string | null = null): Decoded {
  return { format, data, problem, schema: null, encoder: null };
}

function undecoded(bytes: Buffer, problem: string | null = null): Decoded {
  return isUtf8(bytes) && bytes[0] !== 0
    ? plain('text', bytes.toString(), problem)
    : plain('binary', bytes, problem);
}

function attempt(bytes: Buffer, codec: Codec, inHeader?: Buffer): Decoded {
  try {
    const { data, toJson, type, problem = null } = codec.decode(bytes, inHeader);
    // With no schema to go by, its JSON would not turn back into bytes, dates or floats.
    const untyped = codec.schema === null;
    return {
      format: codec.format,
      schema: type ? `${codec.schema}, ${type}` : codec.schema,
      // An encoder writes a prefix, which the header would contradict.
      encoder: problem || untyped || inHeader ? null : type ? `${codec.id}#${type}` : codec.id,
      data,
      problem,
      toJson: toJson ?? (() => toJsonText(data)),
    };
  } catch (error) {
    return undecoded(bytes, `It is not valid ${codec.schema ?? 'MessagePack'}: ${messageOf(error)}`);
  }
}

function asJson(bytes: Buffer, insist: boolean): Decoded {
  const decoded = undecoded(bytes, insist ? 'It is not UTF-8 text.' : null);
  // A failed parse is slow, so plain words are not tried.
  if (
    typeof decoded.data !== 'string' ||
    !(insist || /^\s*([{["\d-]|(true|false|null)\s*$)/.test(decoded.data))
  )
    return decoded;
  try {
    return plain('json', parseExactJson(decoded.data.replace(BYTE_ORDER_MARK, '')));
  } catch (error) {
    return { ...decoded, problem: insist ? `It is not valid JSON: ${messageOf(error)}` : null };
  }
}

function guess(bytes: Buffer, idInHeader: SchemaId | undefined): Decoded {
  const decoded = asJson(bytes, false);
  const lacking = (id: SchemaId): Decoded => ({
    ...decoded,
    problem: `It may be written with schema ${id}, but no schema registry is set up.`,
  });
  if (idInHeader && decoded.format !== 'json') return lacking(idInHeader);
  if (decoded.format !== 'binary') return decoded;
  const id = Number(readPrefix(bytes)?.id);
  if (id < 2 ** 24) return lacking(id);
  const unpacked = looksLikeMsgpack(bytes) ? attempt(bytes, msgpack) : decoded;
  return unpacked.toJson ? unpacked : decoded;
}

/** Reads the keys, or the values, of one topic. */
export class Decoder {
  private readonly subject: string;

  constructor(
    topic: string,
    private readonly part: Part,
    private readonly registry: SchemaRegistry | undefined,
    /** For what carries no schema id. Without it, the bytes decide. */
    private readonly chosen?: Codec | PlainDecoder,
  ) {
    this.subject = subjectOf(topic, part);
  }

  /** Whether values with no mark of a schema are decoded by one, so that their bytes tell nothing. */
  get isChosenCodec(): boolean {
    return typeof this.chosen === 'object';
  }

  /** Whether `decode` may transcode this message, or else any, by a schema or by choice, and not by a guess. */
  hasSchema(message?: StoredMessage): boolean {
    if (this.isChosenCodec) return true;
    return this.registry !== undefined && (!message || this.schemaIdOf(message) !== undefined);
  }

  /** Gives a promise only when `decode` has to wait for a schema. */
  prepare(message: StoredMessage): Promise<void> | undefined {
    const id = this.registry && this.schemaIdOf(message);
    return id === undefined ? undefined : this.registry?.prepare(id, this.subject);
  }

  /** Never throws: what cannot be decoded comes back as it is, with the reason. */
  decode(message: StoredMessage): Decoded {
    const { part, registry, chosen } = this;
    const stored = message[part];
    if (stored === null) return plain('null', null);
    const bytes = asBuffer(stored);
    if (chosen === 'binary') return plain('binary', bytes);
    if (chosen === 'text') return undecoded(bytes, isUtf8(bytes) ? null : 'It is not UTF-8 text.');
    if (bytes.length > MAX_DECODED_BYTES)
      return undecoded(bytes, `Values over ${MAX_DECODED_BYTES / 1024 ** 2} MiB are not decoded.`);
    if (chosen === 'json') return asJson(bytes, true);
    const header = readSchemaHeader(message.headers, part);
    const id = (header ?? readPrefix(bytes))?.id;
    const codec = id === undefined ? undefined : registry?.known(id, this.subject);
    if (!codec) return chosen ? attempt(bytes, chosen) : guess(bytes, header?.id);
    if (!(codec instanceof Error)) return attempt(bytes, codec, header?.rest);
    return {
      ...asJson(bytes, false),
      problem: `Schema ${id}: ${codec.message.slice(0, 300)}`,
      outage: codec instanceof RegistryOutage,
    };
  }

  private schemaIdOf(message: StoredMessage): SchemaId | undefined {
    const bytes = message[this.part];
    if (!bytes) return undefined;
    return (readSchemaHeader(message.headers, this.part) ?? readPrefix(asBuffer(bytes)))?.id;
  }
}

export interface Decoders {
  value: Decoder;
  /** Only a registry says how keys are written. */
  key: Decoder | undefined;
}

/** Most binary keys are plain numbers, so one that fits no schema is no problem. */
export function decodeKey({ key: decoder }: Decoders, message: StoredMessage): Decoded | undefined {
  const decoded = decoder?.hasSchema(message) ? decoder.decode(message) : undefined;
  return decoded?.toJson || decoded?.outage ? decoded : undefined;
}
