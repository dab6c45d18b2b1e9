/** A reader's schema fits a writer's if it takes every value that the writer's does. Where that cannot be told, it does not. */
import { isDeepStrictEqual } from 'node:util';
import { parseOrderedJson, toJsonText } from '@/lib/wire/schemas/json';
import { compileJsonSchema } from '@/lib/wire/schemas/json-schema';
import { type Check, oncePerPair, type SchemaFormat } from './format';
import { sortedJsonText } from './json-text';

type Schema = boolean | Keywords;
interface Keywords {
  [keyword: string]: unknown;
  type?: string | string[];
  enum?: unknown[];
  required?: string[];
  multipleOf?: number;
  properties?: Record<string, Schema>;
  patternProperties?: Record<string, Schema>;
  additionalProperties?: Schema;
  items?: Schema | Schema[];
  prefixItems?: Schema[];
  additionalItems?: Schema;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
}

const ALL_TYPES = ['null', 'boolean', 'number', 'string', 'array', 'object'];
/** By the type of value that they bound. */
const BOUNDS: Record<string, string[]> = {
  number: ['minimum', 'exclusiveMinimum', 'maximum', 'exclusiveMaximum'],
  string: ['minLength', 'maxLength'],
  array: ['minItems', 'maxItems'],
  object: ['minProperties', 'maxProperties'],
};
/** A reader may drop these, but neither add nor change one. */
const OPAQUE =
  '$ref pattern uniqueItems contains not if then else propertyNames dependencies dependentRequired dependentSchemas'.split(
    ' ',
  );

export const jsonSchema: SchemaFormat<Schema> = {
  parse(schema, references) {
    const json = parseOrderedJson(schema);
    compileJsonSchema(schema, references);
    const documents = new Map(references.map(({ name, schema }) => [name, JSON.parse(schema) as Schema]));
    const text = toJsonText(json);
    return {
      text,
      identity: text,
      normalIdentity: sortedJsonText(json),
      model: linked(JSON.parse(schema) as Schema, documents),
    };
  },

  misfits(readerSchema, writerSchema) {
    const check: Check<Schema> = oncePerPair((reader, writer, path) => {
      if (reader === true || writer === false) return [];
      if (reader === false) return [`${placeOf(path)} may be written, and the reader forbids it.`];
      return misfitsOf(reader, writer === true ? ANYTHING : writer, path, check);
    });
    return check(readerSchema, writerSchema, '');
  },
};

const ANYTHING: Keywords = {};
const placeOf = (path: string): string => (path ? `"${path}"` : 'The message');
const remainders = new WeakMap<Keywords, Keywords>();

/** Splits a schema into its combinations and the rest, so that each is compared alone. */
function withoutCombinations(schema: Keywords): Keywords {
  if (!schema.allOf && !schema.anyOf && !schema.oneOf) return schema;
  if (!remainders.has(schema))
    remainders.set(schema, { ...schema, allOf: undefined, anyOf: undefined, oneOf: undefined });
  return remainders.get(schema)!;
}

function misfitsOf(reader: Keywords, writer: Keywords, path: string, check: Check<Schema>): string[] {
  const best = (outcomes: string[][]): string[] =>
    outcomes.find(({ length }) => length === 0) ?? outcomes[0] ?? [];
  const [ownOfReader, ownOfWriter] = [withoutCombinations(reader), withoutCombinations(writer)];
  const [readerChoices, writerChoices] = [reader.anyOf ?? reader.oneOf, writer.anyOf ?? writer.oneOf];
  if (ownOfReader !== reader) {
    const chosen = (written: Schema): string[] =>
      best(readerChoices!.map((choice) => check(choice, written, path)));
    const ofChoices =
      readerChoices &&
      best([
        ...(writerChoices ? [writerChoices.flatMap(chosen)] : []),
        chosen(writer),
        ...(writer.allOf ?? []).map((part) => check(reader, part, path)),
      ]);
    return [
      ...[ownOfReader, ...(reader.allOf ?? [])].flatMap((part) => check(part, writer, path)),
      ...(ofChoices ?? []),
    ];
  }
  if (ownOfWriter === writer) return plainMisfits(reader, writer, path, check);
  // What is written keeps to every part of the writer's schema, so any one of them may vouch for it.
  return best([
    ...(writerChoices ? [writerChoices.flatMap((choice) => check(reader, choice, path))] : []),
    ...[...(writer.allOf ?? []), ownOfWriter].map((part) => check(reader, part, path)),
  ]);
}

