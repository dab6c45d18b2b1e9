import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import descriptor from 'protobufjs/ext/descriptor.js';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { temporaryDirectory } from '@/lib/support/testing/temporary-directory';
import { pack } from '../scans/packed-messages';
import { Scan } from '../scans/scan';
import { runHere } from '../tasks';
import { MemoryLog } from '../testing/memory-log';

const ID = '73314510714175488';
const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const ORDER_PROTO = `syntax = "proto3"; package shop; import "money.proto"; import "google/protobuf/timestamp.proto";
  message Order { int64 order_id = 1; Money total = 2; google.protobuf.Timestamp at = 3; message Line { string sku = 1; } }`;
const MONEY_PROTO = 'syntax = "proto3"; package shop; message Money { int32 cents = 1; }';
const avroSchema = {
  type: 'record',
  name: 'Order',
  fields: [
    { name: 'id', type: 'long' },
    { name: 'parent', type: ['null', 'long'], default: null },
    { name: 'raw', type: 'bytes' },
  ],
};
const jsonSchema = { type: 'object', properties: { id: { type: 'integer' } }, required: ['id'] };
const decimal = { logicalType: 'decimal', precision: 8, scale: 2 };
const prices = {
  type: 'record',
  name: 'Prices',
  fields: [
    { name: 'net', type: { type: 'bytes', ...decimal } },
    { name: 'tax', type: ['null', { type: 'fixed', name: 'Tax', size: 4, ...decimal }] },
  ],
};
const text = { name: 'sku', number: 1, label: 1, type: 9 };
const compiled = descriptor.FileDescriptorProto.encode({
  syntax: 'proto3',
  messageType: [
    {
      name: 'Cart',
      nestedType: [
        { name: 'NotesEntry', options: { mapEntry: true } },
        { name: 'Line', field: [text] },
      ],
    },
  ],
}).finish();
const EVENTS_PROTO = `syntax = "proto3"; import "google/type/date.proto"; import "google/protobuf/descriptor.proto";
  extend google.protobuf.FieldOptions { bool secret = 50000; }
  message Key { int32 id = 1; } message Due { google.type.Date on = 1; } message A { int32 n = 1; } message B { int32 n = 1; }`;
const MAPS_PROTO = `syntax = "proto3";
  message Cart { map<string, string> notes = 1; message Line { string sku = 1; } message Gift { int32 wrap = 2; } }
  message Trip { map<string, string> notes = 1; message From { string city = 1; } message To { string town = 1; } }`;
const guidOf = (id) => `00000000-0000-4000-8000-${id.toString(16).padStart(12, '0')}`;
const schemas = [
  { id: 1, subject: 't-value', schema: JSON.stringify(avroSchema) },
  {
    id: 2,
    subject: 'proto',
    schemaType: 'PROTOBUF',
    schema: ORDER_PROTO,
    references: [{ name: 'money.proto', subject: 'money', version: 1 }],
  },
  { id: 3, subject: 'json', schemaType: 'JSON', schema: JSON.stringify(jsonSchema) },
  { id: 4, subject: 'money', schemaType: 'PROTOBUF', schema: MONEY_PROTO },
  { id: 5, subject: 'prices', schema: JSON.stringify(prices), references: null },
  { id: 6, subject: 'lists', schema: '{"type":"array","items":{"type":"map","values":"int"}}' },
  { id: 7, subject: 't-key', schema: '"string"' },
  { id: 8, subject: 'compiled', schemaType: 'PROTOBUF', schema: Buffer.from(compiled).toString('base64') },
  { id: 9, subject: 'events', schemaType: 'PROTOBUF', schema: EVENTS_PROTO },
  {
    id: 10,
    subject: 'wrapped',
    schemaType: 'JSON',
    schema: '{"properties":{"order":{"$ref":"order.json"}}}',
    references: [{ name: 'order.json', subject: 'json', version: 1 }],
  },
  { id: 11, subject: 'maps', schemaType: 'PROTOBUF', schema: MAPS_PROTO },
];

