import { describe, expect, test } from 'vitest';
import { avro } from './avro';
import { jsonSchema } from './json-schema';
import { protobuf } from './protobuf';

const parse = (format, schema, references = []) =>
  format.parse(typeof schema === 'string' ? schema : JSON.stringify(schema), references);
const reads = (format, reader, writer) =>
  format.misfits(parse(format, reader).model, parse(format, writer).model).length === 0;

describe('Avro', () => {
  const record = (...fields) => ({ type: 'record', name: 'R', fields });
  const field = (type, more) => ({ name: 'f', type, ...more });
  const colours = (symbols, more) => ({ type: 'enum', name: 'E', symbols, ...more });
  const list = (type) => record(field(type), { name: 'next', type: ['null', 'R'] });

  test.each([
    ['a new field with a default', record(field('int', { default: 0 })), record(), true],
    ['a new field with a null default', record(field(['null', 'int'], { default: null })), record(), true],
    ['a new field without one', record(field('int')), record(), false],
    ['a removed field', record(), record(field('int')), true],
    ['a renamed field', record(field('int', { name: 'g', aliases: ['f'] })), record(field('int')), true],
    ['a wider number', record(field('double')), record(field('int')), true],
    ['a narrower number', record(field('int')), record(field('long')), false],
    ['a wider union', ['null', 'long', 'string'], ['int', 'null'], true],
    ['a narrower union', '"int"', ['int', 'null'], false],
    ['a lost symbol', colours(['A']), colours(['A', 'B']), false],
    ['a lost symbol with a default', colours(['A'], { default: 'A' }), colours(['A', 'B']), true],
    ['another name', { ...record(), name: 'S' }, record(), false],
    ['another size', { type: 'fixed', name: 'F', size: 1 }, { type: 'fixed', name: 'F', size: 2 }, false],
    ['other items', { type: 'array', items: 'int' }, { type: 'array', items: 'string' }, false],
    ['a type that holds itself', list('long'), list('int'), true],
  ])('%s', (_, reader, writer, expected) => expect(reads(avro, reader, writer)).toBe(expected));

  test.each([
    { type: 'record', name: 'R' },
    record(field('nothing')),
    record(field('int'), field('int')),
    { type: 'enum', symbols: [] },
    { type: 'array' },
    ['int', 'int'],
    '{',
  ])('refuses %j', (schema) => expect(() => parse(avro, schema)).toThrow());

  test('knows a schema however a library spells it', () => {
    const spelt = { fields: [{ type: { type: 'int' }, name: 'f' }], name: 'a.R', type: 'record' };
    expect(parse(avro, spelt).identity).toBe(
      parse(avro, { ...record(field('int')), namespace: 'a' }).identity,
    );
  });
});

describe('JSON Schema', () => {
  const open = (properties, more) => ({ type: 'object', properties, ...more });
  const closed = (properties, more) => open(properties, { additionalProperties: false, ...more });
  const [text, number] = [{ type: 'string' }, { type: 'number' }];
  const tree = (value) => ({
    $ref: '#/definitions/node',
    definitions: { node: closed({ value, next: { $ref: '#/definitions/node' } }) },
  });

  test.each([
    ['a property added to a closed model', closed({ a: text }), closed({}), true],
    ['a property added to an open model', open({ a: text }), open({}), false],
    ['a property removed from an open model', open({}), open({ a: text }), true],
    ['a property removed from a closed model', closed({}), closed({ a: text }), false],
    ['a model that closes', closed({}), open({}), false],
    ['a newly required property', closed({ a: text }, { required: ['a'] }), closed({ a: text }), false],
    ['one with a default', closed({ a: { ...text, default: '' } }, { required: ['a'] }), closed({}), true],
    ['a wider number', number, { type: 'integer' }, true],
    ['a narrower number', { type: 'integer' }, number, false],
    ['a lower maximum', { ...number, maximum: 1 }, { ...number, maximum: 2 }, false],
    ['a lower minimum', { ...text, minLength: 1 }, { ...text, minLength: 2 }, true],
    ['a new pattern', { ...text, pattern: 'a' }, text, false],
    ['more values', { enum: [1, 2] }, { enum: [1] }, true],
    ['fewer values', { enum: [1] }, { enum: [1, 2] }, false],
    ['more choices', { oneOf: [text, number, { type: 'null' }] }, { oneOf: [number, text] }, true],
    ['fewer choices', text, { oneOf: [number, text] }, false],
    ['other items', { type: 'array', items: text }, { type: 'array', items: number }, false],
    ['a type that holds itself', tree(number), tree({ type: 'integer' }), true],
    ['a change behind a reference', tree(text), tree(number), false],
  ])('%s', (_, reader, writer, expected) => expect(reads(jsonSchema, reader, writer)).toBe(expected));

  test.each([{ type: 'text' }, { $ref: 'absent.json' }, '['])('refuses %j', (schema) =>
    expect(() => parse(jsonSchema, schema)).toThrow(),
  );
});

describe('Protobuf', () => {
  const file = (body, more = '') => `syntax = "proto3"; message M { ${body} } ${more}`;

  test.each([
    ['an added and a removed field', file('int32 b = 2;'), file('int32 a = 1;'), true],
    ['a renamed field of a like type', file('int64 b = 1;'), file('bool a = 1;'), true],
    ['another type', file('string a = 1;'), file('int32 a = 1;'), false],
    ['a repeated number', file('repeated int32 a = 1;'), file('int32 a = 1;'), false],
    ['a renamed map', file('map<string, int32> b = 1;'), file('map<string, int32> a = 1;'), true],
    ['a removed message', file(''), file('', 'message N {}'), false],
    ['another package', `syntax = "proto3"; package p; message M {}`, file(''), false],
    ['one field moved into a oneof', file('oneof o { int32 a = 1; }'), file('int32 a = 1;'), true],
    [
      'two fields moved into a oneof',
      file('oneof o { int32 a = 1; int32 b = 2; }'),
      file('int32 a = 1; int32 b = 2;'),
      false,
    ],
    ['a new required field', 'message M { required int32 a = 1; }', 'message M {}', false],
  ])('%s', (_, reader, writer, expected) => expect(reads(protobuf, reader, writer)).toBe(expected));

  test('gives the same file back from its descriptor', () => {
    const text = `syntax = "proto3"; package a.b; import "google/protobuf/timestamp.proto"; import "n.proto";
      message M { optional string s = 1; map<int32, N> by_id = 2; oneof o { E e = 3; google.protobuf.Timestamp at = 4; }
        repeated sint64 r = 5 [packed = false]; enum E { X = 0; } message Inner { M m = 1; } }`;
    const references = [{ name: 'n.proto', schema: 'syntax = "proto3"; package a.b; message N {}' }];
    const parsed = parse(protobuf, text, references);
    const again = parse(protobuf, parsed.serialized, references);
    expect(again.normalIdentity).toBe(parsed.normalIdentity);
    expect(again.text).toContain('  map<int32, .a.b.N> by_id = 2;\n');
    expect(() => parse(protobuf, text)).toThrow('n.proto');
  });
});
