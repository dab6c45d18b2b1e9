import { createHash } from 'node:crypto';
import { messageOf } from '@/lib/support/words';
import type { Reference } from '@/lib/wire/schemas/reference';
import type { SchemaCatalog } from './schema-catalog';
import type { SchemaParser, SchemaSource } from './schema-parser';
import {
  type NewSchema,
  RegistryError,
  type SchemaRecord,
  type SubjectSettings,
  type SubjectVersion,
} from './schema-record';

const MAX_REFERENCES = 100;

/** Parses schemas, with those that they refer to, and compares them. */
export class SchemaReader {
  constructor(
    private readonly catalog: SchemaCatalog,
    private readonly parser: SchemaParser,
  ) {}

  async read(given: NewSchema): Promise<SchemaRecord> {
    const { schemaType, schema, references, metadata, ruleSet } = given;
    try {
      if (schema.trim() === '') throw new Error('It is empty');
      const { text, identity, normalIdentity, serialized } = await this.parser.parseSchema(
        this.sourceOf(given),
      );
      const rest = { schemaType, references, metadata, ruleSet };
      const [guid, normalHash] = [identity, normalIdentity].map((each) => guidOf([each, rest])) as [
        string,
        string,
      ];
      return { ...rest, schema: text, guid, normalHash, serialized };
    } catch (error) {
      throw new RegistryError('invalidSchema', `Invalid schema of type ${schemaType}: ${messageOf(error)}`);
    }
  }

  /** Why a new schema cannot follow these versions, the latest of which comes last. */
  async misfits(
    next: SchemaRecord,
    earlier: readonly SubjectVersion[],
    level: Required<SubjectSettings>['compatibilityLevel'],
  ): Promise<string[]> {
    if (level === 'NONE') return [];
    const newer = this.sourceOf(next);
    for (const { id, version } of level.endsWith('_TRANSITIVE') ? earlier.toReversed() : earlier.slice(-1)) {
      const record = this.catalog.schema(id)!;
      if (record.schemaType !== next.schemaType)
        return [`Version ${version} is of type ${record.schemaType}.`];
      const older = this.sourceOf(record);
      const backward = level.startsWith('FORWARD') ? [] : await this.parser.findMisfits(newer, older);
      const forward = level.startsWith('BACKWARD') ? [] : await this.parser.findMisfits(older, newer);
      const reasons = [
        ...backward.map((reason) => `The new schema cannot read version ${version}: ${reason}`),
        ...forward.map((reason) => `Version ${version} cannot read the new schema: ${reason}`),
      ];
      if (reasons.length > 0) return [...new Set(reasons)];
    }
    return [];
  }

  private sourceOf({ schemaType, schema, references }: NewSchema): SchemaSource {
    return { schemaType, schema, references: this.resolve(references) };
  }

  /** Each comes after those that it refers to itself. */
  private resolve(
    references: NewSchema['references'],
    found = new Map<string, Reference>(),
    seen = new Set<string>(),
  ): Reference[] {
    for (const { name, subject, version } of references) {
      if (seen.has(name)) continue;
      if (seen.add(name).size > MAX_REFERENCES)
        throw new Error(`It refers to more than ${MAX_REFERENCES} other schemas`);
      const target = this.catalog.versionsOf(subject).find((each) => each.version === version);
      if (!target) throw new Error(`It refers to version ${version} of ${subject}, which is not registered`);
      const { schema, references: further } = this.catalog.schema(target.id)!;
      this.resolve(further, found, seen);
      found.set(name, { name, schema });
    }
    return [...found.values()];
  }
}

function guidOf(content: unknown): string {
  const hex = createHash('sha256').update(JSON.stringify(content)).digest('hex');
  return hex.slice(0, 32).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}