let registry;
let requests = 0;
const server = createServer(({ url: target, headers }, response) => {
  const [url] = target.split('?');
  requests++;
  const found =
    url === '/subjects'
      ? schemas.map(({ subject }) => subject)
      : schemas.find(
          ({ id, subject }) =>
            url === `/schemas/ids/${id}` ||
            url === `/schemas/guids/${guidOf(id)}` ||
            url.startsWith(`/subjects/${subject}/versions/`),
        );
  response
    .writeHead(headers.authorization !== `Basic ${btoa('me:pw')}` ? 401 : found ? 200 : 404)
    .end(JSON.stringify(found ?? {}));
});
beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  registry = {
    schemaRegistry: { url: `http://127.0.0.1:${server.address().port}`, username: 'me', password: 'pw' },
  };
});
afterAll(() => void server.close());

const options = (formats = {}, filter = {}) => ({ formats, topic: 't', filter });
const stored = (value, key = null) => ({ partition: 0, offset: 0, timestampMs: 0, key, value, headers: [] });
const present = (options, messages, maxBytes) => runHere('present', options, pack(messages), maxBytes);
const filterMessages = (options, messages) => runHere('filterMessages', options, pack(messages));
const read = async (value, formats, filter, maxBytes) =>
  (await present(options(formats, filter), [stored(value)], maxBytes))[0];
const write = async (encoder, text, formats = registry) =>
  Buffer.from((await runHere('encode', options(formats), 'value', encoder, [text]))[0]);

test.each([
  [null, null, 'null'],
  [Buffer.from(''), '', 'text'],
  [Buffer.from('null'), 'null', 'json'],
  [Buffer.from(`{"id":${ID},"id":1.10}`), `{"id":${ID},"id":1.10}`, 'json'],
  [Buffer.from('{broken'), '{broken', 'text'],
  [Buffer.from('\uFEFFmarked'), '\uFEFFmarked', 'text'],
  [hex('ff00'), { base64: '/wA=' }, 'binary'],
])('%j is given exactly', async (bytes, value, format) => {
  expect(await read(bytes)).toMatchObject({ value, decoded: { format, json: null } });
});

test('a value is decoded up to 8 MiB, and beyond that shown as it is', async () => {
  const decodedAt = async (size) => (await read(Buffer.from('{}'.padEnd(size)), {}, {}, 10)).decoded;
  expect(await decodedAt(8 * 1024 ** 2)).toMatchObject({ format: 'json', problem: null });
  expect(await decodedAt(8 * 1024 ** 2 + 1)).toMatchObject({
    format: 'text',
    problem: 'Values over 8 MiB are not decoded.',
  });
});

test('a cut never splits a character', async () => {
  expect(await read(Buffer.from('aé€'), {}, {}, 4)).toMatchObject({
    value: 'aé',
    truncated: true,
    valueBytes: 6,
  });
});

// The bytes are worked out from each format's specification, and not by our encoders.
test.each([
  ['msgpack', '81 a26964 cf 0100000000000001', 'msgpack', '{"id":72057594037927937}'],
  [
    'avro',
    '00 00000001 feffffffffffffffff01 02 06 02ff',
    'registry:t-value',
    '{"id":9223372036854775807,"parent":3,"raw":"ÿ"}',
  ],
  [
    'protobuf',
    '00 00000002 00 08ffffffffffffffff7f 12020805',
    'registry:proto',
    '{"order_id":9223372036854775807,"total":{"cents":5},"at":null}',
  ],
  [
    'jsonSchema',
    `00 00000003 ${Buffer.from(`{"id":${ID}}`).toString('hex')}`,
    'registry:json',
    `{"id":${ID}}`,
  ],
])('%s keeps 64-bit digits in both directions', async (format, bytes, encoder, json) => {
  expect((await read(hex(bytes), registry)).decoded).toMatchObject({ format, json, problem: null });
  expect(await write(encoder, json)).toEqual(hex(bytes));
});

test('a nested Protobuf type is found by its indexes', async () => {
  expect((await read(hex('00 00000002 04 00 00 0a0178'), registry)).decoded.json).toBe('{"sku":"x"}');
});

