import { expect, it } from 'vitest';
import { allows } from './grants';
import { qualify, unqualify } from './queue-names';
import { matchesTopic } from './routing';

it.each([
  ['a.*', 'a.b', true],
  ['a.*', 'a', false],
  ['a.#', 'a', true],
  ['#', '', true],
  ['*', '', false],
  ['#.z', 'a.b.z', true],
  ['a.#.#.z', 'a.z', true],
  ['a.*.z', 'a..z', true],
  ['a', 'a.b', false],
])('the pattern "%s" against "%s" is %s', (pattern, key, matches) => {
  expect(matchesTopic(pattern, key)).toBe(matches);
});

it.each([
  { name: 'orders', vhost: '/' },
  { name: 'a@prod', vhost: '/' },
  { name: 'a@b', vhost: 'x@prod%40' },
])('a qualified name gives back $name in $vhost, and passes for no other vhost', (named) => {
  const topic = qualify(named);
  expect(unqualify(topic)).toEqual(named);
  const may = (pattern) => allows([{ role: 'viewer', topics: [pattern] }], 'viewer', { topic });
  expect([may('*@prod'), may('*@/')]).toEqual([false, named.vhost === '/']);
});
