export const schemaTypes = ['AVRO', 'PROTOBUF', 'JSON'] as const;

export const compatibilityLevels = [
  'BACKWARD',
  'BACKWARD_TRANSITIVE',
  'FORWARD',
  'FORWARD_TRANSITIVE',
  'FULL',
  'FULL_TRANSITIVE',
  'NONE',
] as const;
export type CompatibilityLevel = (typeof compatibilityLevels)[number];

/** What a level promises. */
export function compatibilityInWords(level: string): string {
  const earlier = level.endsWith('_TRANSITIVE') ? 'every earlier version' : 'the version before';
  if (level.startsWith('BACKWARD')) return `A new version must be able to read what ${earlier} wrote.`;
  if (level.startsWith('FORWARD'))
    return `Consumers on ${earlier} must be able to read what a new version writes.`;
  return level.startsWith('FULL')
    ? `A new version and ${earlier} must be able to read each other.`
    : 'Any change is taken.';
}

/** Registries keep Avro and JSON schemas on one line, which no diff can follow. */
export function readableSchema(schema: string): string {
  try {
    // A number too long to survive the round trip stays as it was written.
    return /\d{16}/.test(schema) ? schema : JSON.stringify(JSON.parse(schema), null, 2);
  } catch {
    return schema;
  }
}