test.each([
  ['a client that skips maps', '04 00 00 0a0178', 'Cart.Line', '{"sku":"x"}'],
  ['a client that skips maps', '04 00 02 1005', 'Cart.Gift', '{"wrap":5}'],
  ['a client that counts maps', '04 00 02 0a0178', 'Cart.Line', '{"sku":"x"}'],
  ['a client that counts maps', '04 00 04 1005', 'Cart.Gift', '{"wrap":5}'],
])('from %s, %s is read as %s', async (_, bytes, type, json) => {
  expect((await read(hex(`00 0000000b ${bytes}`), registry)).decoded).toMatchObject({
    json,
    encoder: `schema:11#${type}`,
    problem: null,
  });
});

test('a value that fits two types which its indexes may mean says so', async () => {
  expect((await read(hex('00 0000000b 04 02 02 0a0178'), registry)).decoded).toMatchObject({
    json: '{"town":"x"}',
    encoder: null,
    problem: expect.stringContaining('Trip.From'),
  });
});

const withHeader = (part, header, bytes) => ({
  ...stored(null),
  [part]: bytes,
  headers: [{ name: `__${part}_schema_id`, value: hex(header.replaceAll('-', '')) }],
});

test.each([
  ['Avro', `01 ${guidOf(1)}`, hex('a413 00 00'), '{"id":1234,"parent":null,"raw":""}'],
  [
    'Avro that starts like an id',
    `01 ${guidOf(1)}`,
    hex('00 00 06 313233'),
    '{"id":0,"parent":null,"raw":"123"}',
  ],
  ['Avro by its number', '00 00000007', hex('06 313233'), '"123"'],
  ['nested Protobuf', `01 ${guidOf(2)} 04 00 00`, hex('0a03313233'), '{"sku":"123"}'],
  ['Protobuf without indexes', `01 ${guidOf(4)}`, hex('087b'), '{"cents":123}'],
  ['JSON', `01 ${guidOf(3)}`, Buffer.from('{"id":123}'), '{"id":123}'],
])('%s is read and searched by the schema in a header', async (_, header, bytes, json) => {
  const messages = [withHeader('value', header, bytes), withHeader('key', header, bytes)];
  const [{ decoded }, { decodedKey }] = await present(options(registry), messages);
  for (const reading of [decoded, decodedKey])
    expect(reading).toMatchObject({ json, encoder: null, problem: null });
  expect(await filterMessages(options(registry, { text: json }), messages)).toEqual({ indexes: [0, 1] });
});

test.each([
  [hex('91 02'), () => ({}), 'binary', expect.stringContaining('no schema registry')],
  [hex('91 02'), () => registry, 'binary', expect.stringContaining('does not have it')],
  [Buffer.from('{"id":1}'), () => ({}), 'json', null],
])('%j with an unknown schema in a header is not guessed at', async (bytes, formats, format, problem) => {
  const [{ decoded }] = await present(options(formats()), [withHeader('value', `01 ${guidOf(99)}`, bytes)]);
  expect(decoded).toMatchObject({ format, problem });
});

test('filters and text see the decoded value', async () => {
  const values = ['00 00000001 a413 00 00', '00 00000001 02 00 00'].map((bytes) => stored(hex(bytes)));
  for (const filter of [{ filter: 'value.id == 1234' }, { text: '1234' }])
    expect(await filterMessages(options(registry, filter), values)).toEqual({ indexes: [0] });
});

test.each([
  ['00 00000063 ff', () => registry, /Schema 99: .* does not have it/],
  ['00 00000001 ff', () => registry, /not valid schema 1/],
  ['00 00000001 ff', () => ({}), /no schema registry/],
  ['00 00000001 ff', () => ({ schemaRegistry: { url: registry.schemaRegistry.url } }), /status 401/],
])('%s comes back as bytes, with the reason', async (bytes, formats, reason) => {
  expect(await read(hex(bytes), formats())).toMatchObject({
    value: { base64: hex(bytes).toString('base64') },
    decoded: { format: 'binary', problem: expect.stringMatching(reason) },
  });
});