function plainMisfits(reader: Keywords, writer: Keywords, path: string, check: Check<Schema>): string[] {
  const place = placeOf(path);
  const [readTypes, writtenTypes] = [typesOf(reader), typesOf(writer)];
  const unread = writtenTypes.filter(
    (type) => !readTypes.includes(type) && !(type === 'integer' && readTypes.includes('number')),
  );
  if (unread.length > 0)
    return [`${place} may be written as ${unread.join(' or ')}, and is read as ${readTypes.join(' or ')}.`];

  const narrowed = writtenTypes
    .flatMap((type) => BOUNDS[type === 'integer' ? 'number' : type] ?? [])
    .filter((bound) => !isAsWide(bound, reader[bound], writer[bound]))
    .concat(
      OPAQUE.filter((keyword) => reader[keyword] && !isDeepStrictEqual(reader[keyword], writer[keyword])),
    );
  if (reader.multipleOf && !Number.isInteger((writer.multipleOf ?? NaN) / reader.multipleOf))
    narrowed.push('multipleOf');
  const [readValues, writtenValues] = [valuesOf(reader), valuesOf(writer)];
  if (readValues && !(writtenValues && [...writtenValues].every((value) => readValues.has(value))))
    narrowed.push('enum');
  return [
    ...narrowed.map((keyword) => `${place} has a stricter ${keyword} in the reader.`),
    ...(writtenTypes.includes('object') ? objectMisfits(reader, writer, path, check) : []),
    ...(writtenTypes.includes('array') ? arrayMisfits(reader, writer, path, check) : []),
  ];
}

function objectMisfits(reader: Keywords, writer: Keywords, path: string, check: Check<Schema>): string[] {
  const inside = (name: string): string => (path ? `${path}.${name}` : name);
  const partsOf = ({ properties = {}, patternProperties = {} }: Keywords): Map<string, Schema> =>
    new Map([
      ...Object.entries(properties),
      ...Object.entries(patternProperties).map(([pattern, schema]) => [`/${pattern}/`, schema] as const),
    ]);
  const [read, written] = [partsOf(reader), partsOf(writer)];
  const [readRest, writtenRest] = [reader.additionalProperties ?? true, writer.additionalProperties ?? true];
  const ofProperties = [...new Set([...read.keys(), ...written.keys()])].flatMap((name) => {
    const found = check(read.get(name) ?? readRest, written.get(name) ?? writtenRest, inside(name));
    if (found.length === 0 || written.has(name) || writtenRest !== true) return found;
    return `The reader adds "${inside(name)}", which the writer may have used for anything, since it allows additional properties.`;
  });
  const hasDefault = (schema?: Schema): boolean => typeof schema === 'object' && 'default' in schema;
  const missing = (reader.required ?? []).filter(
    (name) => !writer.required?.includes(name) && !hasDefault(read.get(name)),
  );
  return [
    ...ofProperties,
    ...missing.map(
      (name) => `The reader requires "${inside(name)}", which may not be written, and has no default.`,
    ),
    ...check(readRest, writtenRest, inside('*')),
  ];
}

function arrayMisfits(reader: Keywords, writer: Keywords, path: string, check: Check<Schema>): string[] {
  const layoutOf = ({
    items,
    prefixItems = [],
    additionalItems,
  }: Keywords): { first: Schema[]; rest: Schema } =>
    Array.isArray(items)
      ? { first: items, rest: additionalItems ?? true }
      : { first: prefixItems, rest: items ?? true };
  const [read, written] = [layoutOf(reader), layoutOf(writer)];
  return Array.from({ length: Math.max(read.first.length, written.first.length) + 1 }, (_, index) =>
    check(read.first[index] ?? read.rest, written.first[index] ?? written.rest, `${path}[]`),
  ).flat();
}

function typesOf({ type = ALL_TYPES }: Keywords): string[] {
  return [type].flat();
}

function valuesOf(schema: Keywords): Set<string> | undefined {
  const values = 'const' in schema ? [schema.const] : schema.enum;
  return values && new Set(values.map((value) => JSON.stringify(value)));
}

function isAsWide(bound: string, read: unknown, written: unknown): boolean {
  if (typeof read !== 'number') return !read || read === written;
  return typeof written === 'number' && (/^min|Min/.test(bound) ? read <= written : read >= written);
}

/** Makes each `$ref` an `allOf` of what it points to, which may close a circle. One that is not found stays, as an opaque keyword. */
function linked(root: Schema, documents: Map<string, Schema>): Schema {
  const links: [from: Keywords, to: Schema][] = [];
  const collect = (value: unknown, document: Schema): void => {
    if (typeof value !== 'object' || value === null) return;
    const { $ref } = value as Keywords;
    if (typeof $ref === 'string') {
      const [name = '', pointer = ''] = $ref.split('#');
      const steps = pointer
        .split('/')
        .slice(1)
        .map((step) => decodeURIComponent(step).replaceAll('~1', '/').replaceAll('~0', '~'));
      const start = pointer && !pointer.startsWith('/') ? undefined : name ? documents.get(name) : document;
      const target = steps.reduce<unknown>((at, step) => (at as Keywords | undefined)?.[step], start);
      if (target !== undefined) links.push([value as Keywords, target as Schema]);
    }
    for (const part of Object.values(value)) collect(part, document);
  };
  for (const document of [root, ...documents.values()]) collect(document, document);
  for (const [from, to] of links) {
    delete from.$ref;
    from.allOf = [...(from.allOf ?? []), to];
  }
  return root;
}
