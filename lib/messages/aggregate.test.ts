import { expect, test } from 'vitest';
import { aggregate } from './aggregate';
import { MemoryLog } from './testing/memory-log';

test('a count adds up the groups of all partitions, however their JSON is spelt', async () => {
  const log = new MemoryLog(2);
  const records = (...values) => values.map((value) => ({ value: Buffer.from(value) }));
  log.append(0, records('{"city":"Malmö","n":1}', '{"city":"Oslo","n":-2}', 'not JSON'));
  log.append(
    1,
    records('{"n":"4","city":"Malm\\u00f6"}', '\uFEFF{"city":"Malmö","n":2.5}', '{"city":"Oslo"}'),
  );
  const query = { from: 'earliest', by: 'value.city', of: 'value.n', sort: 'count', limit: 10 };
  let last;
  for await (const { data } of aggregate(log.reader(), query, new AbortController().signal)) last = data;
  expect(last.groups).toMatchObject([
    { value: 'Malmö', count: 3, sum: 7.5, min: 1, max: 4 },
    { value: 'Oslo', count: 2, numbers: 1, sum: -2 },
    { type: 'missing', count: 1, sum: null },
  ]);
});
