import fc from 'fast-check';
import { expect, test } from 'vitest';
import { JsonSkimmer, UNSURE } from './json-skimmer';

test.each([
  ['{"a":{"b":"Malm\\u00f6"},"c":[1.5e3,{"b":null}]}', 'Malmö'],
  ['{ "a": {"b": 1}, "a": {"c": 2} }\n', undefined],
  ['{"a":{"b":-0.5,"b":true}}', true],
  ['{"a":{"b":73314510714175488}}', UNSURE],
  ['{"\\u0061":{"b":1}}', UNSURE],
  ['{"a":{"b":1},}', UNSURE],
])('a.b of %s', (text, expected) => {
  expect(new JsonSkimmer(['a', 'b']).read(Buffer.from(text))).toBe(expected);
});

test('where it is sure, it agrees with a parser, also on damaged text', () => {
  const { object } = fc.letrec((tie) => ({
    object: fc.dictionary(fc.constantFrom('a', 'b', 'é'), tie('any'), { minKeys: 1, maxKeys: 3 }),
    any: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(null, true, false, '', 'Malmö', 'q"\n\u0001', -0.5, 1e21, [], [1, {}, 'x']),
      fc.integer(),
      fc.string({ unit: fc.constantFrom(...'aaaaaaaa !#[]~\x7f"\\é'), maxLength: 20 }),
      tie('object'),
    ),
  }));
  const damage = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...Buffer.from('"\\{}[],:0-.eu \n\0\x1fé'))), {
    maxLength: 2,
  });
  const path = fc.array(fc.constantFrom('a', 'é'), { minLength: 1, maxLength: 2 });
  let sure = 0;
  fc.assert(
    fc.property(object, fc.nat(1), damage, path, (value, indent, changes, names) => {
      // Between other bytes, as in a batch.
      const bytes = Buffer.from(`"${JSON.stringify(value, null, indent)}"}`).subarray(1, -2);
      for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
      const skimmed = new JsonSkimmer(names).read(bytes);
      if (skimmed === UNSURE) return;
      sure++;
      const parsed = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
      expect(skimmed).toEqual(names.reduce((data, name) => data?.[name], parsed));
    }),
    { seed: 17, numRuns: 2000 },
  );
  expect(sure).toBeGreaterThan(400);
});
