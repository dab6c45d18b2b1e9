import { expect, it } from 'vitest';
import { compileRoute } from './route';

it.each([
  ['orders.*.eu', 'orders.new.eu', true],
  ['orders.*.eu', 'orders.eu', false],
  ['orders.*.eu', 'orders.a.b.eu', false],
  ['orders.#', 'orders', true],
  ['orders.#', 'orders.a.b', true],
  ['orders.#', 'ordersx', false],
  ['#.eu', 'eu.eu', true],
  ['a.#.b.#.c', 'a.b.x.b.c', true],
  ['a.#.b.*', 'a.b', false],
  ['#', null, true],
  ['*', null, false],
])('%s on %s is %s', (pattern, key, expected) => {
  expect(compileRoute(pattern)(key === null ? null : Buffer.from(key))).toBe(expected);
});

it.each(['', 'orders*', 'a.#b'])('refuses "%s"', (pattern) => {
  expect(() => compileRoute(pattern)).toThrow(/whole words/);
});
