/** Avro's rules of schema resolution. */
import { type AvroType, parseAvro, shortName } from '@/lib/wire/schemas/avro';
import { type OrderedJson, parseOrderedJson, toJsonText } from '@/lib/wire/schemas/json';
import { type Check, oncePerPair, type SchemaFormat } from './format';
import { sortedJsonText } from './json-text';

const NAME = /^[\p{L}_][\p{L}\p{N}_]*$/u;
const ALSO_READ_AS: Record<string, string[]> = {
  int: ['long', 'float', 'double'],
  long: ['float', 'double'],
  float: ['double'],
  string: ['bytes'],
  bytes: ['string'],
};

export const avro: SchemaFormat<AvroType> = {
  parse(schema, references) {
    const json = parseOrderedJson(schema);
    checkShape(json);
    const model = parseAvro(schema, references);
    const identity = sortedJsonText(canonical(json, ''));
    return { text: toJsonText(json), identity, normalIdentity: identity, model };
  },

  misfits(readerType, writerType) {
    const check: Check<AvroType> = oncePerPair((reader, writer, path) => {
      const place = path ? `"${path}"` : 'The message';
      if (writer.kind === 'union') return writer.branches.flatMap((branch) => check(reader, branch, path));
      const candidates = (reader.kind === 'union' ? reader.branches : [reader]).filter((each) =>
        matches(each, writer),
      );
      if (candidates.length === 0)
        return [`${place} is written as ${writer.name}, and cannot be read as ${describe(reader)}.`];
      if (reader.kind === 'union') {
        const outcomes = candidates.map((branch) => check(branch, writer, path));
        return outcomes.find(({ length }) => length === 0) ?? outcomes[0]!;
      }
      if ('items' in reader && 'items' in writer) return check(reader.items, writer.items, `${path}[]`);
      if (reader.kind === 'enum' && writer.kind === 'enum') {
        const known = new Set(reader.symbols);
        const unknown = reader.hasDefault ? [] : writer.symbols.filter((symbol) => !known.has(symbol));
        return unknown.map((symbol) => `${place} may be ${symbol}, which the reader lacks.`);
      }
      if (reader.kind !== 'record' || writer.kind !== 'record') return [];
      const written = new Map(writer.fields.map((field) => [field.name, field]));
      return reader.fields.flatMap((field) => {
        const fieldPath = path ? `${path}.${field.name}` : field.name;
        const source = [field.name, ...field.aliases].map((name) => written.get(name)).find(Boolean);
        if (source) return check(field.type, source.type, fieldPath);
        return field.default === undefined
          ? `The field "${fieldPath}" is not written, and has no default.`
          : [];
      });
    });
    return check(readerType, writerType, '');
  },
};

/** Whether the two are of a kind, whatever they hold. */
function matches(reader: AvroType, writer: AvroType): boolean {
  const sizeOf = (type: AvroType): number | undefined => (type.kind === 'bytes' ? type.size : undefined);
  if (sizeOf(reader) !== sizeOf(writer)) return false;
  if (reader.kind !== writer.kind) return ALSO_READ_AS[writer.kind]?.includes(reader.kind) ?? false;
  return [reader.name, ...(reader.aliases ?? [])].some((name) => shortName(name) === shortName(writer.name));
}

function describe(type: AvroType): string {
  return type.kind === 'union' ? type.branches.map(({ name }) => name).join(' or ') : type.name;
}

/** What the parser lets pass, since it is made to read whatever any registry has taken. */
function checkShape(schema: OrderedJson | undefined): void {
  if (Array.isArray(schema)) {
    if (schema.some(Array.isArray)) throw new Error('A union holds a union');
    checkDistinct(
      'A union',
      schema.filter((branch) => typeof branch === 'string'),
    );
    return schema.forEach(checkShape);
  }
  if (!(schema instanceof Map)) return;
  const [type, name] = [schema.get('type'), schema.get('name')];
  if (type !== 'record' && type !== 'error' && type !== 'enum' && type !== 'fixed')
    return [type, schema.get('items'), schema.get('values')].forEach(checkShape);
  if (typeof name !== 'string' || !NAME.test(shortName(name))) throw new Error(`A ${type} has no valid name`);
  if (type === 'fixed') {
    if (!Number.isInteger(schema.get('size'))) throw new Error(`${name} has no size`);
    return;
  }
  const members = schema.get(type === 'enum' ? 'symbols' : 'fields');
  if (!Array.isArray(members))
    throw new Error(`${name} has no list of ${type === 'enum' ? 'symbols' : 'fields'}`);
  const names = members.map((member) =>
    member instanceof Map ? member.get('name') : type === 'enum' && member,
  );
  if (!names.every((each) => typeof each === 'string' && NAME.test(each)))
    throw new Error(`${name} has a member without a valid name`);
  checkDistinct(name, names);
  for (const member of members) if (member instanceof Map) checkShape(member.get('type'));
}

function checkDistinct(owner: string, names: unknown[]): void {
  if (new Set(names).size < names.length) throw new Error(`${owner} holds the same name twice`);
}

/** Libraries write one schema in several ways: with a namespace or a full name, and with `{"type": "int"}` or `"int"`. */
function canonical(schema: OrderedJson, namespace: string): OrderedJson {
  const inFull = (name: string, space: string): string =>
    name.includes('.') || !space ? name : `${space}.${name}`;
  if (typeof schema === 'string')
    return /^(null|boolean|int|long|float|double|bytes|string)$/.test(schema)
      ? schema
      : inFull(schema, namespace);
  if (Array.isArray(schema)) return schema.map((branch) => canonical(branch, namespace));
  if (!(schema instanceof Map)) return schema;
  if (schema.size === 1) return canonical(schema.get('type')!, namespace);

  const result = new Map(schema);
  const name = schema.get('name');
  if (typeof name === 'string') {
    const full = inFull(name, (schema.get('namespace') as string | undefined) ?? namespace);
    namespace = full.slice(0, Math.max(0, full.lastIndexOf('.')));
    result.set('name', full).delete('namespace');
  }
  for (const key of ['items', 'values'])
    if (schema.has(key)) result.set(key, canonical(schema.get(key)!, namespace));
  const fields = schema.get('fields');
  if (!Array.isArray(fields)) return result;
  const withType = (field: OrderedJson): OrderedJson =>
    field instanceof Map ? new Map(field).set('type', canonical(field.get('type')!, namespace)) : field;
  return result.set('fields', fields.map(withType));
}
