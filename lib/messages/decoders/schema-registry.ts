import { z } from 'zod';
import { send } from '@/lib/clusters/http-service';
import type { FormatSettings } from '@/lib/model/formats';
import { messageOf } from '@/lib/support/words';
import { type Codec, type Reference, RegistryOutage } from './codec';
import { readPrefix, type SchemaId, writePrefix } from './schema-id';

const TIMEOUT_MS = 3000;
const RETRY_AFTER_MS = 10_000;
const MAX_REFERENCES = 100;
const MAX_CACHED = 2000;
/** Binary integers look like ids, and a scan must not ask for each. */
const MAX_MISSES = 10;

const registered = z.object({
  id: z.int().optional(),
  subject: z.string().nullish(),
  schema: z.string(),
  schemaType: z.enum(['AVRO', 'PROTOBUF', 'JSON']).nullish(),
  references: z.array(z.object({ name: z.string(), subject: z.string(), version: z.int() })).nullish(),
});
type Registered = z.infer<typeof registered>;

/** Loaded on first use, since every worker would otherwise start that much later. */
const builders = {
  AVRO: async () => (await import('./avro/coding')).avroCoding,
  PROTOBUF: async () => (await import('./protobuf/coding')).registryProtobufCoding,
  JSON: async () => (await import('./json-schema')).jsonSchemaCoding,
};

class NotRegistered extends Error {
  constructor() {
    super('The schema registry does not have it');
  }
}

/** Reads a Confluent-compatible schema registry. */
export class SchemaRegistry {
  /** By subject and id, since each of a registry's contexts has ids of its own. */
  private readonly cache = new Map<string, { result: Codec | Error; expiresAtMs: number }>();
  private readonly misses = new Map<string, { count: number; untilMs: number }>();
  /** So that a page of values does not wait for a dead registry once for each schema. */
  private outage: { error: Error; untilMs: number } | undefined;

  constructor(private readonly settings: NonNullable<FormatSettings['schemaRegistry']>) {}

  /** What `prepare` found. */
  known(id: SchemaId, subject: string): Codec | Error {
    return this.cache.get(`${id} ${subject}`)?.result ?? new NotRegistered();
  }

  /** Gives a promise only when it has to ask. For a subject that keeps missing, it does not ask for a while. */
  prepare(id: SchemaId, subject: string): Promise<void> | undefined {
    const nowMs = performance.now();
    const key = `${id} ${subject}`;
    if (nowMs < (this.cache.get(key)?.expiresAtMs ?? 0)) return undefined;
    let misses = this.misses.get(subject);
    if (!misses || nowMs >= misses.untilMs) misses = { count: 0, untilMs: nowMs + RETRY_AFTER_MS };
    if (misses.count >= MAX_MISSES) return undefined;
    return this.byId(id, subject).then(
      (codec) => this.remember(key, codec, Infinity),
      (error: Error) => {
        if (error instanceof NotRegistered) this.misses.set(subject, { ...misses, count: misses.count + 1 });
        this.remember(key, error, performance.now() + RETRY_AFTER_MS);
      },
    );
  }

  /** The subject tells the registry which context the id is of. */
  async byId(id: SchemaId, subject: string): Promise<Codec> {
    const path = `schemas/${typeof id === 'number' ? 'ids' : 'guids'}/${id}`;
    const answer = await this.get(`${path}?subject=${encodeURIComponent(subject)}`).catch(
      (error: unknown) => {
        // Producers may name their subjects after records, and not after topics.
        if (error instanceof NotRegistered || (error instanceof RegistryOutage && error.status === 403))
          return this.get(path);
        throw error;
      },
    );
    return this.build(id, registered.parse(answer));
  }

  async subjects(): Promise<string[]> {
    return z.array(z.string()).parse(await this.get('subjects'));
  }

  async latest(subject: string): Promise<Codec> {
    const schema = await this.version(subject, 'latest');
    return this.build(z.int().parse(schema.id), schema);
  }

  private remember(key: string, result: Codec | Error, expiresAtMs: number): void {
    if (this.cache.size >= MAX_CACHED) this.cache.delete(this.cache.keys().next().value!);
    this.cache.set(key, { result, expiresAtMs });
  }

  /** A schema may refer to a version that has since been soft-deleted. */
  private async version(subject: string, version: number | 'latest'): Promise<Registered> {
    const path = `subjects/${encodeURIComponent(subject)}/versions/${version}`;
    return registered.parse(await this.get(version === 'latest' ? path : `${path}?deleted=true`));
  }

  private async build(id: SchemaId, schema: Registered): Promise<Codec> {
    const seen = new Set<string>();
    const references: Reference[] = [];
    const collect = async (from: Registered): Promise<void> => {
      // A reference is to a subject of the same context, unless it names another.
      const context = /^:\.[^:]*:/.exec(from.subject ?? '')?.[0] ?? '';
      for (const { name, subject, version } of from.references ?? []) {
        if (seen.has(name)) continue;
        if (seen.add(name).size > MAX_REFERENCES)
          throw new Error(`It refers to more than ${MAX_REFERENCES} other schemas`);
        const referred = await this.version(subject.startsWith(':.') ? subject : context + subject, version);
        await collect(referred);
        references.push({ name, schema: referred.schema });
      }
    };
    await collect(schema);
    const inner = (await builders[schema.schemaType ?? 'AVRO']())(schema.schema, references);
    return {
      id: `schema:${id}`,
      format: inner.format,
      schema: `schema ${id}`,
      decode: (bytes, inHeader) => inner.decode(inHeader ? bytes : readPrefix(bytes)!.rest, inHeader),
      encode: (...request) => Buffer.concat([writePrefix(Number(id)), inner.encode(...request)]),
    };
  }

  private async get(path: string): Promise<unknown> {
    if (this.outage && performance.now() < this.outage.untilMs) throw this.outage.error;
    try {
      const { status, body } = await send(this.settings, { method: 'GET', path, timeoutMs: TIMEOUT_MS });
      if (status === 200 && body !== undefined) return body;
      if (status === 404) throw new NotRegistered();
      throw new RegistryOutage(`The schema registry answered with status ${status}`, status);
    } catch (error) {
      if (error instanceof NotRegistered || error instanceof RegistryOutage) throw error;
      const cause = messageOf((error as Error).cause ?? error);
      this.outage = {
        error: new RegistryOutage(`The schema registry cannot be reached: ${cause}`),
        untilMs: performance.now() + RETRY_AFTER_MS,
      };
      throw this.outage.error;
    }
  }
}
