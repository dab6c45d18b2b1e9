import avsc from 'avsc';
import fc from 'fast-check';
import protobuf from 'protobufjs';
import { describe, expect, test } from 'vitest';
import { avroCoding } from './avro/coding';
import { toJsonText } from '@/lib/wire/schemas/json';
import { jsonSchemaCoding } from './json-schema';
import { registryProtobufCoding } from './protobuf/coding';

const seeded = { seed: 17, numRuns: 300 };
const hexOf = (bytes) => Buffer.from(bytes).toString('hex');
const write = (coding, json) => hexOf(coding.encode(json, 'value'));
function read(coding, hex) {
  const { data, toJson } = coding.decode(Buffer.from(hex, 'hex'));
  return toJson?.() ?? toJsonText(data);
}
const resend = (coding, hex) => write(coding, read(coding, hex));

describe('Avro', () => {
  const avro = (schema) => avroCoding(JSON.stringify(schema), []);
  const record = (type, more) => ({ type: 'record', name: 'R', fields: [{ name: 'f', type, ...more }] });

  test.each([
    [record(['null', 'string'], { default: '' }), '020261'],
    [record('double', { default: 'NaN' }), '000000000000f87f'],
    [['null', 'int', 'long'], '020e'],
    [['null', 'int', 'long'], '040e'],
    [['null', 'long', 'double'], '0400a0d88557347643'],
    ['bytes', '00ff41'],
    [record({ type: 'bytes', logicalType: 'decimal', precision: 9, scale: 2 }), '04ff80'],
    [record({ type: 'bytes', logicalType: 'decimal', precision: 9, scale: 2 }), '06000005'],
  ])('%j reads and resends %s', (schema, hex) => {
    expect(resend(avro(schema), hex)).toBe(hex);
  });

  test('a union takes Avro’s own JSON, and an error names the field', () => {
    expect(write(avro(record(['null', 'int'])), '{"f":{"int":3}}')).toBe('0206');
    expect(() => write(avro(record('int')), '{"f":"x"}')).toThrow('value.f');
  });

  test('what avsc writes under any schema is resent as it was', () => {
    const primitives = {
      null: fc.constant(null),
      boolean: fc.boolean(),
      int: fc.integer(),
      long: fc.integer({ min: -(2 ** 50), max: 2 ** 50 }),
      float: fc.float(),
      double: fc.double(),
      string: fc.string({ unit: 'grapheme' }),
      bytes: fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    };
    let names = 0;
    const branch = ({ type, values }) =>
      type === 'null' ? values : values.map((value) => ({ [type.name ?? type.type ?? type]: value }));
    const recordOf = (fields) => ({
      type: {
        type: 'record',
        name: `R${names++}`,
        fields: fields.map(({ type }, at) => ({ name: `f${at}`, type })),
      },
      values: fc.record(Object.fromEntries(fields.map(({ values }, at) => [`f${at}`, values]))),
    });
    const { top } = fc.letrec((tie) => ({
      top: fc.array(tie('any'), { minLength: 1, maxLength: 3 }).map(recordOf),
      any: fc.oneof(tie('plain'), tie('union')),
      plain: fc.oneof(
        { maxDepth: 3 },
        {
          weight: 3,
          arbitrary: fc.constantFrom(
            ...Object.entries(primitives).map(([type, values]) => ({ type, values })),
          ),
        },
        tie('any').map(({ type, values }) => ({
          type: { type: 'array', items: type },
          values: fc.array(values, { maxLength: 3 }),
        })),
        tie('any').map(({ type, values }) => ({
          type: { type: 'map', values: type },
          values: fc.dictionary(fc.constantFrom('a', '2', 'int', 'f0'), values),
        })),
        tie('top'),
      ),
      union: fc
        .uniqueArray(tie('plain'), {
          minLength: 1,
          maxLength: 4,
          selector: ({ type }) => type.name ?? type.type ?? type,
        })
        .map((all) => ({ type: all.map(({ type }) => type), values: fc.oneof(...all.map(branch)) })),
    }));
    const cases = top.chain(({ type, values }) => fc.tuple(fc.constant(type), values));
    fc.assert(
      fc.property(cases, ([schema, value]) => {
        const hex = hexOf(avsc.Type.forSchema(schema, { wrapUnions: true }).toBuffer(value));
        expect(resend(avro(schema), hex)).toBe(hex);
      }),
      seeded,
    );
  });
});

