import { z } from 'zod';
import type { Compatibility, NewSchema, SchemaVersion } from '@/lib/model/api/schemas';
import type { HttpServiceSettings } from '@/lib/model/http-service';
import { type CompatibilityLevel, schemaTypes } from '@/lib/model/schemas';
import { HttpService, ifMissing, path } from '../http-service';

const numbers = z.array(z.int());
const registered = z.object({
  id: z.int(),
  version: z.int(),
  schema: z.string(),
  schemaType: z.enum(schemaTypes).nullish(),
  references: z.array(z.object({ name: z.string(), subject: z.string(), version: z.int() })).nullish(),
});
const owners = z.array(z.object({ subject: z.string(), version: z.int() }));
const config = z.object({ compatibilityLevel: z.string().nullish(), compatibility: z.string().nullish() });
const verdict = z.object({ is_compatible: z.boolean(), messages: z.array(z.string()).nullish() });

const toWire = ({ type, ...rest }: NewSchema): object => ({ ...rest, schemaType: type });

/** Administers a Confluent-compatible schema registry. Decoding has a reader of its own, in lib/messages. */
export class SchemasFacet {
  private readonly http: HttpService;

  constructor(settings: HttpServiceSettings) {
    this.http = new HttpService('The schema registry', settings);
  }

  async subjects(): Promise<string[]> {
    return (await this.http.get('subjects', z.array(z.string()))).sort();
  }

  async versions(subject: string): Promise<number[]> {
    return (await this.http.get(path`subjects/${subject}/versions`, numbers)).sort((a, b) => a - b);
  }

  async version(subject: string, version: number | 'latest'): Promise<SchemaVersion> {
    const { schemaType, references, ...rest } = await this.http.get(
      path`subjects/${subject}/versions/${version}`,
      registered,
    );
    return { ...rest, type: schemaType ?? 'AVRO', references: references ?? [] };
  }

  /** The versions, of any subject, that have this id. */
  ownersOf(id: number | string): Promise<z.infer<typeof owners>> {
    return this.http.get(path`schemas/ids/${id}/versions`, owners).catch(ifMissing([]));
  }

  async referencedBy(subject: string, version: number): Promise<z.infer<typeof owners>> {
    const ids = await this.http
      .get(path`subjects/${subject}/versions/${version}/referencedby`, numbers)
      .catch(ifMissing([]));
    return (await Promise.all(ids.map((id) => this.ownersOf(id)))).flat();
  }

  /** Without a subject, the registry's default. */
  async level(subject?: string): Promise<string | null> {
    const answer = await this.http
      .get(subject === undefined ? 'config' : path`config/${subject}`, config)
      .catch(ifMissing(null));
    return answer?.compatibilityLevel ?? answer?.compatibility ?? null;
  }

  async compatibility(subject: string, usual?: string | null): Promise<Compatibility> {
    const own = await this.level(subject);
    return { level: own ?? usual ?? (await this.level()), inherited: own === null };
  }

  setLevel(subject: string, level: CompatibilityLevel | null): Promise<void> {
    return level === null
      ? this.http.change('DELETE', path`config/${subject}`)
      : this.http.change('PUT', path`config/${subject}`, { compatibility: level });
  }

  /** The version that already holds this schema. */
  async lookUp(subject: string, schema: NewSchema): Promise<number | null> {
    const found = await this.http
      .call('POST', path`subjects/${subject}`, registered, toWire(schema))
      .catch(ifMissing(null));
    return found?.version ?? null;
  }

  /** Null if the schema fits that version, and otherwise what the registry says of it, which may be nothing. */
  async objections(subject: string, version: number, schema: NewSchema): Promise<string[] | null> {
    const target = path`compatibility/subjects/${subject}/versions/${version}?verbose=true`;
    const answer = await this.http.call('POST', target, verdict, toWire(schema));
    return answer.is_compatible ? null : (answer.messages ?? []);
  }

  register(subject: string, schema: NewSchema): Promise<{ id: number }> {
    return this.http.call(
      'POST',
      path`subjects/${subject}/versions`,
      z.object({ id: z.int() }),
      toWire(schema),
    );
  }

  /** A registry deletes for good only what it has deleted softly. */
  async delete(subject: string, version: number | undefined, permanent: boolean): Promise<void> {
    const target =
      version === undefined ? path`subjects/${subject}` : path`subjects/${subject}/versions/${version}`;
    await this.http.change('DELETE', target);
    if (permanent) await this.http.change('DELETE', `${target}?permanent=true`).catch(ifMissing(undefined));
  }
}
