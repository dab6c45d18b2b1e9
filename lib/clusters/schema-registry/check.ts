import type { NewSchema, SchemaCheck } from '@/lib/model/api/schemas';
import { compatibilityInWords } from '@/lib/model/schemas';
import { invalidField } from '@/lib/support/refusal';
import { messageOf } from '@/lib/support/words';
import { ifMissing } from '../http-service';
import { avroReasons, registryReasons } from './reasons';
import type { SchemasFacet } from './schemas-facet';

/** The registry decides. Sluice only puts its refusal into words. */
export async function checkSchema(
  registry: SchemasFacet,
  subject: string,
  schema: NewSchema,
): Promise<SchemaCheck> {
  if (schema.type !== 'PROTOBUF') requireJson(schema.schema);
  const fits = { compatible: true, reasons: [], registeredAs: null };
  const versions = await registry.versions(subject).catch(ifMissing([]));
  if (versions.length === 0) return { ...fits, summary: `This creates the subject ${subject}.` };
  const registeredAs = await registry.lookUp(subject, schema);
  if (registeredAs !== null)
    return {
      ...fits,
      registeredAs,
      summary: `Version ${registeredAs} is this schema already, so nothing changes.`,
    };

  const level = (await registry.compatibility(subject)).level ?? 'BACKWARD';
  const rivals =
    level === 'NONE' ? [] : level.endsWith('_TRANSITIVE') ? versions.toReversed() : versions.slice(-1);
  for (const version of rivals) {
    const objections = await registry.objections(subject, version, schema);
    if (!objections) continue;
    const own =
      schema.type === 'AVRO'
        ? avroReasons((await registry.version(subject, version)).schema, schema.schema, level)
        : [];
    return {
      ...fits,
      compatible: false,
      summary: `It does not fit version ${version}. ${compatibilityInWords(level)}`,
      reasons: own.length > 0 ? own : registryReasons(objections),
    };
  }
  return { ...fits, summary: `It can be registered. ${compatibilityInWords(level)}` };
}

function requireJson(text: string): void {
  try {
    JSON.parse(text);
  } catch (error) {
    throw invalidField('schema', `It is not JSON. ${messageOf(error)}`);
  }
}
