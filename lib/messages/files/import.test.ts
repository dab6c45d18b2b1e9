import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MemoryLog } from '../testing/memory-log';
import { exportMessages } from '../export';
import { readImport } from './import';
import { findLayout } from './layout';

const { signal } = new AbortController();

async function read(content, { chunkBytes = 3, ...choices } = {}) {
  const file = Buffer.from(content);
  const chunks = Array.from({ length: Math.ceil(file.length / chunkBytes) }, (_, index) =>
    file.subarray(index * chunkBytes, (index + 1) * chunkBytes),
  );
  const messages = [];
  for await (const some of readImport(chunks, findLayout(file, choices))) messages.push(...some);
  return messages;
}

async function exported(records, format) {
  const log = new MemoryLog();
  log.append(0, records);
  const chunks = await Readable.from(
    exportMessages(log.reader(), { from: 'earliest', format }, signal),
  ).toArray();
  return Buffer.concat(chunks.map((chunk) => Buffer.from(chunk))).toString();
}

test('export followed by import gives identical bytes', async () => {
  const bytes = fc.option(
    fc
      .oneof(fc.uint8Array(), fc.string({ unit: 'binary' }), fc.constantFrom('', 'null', '\uFEFF', '\r\n'))
      .map((content) => Buffer.from(content)),
  );
  const record = fc.record({
    key: bytes,
    value: bytes,
    timestampMs: fc.nat(),
    headers: fc.array(fc.record({ name: fc.constantFrom('a', 'a', '', 'ü'), value: bytes })),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(record, { minLength: 1 }), async (records) => {
      const imported = await read(await exported(records, 'jsonl'), { chunkBytes: 61 });
      expect(
        imported.map(({ key, value, timestampMs, headers }) => ({ key, value, timestampMs, headers })),
      ).toEqual(records);
    }),
    { seed: 8, numRuns: 200 },
  );
});

test('an export imports with more headers than a publish takes', async () => {
  const headers = Array(1001).fill({ name: 'h', value: Buffer.from('v') });
  const file = await exported([{ value: Buffer.from('x'), headers }], 'jsonl');
  expect((await read(file, { chunkBytes: 4096 }))[0].headers).toEqual(headers);
});

const VALUES = ['{"id":73314510714175488,"note":"é, ] \\" 1.10"}', '{"id":2}'];

test.each([
  ['JSON Lines', VALUES.join('\n')],
  ['a byte-order mark and CRLF', `\uFEFF${VALUES.join('\r\n')}\r\n`],
  ['CR alone', VALUES.join('\r')],
  ['blank lines and stray spaces', `\n\n ${VALUES.join(' \n\t\n')}\n\n`],
  ['an array', `[${VALUES.join()}]`],
  ['a laid-out array', `\uFEFF\r\n[\r\n  ${VALUES[0]},\r\n  {\r\n    "id": 2\r\n  }\r\n]\r\n`],
])('%s gives the same messages', async (_, content) => {
  expect((await read(content)).map(({ value }) => value.toString())).toEqual(VALUES);
});

test.each([
  ['first\r\n\r\n  second \n', ['first', '  second ']],
  ['[INFO] up\n[WARN] down', ['[INFO] up', '[WARN] down']],
  ['[1,2]\n[3]', ['[1,2]', '[3]']],
  ['{"value":5,"unit":"kg"}', ['{"value":5,"unit":"kg"}']],
])('%j is read line by line', async (content, values) => {
  expect((await read(content)).map(({ value }) => value.toString())).toEqual(values);
});