test.each([
  ['registry:t-value', '{"id":1,"raw":"","extra":2}', /value.extra is not in the schema/],
  ['registry:t-value', '{"id":"x","raw":""}', /value.id does not fit its type, long/],
  ['registry:proto', '{"total":{"cents":"many"}}', /value.total.cents does not fit/],
  ['registry:proto', '{"total":{"cents":4294967297}}', /value.total.cents does not fit/],
  ['registry:json', '{"id":"x"}', /value.id/],
  ['registry:wrapped', '{"order":{"id":"x"}}', /value.order.id must be integer/],
  ['registry:prices', '{"net":"1.234","tax":null}', /value.net .* a decimal of 8 digits, with 2 after/],
  ['registry:prices', '{"net":"1234567","tax":null}', /value.net .* a decimal of 8 digits/],
  ['registry:events', '{"n":1}', /could be A or B/],
  ['registry:absent', '{}', /does not have it/],
])('%s refuses %s', async (encoder, text, reason) => {
  await expect(write(encoder, text)).rejects.toThrow(reason);
});

test('.proto files decode the topics that they are assigned to', async () => {
  const directory = temporaryDirectory();
  writeFileSync(join(directory, 'order.proto'), ORDER_PROTO);
  writeFileSync(join(directory, 'money.proto'), MONEY_PROTO);
  const formats = { protobuf: { files: [join(directory, 'order.proto')], topics: { 't*': 'shop.Money' } } };
  expect((await read(hex('0805'), formats)).decoded).toMatchObject({
    schema: 'shop.Money',
    json: '{"cents":5}',
  });
  expect((await runHere('listFormats', options(formats))).suggestedEncoder).toBe('protobuf:shop.Money');
  expect((await runHere('listFormats', options(registry))).suggestedEncoder).toBe('registry:t-value');
});

test.each([
  ['decimals', '00 00000005 06fe1dc6 02 00000080', '{"net":"-1234.50","tax":"1.28"}', 'schema:5'],
  ['a decimal that needs a sign byte', '00 00000005 040080 00', '{"net":"1.28","tax":null}', 'schema:5'],
  ['arrays and maps', '00 00000006 02 02 0261 02 00 00', '[{"a":1}]', 'schema:6'],
  ['a compiled schema, past a map', '00 00000008 04 00 02 0a0178', '{"sku":"x"}', 'schema:8#Cart.Line'],
  [
    'a type that the registry has built in',
    '00 00000009 02 02 0a021001',
    '{"on":{"year":0,"month":1,"day":0}}',
    'schema:9#Due',
  ],
  [
    'JSON as it was written',
    `00 0000000a ${Buffer.from('{"x":1.10}').toString('hex')}`,
    '{"x":1.10}',
    'schema:10',
  ],
])('%s can be read, and sent again as the same bytes', async (_, bytes, json, encoder) => {
  expect((await read(hex(bytes), registry)).decoded).toMatchObject({ json, encoder, problem: null });
  expect(await write(encoder, json)).toEqual(hex(bytes));
});

test('a subject encodes the one type that fits, and a decimal may be a number', async () => {
  expect(await write('registry:events', '{"on":{"month":1}}')).toEqual(hex('00 00000009 02 02 0a021001'));
  expect(await write('registry:prices', '{"net":-1234.5,"tax":null}')).toEqual(
    hex('00 00000005 06fe1dc6 00'),
  );
});

test('fields that a Protobuf type lacks are pointed out, and not offered for editing', async () => {
  expect((await read(hex('00 00000004 00 0805 1001'), registry)).decoded).toMatchObject({
    json: '{"cents":5}',
    encoder: null,
    problem: expect.stringContaining('fields that shop.Money lacks'),
  });
});

test.each([
  ['an Avro array', hex('00 00000006 02 00 8080808010'), 'auto'],
  ['an Avro map', hex('00 00000006 02 8080808010'), 'auto'],
  ['nested MessagePack arrays', hex('dd00050000'.repeat(100_000)), 'msgpack'],
])('%s cannot fill the heap with a false count', async (_, bytes, decoder) => {
  expect((await read(bytes, registry, { decoder }, 10)).decoded.problem).toContain('claims more items');
});

