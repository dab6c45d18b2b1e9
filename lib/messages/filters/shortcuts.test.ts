import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BatchBuilder } from '@/lib/wire/records/batch-builder';
import { unpack } from '../scans/packed-messages';
import { runHere } from '../tasks';

const leaf = fc.constantFrom(
  'paid',
  'unpaid',
  'Malmö',
  'a/b',
  '',
  '7',
  7,
  70,
  -7,
  7.5,
  2 ** 60,
  null,
  true,
  [7],
);
const fields = (value) => fc.dictionary(fc.constantFrom('a', 'b'), value, { minKeys: 1 });
const spellings = [
  (json) => json,
  (json) => json.replaceAll(':', ' : '),
  (json) => json.replaceAll('ö', '\\u00f6').replaceAll('/', '\\/'),
  (json) => json.replaceAll('a', '\\u0061'),
  (json) => json.replace('{', '{"a":"paid",'),
  (json) => `\uFEFF${json}`,
  (json) => json.slice(0, -1),
];
const value = fc
  .tuple(fields(fc.oneof(leaf, leaf, fields(leaf))), fc.constantFrom(...spellings))
  .map(([data, spell]) => Buffer.from(spell(JSON.stringify(data))));
const comparison = fc
  .tuple(
    fc.constantFrom('value.a', 'value.a', 'value["b"]', 'value.a.b'),
    fc.constantFrom(
      ...[' == "paid"', ' == "Malmö"', '.contains("/")', '.endsWith("paid")', ' in ["paid", 7]'],
      ...[' == 7', ' > 7', ' <= 7.5', ' >= "7"'],
    ),
  )
  .map((parts) => parts.join(''));
const expression = fc
  .tuple(fc.array(comparison, { minLength: 1, maxLength: 2 }), fc.constantFrom(' && ', ' || '))
  .map(([parts, operator]) => parts.join(operator));

async function offsetsOf(filter, values, backward) {
  const builder = new BatchBuilder();
  for (const value of values) builder.add({ timestampMs: 0, key: null, value, headers: [] });
  const records = builder.finish();
  const offsets = [];
  // A slice ends early on a busy machine.
  for (let [low, high] = [0, values.length]; low < high;) {
    const { matches, stoppedAt } = await runHere(
      'filterSlice',
      { formats: {}, topic: 't', filter: { filter } },
      { records, partition: 0, low, high, backward, window: {} },
      { maxMessages: Infinity, maxBytes: Infinity },
    );
    offsets.push(...Array.from(unpack(matches), ({ offset }) => offset));
    if (backward) high = stoppedAt ?? low;
    else low = stoppedAt ?? high;
  }
  return backward ? offsets.reverse() : offsets;
}

test('scanning bytes finds just what evaluating every message finds', async () => {
  let found = 0;
  await fc.assert(
    fc.asyncProperty(
      expression,
      fc.array(value, { minLength: 12 }),
      fc.boolean(),
      async (filter, values, backward) => {
        // No shortcut looks into a conditional.
        const expected = await offsetsOf(`(${filter}) ? true : false`, values, false);
        expect(await offsetsOf(filter, values, backward)).toEqual(expected);
        found += expected.length;
      },
    ),
    { seed: 23, numRuns: 300 },
  );
  expect(found).toBeGreaterThan(200);
}, 60_000);
