import type { Reference } from '@/lib/wire/schemas/reference';

const MAX_MISFITS = 20;

export interface ParsedSchema<Model = unknown> {
  /** As the registry serves it. */
  text: string;
  /** Two schemas are the same if these are equal: as written, or once normalised. */
  identity: string;
  normalIdentity: string;
  /** For Protobuf: the file's descriptor, in base64. */
  serialized?: string;
  model: Model;
}

export interface SchemaFormat<Model = unknown> {
  /** Throws an error that says what is wrong with the schema. */
  parse(schema: string, references: Reference[]): ParsedSchema<Model>;
  /** What keeps a consumer with the one schema from reading what was written with the other. */
  misfits(reader: Model, writer: Model): string[];
}

export type Check<Part> = (reader: Part, writer: Part, path: string) => string[];

/** A check of two parts that may lead back to themselves. A pair that is met again adds nothing new. */
export function oncePerPair<Part>(check: Check<Part>): Check<Part> {
  const results = new Map<Part, Map<Part, string[]>>();
  return (reader, writer, path) => {
    const byWriter = results.get(reader) ?? results.set(reader, new Map()).get(reader)!;
    if (!byWriter.has(writer)) {
      byWriter.set(writer, []);
      byWriter.set(writer, check(reader, writer, path).slice(0, MAX_MISFITS));
    }
    return byWriter.get(writer)!;
  };
}