test('a key with a schema is read, filtered and written', async () => {
  const key = hex('00 00000007 04 6b31');
  const messages = [
    stored(null, key),
    stored(null, hex('00 00000007 04 6b32')),
    stored(null, hex('0000000100000005')),
  ];
  expect((await present(options(registry), messages)).map(({ decodedKey }) => decodedKey)).toMatchObject([
    { format: 'avro', json: '"k1"', encoder: 'schema:7' },
    { json: '"k2"' },
    null,
  ]);
  for (const filter of [{ key: 'k1' }, { key: '"k1"' }, { text: '"k1' }, { filter: 'key == "k1"' }])
    expect(await filterMessages(options(registry, filter), messages)).toEqual({ indexes: [0] });
  const { suggestedKeyEncoder } = await runHere('listFormats', options(registry));
  const [encoded] = await runHere('encode', options(registry), 'key', suggestedKeyEncoder, ['"k1"']);
  expect(Buffer.from(encoded)).toEqual(key);
});

test('keys that are only numbers do not flood the registry', async () => {
  const keys = Array.from({ length: 500 }, (_, index) => hex(`00 0001${(4096 + index).toString(16)} 000000`));
  const before = requests;
  await present(
    options(registry),
    keys.map((key) => stored(null, key)),
  );
  expect(requests - before).toBeLessThanOrEqual(20);
  expect((await read(hex('00 00000007 02 61'), registry)).decoded.json).toBe('"a"');
});

async function scanFor(filter, formats) {
  const log = new MemoryLog();
  log.append(0, [{ value: hex('00 00000001 a413 00 00') }]);
  const scan = new Scan(log.reader(filter, formats), [{ partition: 0, low: 0, high: 1 }]);
  for await (const found of scan.run({ signal: new AbortController().signal })) expect(found).toEqual([]);
  return scan;
}

test.each([{ filter: 'value.id == 1234' }, { text: '1234' }])(
  'a scan for %j stops before a message whose schema the registry withholds',
  async (filter) => {
    const scan = await scanFor(filter, { schemaRegistry: { url: registry.schemaRegistry.url } });
    expect([scan.status.interrupted, scan.positions.get(0)]).toEqual([true, 0]);
    expect(scan.status.problems[0]).toContain('status 401');
  },
);

test('a filter says when it had only the bytes of a value to go by', async () => {
  expect((await scanFor({ filter: 'value.id == 1234' }, {})).status.problems[0]).toContain(
    'no schema registry',
  );
});

test('.proto files import from the root of their tree, and do without files of options', async () => {
  const directory = temporaryDirectory();
  const file = join(directory, 'shop/v1/order.proto');
  mkdirSync(join(directory, 'shop/v1'), { recursive: true });
  writeFileSync(file, `\uFEFF${ORDER_PROTO} import "validate/validate.proto";`);
  const formats = { protobuf: { files: [file], topics: { t: 'shop.Order' } } };
  await expect(read(null, formats)).rejects.toThrow(/Money.*not found: money.proto/);
  writeFileSync(join(directory, 'money.proto'), `// Old line ends\r${MONEY_PROTO}`);
  expect((await read(hex('12020805'), formats)).decoded.json).toContain('"total":{"cents":5}');
});

test('MessagePack is not offered for editing as JSON, which would turn its bytes into text', async () => {
  expect((await read(hex('91 c401ff'))).decoded).toMatchObject({ json: '["/w=="]', encoder: null });
});

test('a mask reads a value and a key by their own schemas, whichever decoder is asked for', async () => {
  const value = await write('registry:t-value', '{"id":4111,"parent":7,"raw":"a"}');
  const key = await write('registry:t-key', '"4111"');
  const masking = { fields: ['id', 'key'].map((field) => ({ field, show: 'nothing' })), hashKey: '' };
  for (const decoder of [undefined, 'binary', 'msgpack']) {
    expect(await present({ ...options(registry, { decoder }), masking }, [stored(value, key)])).toMatchObject(
      [{ key: '"[masked]"', value: '{"id":"[masked]","parent":7,"raw":"a"}', decoded: { encoder: null } }],
    );
  }
});
