import type { ResponseOf } from '@/lib/model/api/client';
import type { FormatSettings } from '@/lib/model/formats';
import { matchesPattern } from '@/lib/model/names';
import { Refusal } from '@/lib/support/refusal';
import { messageOf } from '@/lib/support/words';
import { type Codec, RegistryOutage } from './codec';
import { Decoder, type Decoders, PLAIN_DECODERS, type PlainDecoder } from './decoder';
import { msgpack } from './msgpack';
import { type Part, subjectOf } from './schema-id';
import type { SchemaRegistry } from './schema-registry';

async function readProtobuf({ files, topics }: NonNullable<FormatSettings['protobuf']>): Promise<Codec[]> {
  const { protoFileCodecs } = await import('./protobuf/coding');
  let codecs: Codec[];
  try {
    codecs = protoFileCodecs(files);
  } catch (error) {
    throw new Refusal('invalid_config', `protobuf.files: ${messageOf(error)}`);
  }
  const unknown = Object.values(topics).find((name) => !codecs.some(({ schema }) => schema === name));
  if (unknown)
    throw new Refusal('invalid_config', `protobuf.topics: The files define no message type ${unknown}.`);
  return codecs;
}

/** The ways in which one cluster's keys and values can be read and written. */
export class Formats {
  private constructor(
    private readonly settings: FormatSettings,
    private readonly registry: SchemaRegistry | undefined,
    private readonly codecs: Map<string, Codec>,
  ) {}

  /** Loads only the code that these settings call for. */
  static async open(settings: FormatSettings): Promise<Formats> {
    const { schemaRegistry, protobuf } = settings;
    const registry = schemaRegistry && new (await import('./schema-registry')).SchemaRegistry(schemaRegistry);
    const codecs = [msgpack, ...(protobuf ? await readProtobuf(protobuf) : [])];
    return new Formats(settings, registry, new Map(codecs.map((codec) => [codec.id, codec])));
  }

  decoders(topic: string, choice = 'auto'): Decoders {
    const { registry } = this;
    if (Object.hasOwn(PLAIN_DECODERS, choice))
      return { value: new Decoder(topic, 'value', undefined, choice as PlainDecoder), key: undefined };
    const key = registry && new Decoder(topic, 'key', registry);
    if (choice === 'auto')
      return {
        value: new Decoder(topic, 'value', registry, this.codecs.get(this.assignedTo(topic) ?? '')),
        key,
      };
    const codec = this.codecs.get(choice);
    if (!codec) throw new Refusal('invalid_request', `decoder: There is none named "${choice}".`);
    return { value: new Decoder(topic, 'value', undefined, codec), key };
  }

  /** Encodes all of these JSON texts, or refuses and names the first that does not fit. */
  async encode(
    topic: string,
    part: Part,
    encoder: string,
    texts: (string | null)[],
  ): Promise<(Uint8Array | null)[]> {
    const [, id = '', type] = /^(.*?)(?:#([\w.]+))?$/s.exec(encoder)!;
    const codec = await this.findEncoder(id, subjectOf(topic, part)).catch((error: unknown) => {
      throw new Refusal(
        error instanceof RegistryOutage ? 'unavailable' : 'invalid_request',
        `${part === 'key' ? 'keyEncoder' : 'encoder'}: ${id}: ${messageOf(error)}`,
      );
    });
    return texts.map((text, index) => {
      if (text === null) return null;
      try {
        // A copy, since encoders hand out views of a larger buffer.
        return new Uint8Array(codec.encode(text, part, type));
      } catch (error) {
        throw new Refusal(
          'invalid_request',
          `messages.${index}.${part}: It is not JSON that fits ${codec.schema ?? 'MessagePack'}: ${messageOf(error)}`,
        );
      }
    });
  }

  async list(topic: string): Promise<ResponseOf<'format.list'>> {
    const own = [...this.codecs].map(([id, { schema }]) => ({
      id,
      label: schema ? `Protobuf: ${schema}` : 'MessagePack',
    }));
    let problem: string | null = null;
    const subjects =
      (await this.registry?.subjects().catch((error: unknown) => void (problem = messageOf(error)))) ?? [];
    const registered = (part: Part): string | null => {
      const wanted = subjectOf(topic, part);
      // A subject outside the default context is listed as `:.context:subject`.
      const subject = subjects.includes(wanted)
        ? wanted
        : subjects.find((each) => each.endsWith(`:${wanted}`));
      return subject ? `registry:${subject}` : null;
    };
    return {
      decoders: [...Object.entries(PLAIN_DECODERS).map(([id, label]) => ({ id, label })), ...own],
      encoders: [
        ...own,
        ...subjects.map((subject) => ({ id: `registry:${subject}`, label: `Registry: ${subject}` })),
      ],
      suggestedEncoder: registered('value') ?? this.assignedTo(topic) ?? null,
      suggestedKeyEncoder: registered('key'),
      problem,
    };
  }

  private async findEncoder(id: string, topicSubject: string): Promise<Codec> {
    const [, subject, schemaId] = /^(?:registry:(?!\.*$)(.*)|schema:(\d{1,10}))$/.exec(id) ?? [];
    if (this.registry && subject) return this.registry.latest(subject);
    if (this.registry && schemaId) return this.registry.byId(Number(schemaId), topicSubject);
    const codec = this.codecs.get(id);
    if (!codec) throw new Error('There is no such encoder.');
    return codec;
  }

  private assignedTo(topic: string): string | undefined {
    const type = Object.entries(this.settings.protobuf?.topics ?? {}).find(([pattern]) =>
      matchesPattern(pattern, topic),
    )?.[1];
    return type && `protobuf:${type}`;
  }
}
