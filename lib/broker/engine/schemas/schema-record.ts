/** What the schema registry keeps, in the words of Confluent's API. */
export const schemaTypes = ['AVRO', 'JSON', 'PROTOBUF'] as const;
export const modes = ['READWRITE', 'READONLY', 'IMPORT'] as const;
export const compatibilityLevels = [
  'NONE',
  'BACKWARD',
  'BACKWARD_TRANSITIVE',
  'FORWARD',
  'FORWARD_TRANSITIVE',
  'FULL',
  'FULL_TRANSITIVE',
] as const;

export interface SchemaReference {
  name: string;
  subject: string;
  version: number;
}

export interface NewSchema {
  schemaType: (typeof schemaTypes)[number];
  schema: string;
  references: SchemaReference[];
  /** These two are for clients to act on. */
  metadata?: unknown;
  ruleSet?: unknown;
}

export interface SchemaRecord extends NewSchema {
  /** Hashes of the schema as written and once normalised. The first is its GUID too. */
  guid: string;
  normalHash: string;
  serialized?: string;
}

export interface SubjectVersion {
  subject: string;
  version: number;
  id: number;
  /** A deleted version is hidden, but its id still decodes. */
  deleted: boolean;
}

export interface SubjectSettings {
  compatibilityLevel?: (typeof compatibilityLevels)[number];
  normalize?: boolean;
  mode?: (typeof modes)[number];
}

/** The first three digits of each are its HTTP status. */
const errorCodes = {
  subjectNotFound: 40401,
  versionNotFound: 40402,
  schemaNotFound: 40403,
  subjectDeleted: 40404,
  subjectNotDeleted: 40405,
  versionDeleted: 40406,
  versionNotDeleted: 40407,
  noOwnCompatibility: 40408,
  noOwnMode: 40409,
  incompatible: 409,
  invalidSchema: 42201,
  invalidVersion: 42202,
  invalidCompatibility: 42203,
  invalidMode: 42204,
  notPermitted: 42205,
  referenced: 42206,
  invalidSubject: 42208,
};

export class RegistryError extends Error {
  override readonly name = 'RegistryError';
  readonly errorCode: number;

  constructor(kind: keyof typeof errorCodes, message: string) {
    super(message);
    this.errorCode = errorCodes[kind];
  }
}
