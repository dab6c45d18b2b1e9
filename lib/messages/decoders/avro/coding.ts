import { type Coding, misfit, type Reference } from '../codec';
import { parseOrderedJson, toJsonText } from '@/lib/wire/schemas/json';
import { AvroReader } from './read';
import { parseAvro } from '@/lib/wire/schemas/avro';
import { bytesOf, writeAvro } from './write';

/** Under the schema `"bytes"`, serializers write the bytes as they are, with no length before them. */
const bareBytes: Coding = {
  format: 'avro',
  decode: (bytes) => ({ data: bytes.toString('latin1') }),
  encode(text, root) {
    const json = parseOrderedJson(text);
    const bytes = bytesOf({ kind: 'bytes', name: 'bytes' }, json);
    if (!bytes) throw misfit(root, 'bytes as Latin-1 text', json);
    return bytes;
  },
};

export function avroCoding(schema: string, references: Reference[]): Coding {
  const type = parseAvro(schema, references);
  if (type.kind === 'bytes' && type.size === undefined && !type.decimal) return bareBytes;
  return {
    format: 'avro',
    decode: (bytes) => ({
      data: new AvroReader(bytes, false).readAll(type),
      toJson: () => toJsonText(new AvroReader(bytes, true).readAll(type)),
    }),
    encode: (text, root) => writeAvro(type, parseOrderedJson(text), root),
  };
}
