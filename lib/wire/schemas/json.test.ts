import { expect, test } from 'vitest';
import { parseOrderedJson, toJsonText, toPlainObject } from './json';

test.each([
  ['{"b":1,"a":[{"c":null}]}'],
  ['{"b":1,"2" :2,"1":3}', '{"b":1,"2":2,"1":3}'],
  ['{"b":1,"\\u0032":2}', '{"b":1,"2":2}'],
  ['{"b":1,"__proto__":{"a":73314510714175488}}'],
])('%s keeps its order and its digits', (text, written = text) => {
  expect(toJsonText(parseOrderedJson(text))).toBe(written);
});

test('a field named __proto__ stays a field', () => {
  expect(
    JSON.stringify(
      toPlainObject([
        ['a', 1],
        ['__proto__', { b: 2 }],
      ]),
    ),
  ).toBe('{"a":1,"__proto__":{"b":2}}');
});