describe('Protobuf', () => {
  /** Its bytes start with 00, the index of the first type. */
  const proto = (text, syntax = 'proto3') => registryProtobufCoding(`syntax = "${syntax}"; ${text}`, []);

  test('proto2 leaves unset fields unset', () => {
    const coding = proto(
      'message M { optional int32 a = 1; optional int32 b = 2; optional bool c = 3; }',
      'proto2',
    );
    expect(resend(coding, '000801')).toBe('000801');
    expect(resend(coding, '0008011000')).toBe('0008011000');
  });

  test('standard JSON is taken, and an Any of a known type is unpacked', () => {
    const coding = proto(`
      import "google/protobuf/any.proto"; import "google/protobuf/timestamp.proto";
      import "google/protobuf/wrappers.proto"; import "google/type/postal_address.proto";
      message M { int32 order_id = 1; google.protobuf.Timestamp at = 2; google.protobuf.Int32Value n = 3; E e = 4; google.protobuf.Any any = 5; }
      enum E { A = 0; B = 1; }`);
    expect(write(coding, '{"orderId":1,"at":"1970-01-01T00:00:02Z","n":3,"e":1}')).toBe(
      '000801120208021a0208032001',
    );
    const packed = write(coding, '{"any":{"@type":"x/google.type.PostalAddress","regionCode":"SE"}}');
    expect(read(coding, packed)).toContain('"SE"');
    expect(resend(coding, packed)).toBe(packed);
  });

  test('what protobuf.js writes under any schema is resent as it was', () => {
    const scalars = {
      int32: fc.integer(),
      uint32: fc.nat(),
      sint64: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(String),
      fixed64: fc.bigInt(0n, 2n ** 64n - 1n).map(String),
      bool: fc.boolean(),
      float: fc.float(),
      double: fc.double(),
      string: fc.string({ unit: 'grapheme' }),
      bytes: fc.uint8Array(),
      E: fc.constantFrom(0, 1),
      Inner: fc.record({ n: fc.integer() }, { requiredKeys: [] }),
    };
    const field = fc
      .tuple(fc.constantFrom('optional', 'repeated'), fc.constantFrom(...Object.keys(scalars)))
      .chain(([label, type]) =>
        (label === 'repeated' ? fc.array(scalars[type]) : fc.option(scalars[type])).map((value) => ({
          label,
          type,
          value,
        })),
      );
    fc.assert(
      fc.property(fc.constantFrom('proto2', 'proto3'), fc.array(field), (syntax, fields) => {
        const lines = fields.map(({ label, type }, at) => `${label} ${type} f${at} = ${at + 1};`);
        const text = `message M { ${lines.join(' ')} } message Inner { optional int32 n = 1; } enum E { A = 0; B = 1; }`;
        const type = protobuf.parse(`syntax = "${syntax}"; ${text}`).root.resolveAll().lookupType('M');
        const value = type.fromObject(Object.fromEntries(fields.map(({ value }, at) => [`f${at}`, value])));
        const hex = `00${hexOf(type.encode(value).finish())}`;
        expect(resend(proto(text, syntax), hex)).toBe(hex);
      }),
      seeded,
    );
  });
});

test.each([
  ['http://json-schema.org/draft-04/schema#', { minimum: 1, exclusiveMinimum: true }, '2', '1'],
  ['http://json-schema.org/draft-06/schema#', { exclusiveMinimum: 1 }, '2', '1'],
  ['http://json-schema.org/draft-07/schema#', { if: { const: 1 }, then: false }, '2', '1'],
  ['https://json-schema.org/draft/2019-09/schema', { dependentRequired: { a: ['b'] } }, '{"b":1}', '{"a":1}'],
  ['https://json-schema.org/draft/2020-12/schema', { prefixItems: [{ type: 'string' }] }, '["a",1]', '[1]'],
])('%s validates by its own rules', ($schema, rules, valid, invalid) => {
  const coding = jsonSchemaCoding(JSON.stringify({ $schema, ...rules }), []);
  expect(write(coding, valid)).toBe(hexOf(valid));
  expect(() => write(coding, invalid)).toThrow();
});
