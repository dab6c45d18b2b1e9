import { expect, test } from 'vitest';
import { z } from 'zod';
import { clusterEntry } from './cluster-entry';
import { companionSections, kindSections } from './sections';

function leavesOf(schema, path = []) {
  if (schema.items?.properties) return leavesOf(schema.items, [...path, 0]);
  const inner = [
    ...(schema.anyOf ?? schema.oneOf ?? [])
      .filter(({ properties }) => properties)
      .flatMap((each) => leavesOf(each, path)),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, each]) => leavesOf(each, [...path, name])),
  ];
  return inner.length > 0 ? inner : [path.join('.')];
}

test.each([...kindSections, ...companionSections])(
  'an edit in the form loses no setting of $label',
  ({ id, fields }) => {
    const settings = leavesOf(z.toJSONSchema(clusterEntry.shape[id], { io: 'input' }));
    expect(fields.map(({ path }) => path)).toEqual(expect.arrayContaining(settings));
    for (const { path, secret } of fields)
      expect([path, Boolean(secret)]).toEqual([path, /(password|secret|token|(?<!access)key)$/i.test(path)]);
  },
);
