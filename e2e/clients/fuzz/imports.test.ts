import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readImport } from '@/lib/messages/files/import';
import { findLayout } from '@/lib/messages/files/layout';
import { isRefusal } from '@/lib/support/refusal';
import { fuzzing } from './fuzzing.js';

const exported = (offset) =>
  `{"partition":0,"offset":"${offset}","timestamp":"2024-05-01T10:00:00.000Z","key":{"base64":"/w=="},"value":"é","headers":[{"name":"h","value":null}]}`;
const files = [
  `${exported(0)}\n${exported(1)}\n`,
  '\uFEFF{"id":1,"note":"a \\" ] , é"}\r\n\r\n{"id":[2,{}]}\r\n',
  '[\n  {"id": 1, "note": "a \\\\"},\n  [1, "],"],\n  -1.5e3, null\n]\n',
  'first\n  second é\r\nthird',
  'Orders\r\n\r\nkey;value;trace\r\na;"x;\r\n""é";1\r\nb;y;\r\n',
  '{\n  "key": "a",\n  "value": {"n": 1}\n}\n{"value": [2]}',
].map((text) => Buffer.from(text));

const insertion = fc.oneof(
  fc.constantFrom('', ...'[]{}",:\\\r\n 0').map((text) => Buffer.from(text)),
  fc.uint8Array({ maxLength: 3 }),
);
const splices = fc.array(fc.tuple(fc.nat(), fc.nat(3), insertion), { minLength: 1, maxLength: 3 });

/** The messages, or null for a refusal. */
async function read(file, format, chunkBytes) {
  const chunks = [];
  for (let at = 0; at < file.length; at += chunkBytes) chunks.push(file.subarray(at, at + chunkBytes));
  const messages = [];
  try {
    for await (const some of readImport(chunks, findLayout(file, { format }))) messages.push(...some);
    return messages;
  } catch (error) {
    if (!isRefusal(error)) throw error;
    expect(error.message).toMatch(/^Line \d+: /);
    return null;
  }
}

test('each file is read before it is damaged', async () => {
  const counts = await Promise.all(files.map(async (file) => (await read(file, undefined, 7))?.length));
  expect(counts).toEqual([2, 2, 4, 3, 2, 2]);
});

test('a damaged file is refused by line or read whole, the same however it is cut', async () => {
  const property = fc.asyncProperty(
    fc.constantFrom(...files),
    splices,
    fc.constantFrom(undefined, undefined, 'export', 'jsonLines', 'jsonValues', 'jsonArray', 'csv', 'lines'),
    fc.integer({ min: 3, max: 40 }),
    async (original, changes, format, chunkBytes) => {
      const file = changes.reduce((bytes, [position, removed, inserted]) => {
        const at = position % bytes.length;
        return Buffer.concat([bytes.subarray(0, at), inserted, bytes.subarray(at + removed)]);
      }, original);
      const messages = await read(file, format, file.length);
      expect(await read(file, format, chunkBytes)).toEqual(messages);
      if (!messages || findLayout(file, { format }).format !== 'jsonArray') return;
      // Between elements, an import allows more kinds of space than JSON does.
      const parse = (bytes) => JSON.parse(`${bytes}`.replace(/\s/g, ' '));
      expect(messages.map(({ value }) => parse(value))).toEqual(parse(file));
    },
  );
  await fc.assert(property, fuzzing(2000));
});
