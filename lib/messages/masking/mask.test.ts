import { encode } from '@msgpack/msgpack';
import { expect, test } from 'vitest';
import { Formats } from '../decoders/formats';
import { Mask } from './mask';

async function masked(rules, { key = null, value = '{}', headers = {} }) {
  const fields = Object.entries(rules).flatMap(([show, names]) => names.map((field) => ({ field, show })));
  const mask = new Mask({ fields, hashKey: 'k' }, (await Formats.open({})).decoders('t', undefined));
  const bytes = (data) => (data === null ? null : Buffer.from(data));
  const text = (data) => data && Buffer.from(data).toString();
  const result = await mask.apply({
    key: bytes(key),
    value: bytes(value),
    headers: Object.entries(headers).map(([name, value]) => ({ name, value: bytes(value) })),
  });
  return {
    key: text(result.key),
    value: text(result.value),
    headers: Object.fromEntries(result.headers.map(({ name, value }) => [name, text(value)])),
  };
}

const rules = { nothing: ['card_number', 'customer.email'] };

test.each([
  [
    '{"card_number":4111111111111111,"id":9007199254740993}',
    '{"card_number":"[masked]","id":9007199254740993}',
  ],
  ['{"cardNumber":"4111","CARD-NUMBER":{"a":1}}', '{"cardNumber":"[masked]","CARD-NUMBER":"[masked]"}'],
  ['{"c\\u0061rd_number":"4111"}', '{"card_number":"[masked]"}'],
  ['{"card_number":"4111","card_number":null}', '{"card_number":null}'],
  ['\uFEFF{"card_number":["1","2"]}', '{"card_number":["[masked]","[masked]"]}'],
  ['[{"after":{"card_number":"4111"}}]', '[{"after":{"card_number":"[masked]"}}]'],
  [
    '{"customer":{"Person":{"email":"a"}},"email":"b"}',
    '{"customer":{"Person":{"email":"[masked]"}},"email":"b"}',
  ],
  ['{"customer.email":"a"}', '{"customer.email":"[masked]"}'],
  ['{"body":"{\\"card_number\\":1}"}', '{"body":"{\\"card_number\\":\\"[masked]\\"}"}'],
  [encode({ card_number: '4111', id: 1 }), '{"card_number":"[masked]","id":1}'],
  [null, null],
])('%s is shown as %s', async (value, expected) => {
  expect((await masked(rules, { value })).value).toBe(expected);
});

test.each([
  'card_number=4111',
  '{"card_number":"4111"',
  '4111',
  '"4111"',
  '\0\0\0\0\x014111',
  '{"a":"{\\"card_number\\":4111"}',
])('%j is withheld', async (value) => {
  const shown = (await masked(rules, { value })).value;
  expect(shown).toContain('[withheld');
  expect(shown).not.toContain('4111');
});

test('keys and headers are masked whole or by field, and leave a value of plain text alone', async () => {
  const message = { key: 'ada@example.com', value: 'hello', headers: { 'X-Token': 'secret', trace: '7' } };
  expect(await masked({ nothing: ['key', 'headers.x-token'] }, message)).toEqual({
    key: '[masked]',
    value: 'hello',
    headers: { 'X-Token': '[masked]', trace: '7' },
  });
  expect(await masked(rules, { key: '{"card_number":1}', headers: { card_number: '1' } })).toMatchObject({
    key: '{"card_number":"[masked]"}',
    headers: { card_number: '[masked]' },
  });
});

test('the last four are kept only of a long value, and not together with a hash', async () => {
  const value = '{"card":4111111111111234,"pin":"1234"}';
  expect((await masked({ last4: ['card', 'pin'] }, { value })).value).toBe(
    '{"card":"****1234","pin":"[masked]"}',
  );
  expect((await masked({ last4: ['card'], hash: ['card'] }, { value })).value).toContain('"card":"[masked]"');
});

test('a hash is the same for a key and a field, as text or as a number', async () => {
  const { key, value } = await masked(
    { hash: ['key', 'user'] },
    { key: '42', value: '[{"user":42},{"user":43}]' },
  );
  expect(key).toMatch(/^#\w{20}$/);
  expect(JSON.parse(value).map(({ user }) => user === key)).toEqual([true, false]);
});
