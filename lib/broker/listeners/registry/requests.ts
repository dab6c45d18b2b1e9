/** What the registry's requests carry, checked. */
import { z } from 'zod';
import {
  compatibilityLevels,
  modes,
  RegistryError,
  schemaTypes,
} from '@/lib/broker/engine/schemas/schema-record';
import type { VersionRef } from '@/lib/broker/engine/schemas/schema-registry';
import type { HttpCall } from '../http/server';

const MAX_BODY_BYTES = 1024 * 1024;

const orDefault = <Shape extends z.ZodType>(shape: Shape, fallback: z.output<Shape>) =>
  shape.nullish().transform((value) => value ?? fallback);
/** Clients send 0 or −1 for "none". */
const chosen = z
  .int32()
  .nullish()
  .transform((number) => (number && number > 0 ? number : undefined));
const opaque = z
  .record(z.string(), z.unknown())
  .nullish()
  .transform((value) => value ?? undefined);
const upperCase = <Word extends string>(words: readonly Word[]) =>
  z.string().toUpperCase().pipe(z.enum(words));

const bodies = {
  invalidSchema: z.object({
    schema: z.string(),
    schemaType: orDefault(z.enum(schemaTypes), 'AVRO'),
    references: orDefault(z.array(z.object({ name: z.string(), subject: z.string(), version: z.int() })), []),
    metadata: opaque,
    ruleSet: opaque,
    id: chosen,
    version: chosen,
  }),
  // A setting that would not be honoured is refused, unless it is null.
  invalidCompatibility: z
    .object({ compatibility: upperCase(compatibilityLevels).nullish(), normalize: z.boolean().nullish() })
    .catchall(z.null('Sluice does not honour this setting.')),
  invalidMode: z.object({ mode: upperCase(modes) }),
};

/** Each shape goes by the error that a wrong body gets. */
export async function bodyOf<Kind extends keyof typeof bodies>(
  call: HttpCall,
  kind: Kind,
): Promise<z.output<(typeof bodies)[Kind]>> {
  const text = new TextDecoder().decode(await call.body(MAX_BODY_BYTES, 'A request has at most 1 MiB.'));
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw new RegistryError(kind, 'The body is not JSON.');
  }
  const { data, error } = bodies[kind].safeParse(json);
  if (error) throw new RegistryError(kind, z.prettifyError(error));
  return data as z.output<(typeof bodies)[Kind]>;
}

export function versionRef(text: string): VersionRef {
  if (text === 'latest' || text === '-1') return 'latest';
  if (/^[1-9]\d{0,9}$/.test(text)) return Number(text);
  throw new RegistryError('invalidVersion', 'A version is a whole number from 1 up, or "latest".');
}
