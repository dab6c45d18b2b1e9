import type { Reference } from '@/lib/wire/schemas/reference';
import type { ParsedSchema, SchemaFormat } from './formats/format';
import type { NewSchema } from './schema-record';

/** A schema with all that it refers to. */
export interface SchemaSource extends Pick<NewSchema, 'schemaType' | 'schema'> {
  references: Reference[];
}

/** Work that cannot pause, and for a large schema takes long. It takes and gives plain data, so another thread can do it. */
export interface SchemaParser {
  parseSchema(source: SchemaSource): Promise<Omit<ParsedSchema, 'model'>>;
  /** Both are of one type. */
  findMisfits(reader: SchemaSource, writer: SchemaSource): Promise<string[]>;
}

/** A broker that is asked for no schema loads none of these. */
const formats: Record<NewSchema['schemaType'], () => Promise<SchemaFormat>> = {
  AVRO: async () => (await import('./formats/avro')).avro,
  JSON: async () => (await import('./formats/json-schema')).jsonSchema,
  PROTOBUF: async () => (await import('./formats/protobuf')).protobuf,
};

export const parserInThisThread: SchemaParser = {
  async parseSchema({ schemaType, schema, references }) {
    const { text, identity, normalIdentity, serialized } = (await formats[schemaType]()).parse(
      schema,
      references,
    );
    return { text, identity, normalIdentity, serialized };
  },
  async findMisfits(reader, writer) {
    const format = await formats[reader.schemaType]();
    const modelOf = ({ schema, references }: SchemaSource): unknown => format.parse(schema, references).model;
    return format.misfits(modelOf(reader), modelOf(writer));
  },
};