test.each([
  ['{"a":1}\r\n\r\n{"a":\r\n', /^Line 3: This is not valid JSON/],
  ['[\n{"a":1},\n{"a":2}\n{"a":3}]', /^Line 3: This is not valid JSON/],
  ['[1,\n2 3]', /^Line 2: This is not valid JSON/],
  ['[\n{"a":1},\n{"a":', /^Line 3: The JSON array is never closed/],
  ['[1,\n]', /^Line 2: A comma/],
  ['Orders\nJanuary\n[\n{"a":1}]', /^Line 1: This line is not JSON, but line 3 is/],
  ['\uFEFF"partition","offset","timestamp","key","value","headers"\r\n0,0', /^Line 1: This is a CSV export/],
  ['key,value\n7.33145107141755E+016,a', /^Line 2: A spreadsheet has rounded the key/],
  ['id,name,total\n1,a,5\n2,b,6\nTotal,,11', /^Line 4: This looks like a row of totals/],
  ['Orders\n{"a":1}', /^Line 1: This line is not JSON/],
  ['{"value":"v"}', /^Line 1: .*Choose “Messages with key and value” \(format=export\)/],
  ['{"key":null,"value":"v","headers":[]}\n{"value":{"base64":"!"}}', /^Line 2: value/],
  [Buffer.from('ok\ncafé', 'latin1'), /^Line 2: This is not UTF-8/],
  [Buffer.from('\uFEFFhello', 'utf16le'), /^Line 1: This is not UTF-8/],
])('%j is refused by line', async (content, reason) => {
  await expect(read(content)).rejects.toThrow(reason);
});

const pairs = async (content, choices) =>
  (await read(content, choices)).map(({ key, value }) => [key?.toString(), value.toString()]);

test.each([
  ['commas', 'key,value\na,"one\ntwo"\n007,Malmö\n'],
  ['semicolons, CRLF and a byte-order mark', '\uFEFFKey;VALUE\r\na;"one\ntwo"\r\n007;Malmö\r\n'],
  ['tabs, with the columns swapped', 'value\tkey\n"one\ntwo"\ta\nMalmö\t007'],
  ['a space after each comma', 'key, value\na,"one\ntwo"\n007, Malmö\n'],
  ['a title and empty rows', 'Orders,\n,\nkey,value\na,"one\ntwo"\n,\n\n007,Malmö\n,\n'],
])('a table with %s gives the same messages', async (_, content) => {
  expect(await pairs(content)).toEqual([
    ['a', 'one\ntwo'],
    ['007', 'Malmö'],
  ]);
});

test.each([
  [
    'id,total\n7,1.10\n8,2',
    { keyColumn: 'ID' },
    [
      ['7', '{"id":"7","total":"1.10"}'],
      ['8', '{"id":"8","total":"2"}'],
    ],
  ],
  [
    '{\n  "a": 1\n}\n{\n  "a": 2\n}\n',
    {},
    [
      [undefined, '{"a":1}'],
      [undefined, '{"a":2}'],
    ],
  ],
  ['{"key":"a","value":{"n":1.10}}', {}, [['a', '{"n":1.10}']]],
])('%j is read as people mean it', async (content, choices, expected) => {
  expect(await pairs(content, choices)).toEqual(expected);
});

test('a spreadsheet runs nothing in a CSV export', async () => {
  const csv = await exported(
    [
      { key: Buffer.from('@SUM(1)'), value: Buffer.from('=cmd|"x"') },
      { key: Buffer.from(''), value: Buffer.of(255) },
    ],
    'csv',
  );
  expect(csv.split('\r\n').slice(1)).toEqual([
    `0,0,"1970-01-01T00:00:00.000Z","'@SUM(1)","'=cmd|""x""",`,
    '0,1,"1970-01-01T00:00:00.000Z","","base64:/w==",',
    '',
  ]);
});

test('an export breaks off when retention takes messages from under it', async () => {
  const log = new MemoryLog();
  for (const value of ['gone', 'kept']) log.append(0, [{ value: Buffer.from(value) }]);
  const { read } = log;
  log.read = (...request) => ((log.startOffset = 1), read(...request));
  const chunks = exportMessages(log.reader(), { from: 'earliest', format: 'jsonl' }, signal);
  await expect(Readable.from(chunks).toArray()).rejects.toThrow(/removed/);
});
