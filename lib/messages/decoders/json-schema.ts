import type { ValidateFunction } from 'ajv';
import { parseExactJson } from '@/lib/wire/schemas/json';
import { compileJsonSchema } from '@/lib/wire/schemas/json-schema';
import type { Coding, Reference } from './codec';

export function jsonSchemaCoding(schema: string, references: Reference[]): Coding {
  // Reading needs no validator, and so works with any schema.
  let validate: ValidateFunction | undefined;
  return {
    format: 'jsonSchema',
    decode(bytes) {
      const json = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
      return { data: parseExactJson(json), toJson: () => json };
    },
    encode(text, root) {
      validate ??= compileJsonSchema(schema, references);
      if (validate(JSON.parse(text))) return Buffer.from(text);
      const { instancePath, message, params } = validate.errors![0]!;
      const extra = params.additionalProperty as string | undefined;
      throw new Error(`${root}${instancePath.replaceAll('/', '.')} ${message}${extra ? `: ${extra}` : ''}`);
    },
  };
}
