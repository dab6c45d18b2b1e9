import { expect, test } from 'vitest';
import { avroReasons, registryReasons } from './reasons';

const record = (...fields) => JSON.stringify({ type: 'record', name: 'R', fields });
const id = (type) => ({ name: 'id', type });

test.each([
  ['BACKWARD', [], [id('int')], /new field "id" has no default/],
  ['FORWARD', [id('int')], [], /"id" is gone and had no default/],
  ['BACKWARD', [id('long')], [id('int')], /changes from long to int, so old messages/],
  ['FULL', [id('int')], [id(['null', 'int'])], /changes from int to null or int, so old consumers/],
])('under %s, the field at fault is named', (level, before, after, reason) => {
  expect(avroReasons(record(...before), record(...after), level)).toEqual([expect.stringMatching(reason)]);
});

test('a registry’s own reasons lose their wrapping', () => {
  const messages = [
    "{errorType:'FIELD_KIND_CHANGED', description:'The field at path '#/1' changed', additionalInfo:''}",
    '{oldSchemaVersion: 1}',
  ];
  expect(registryReasons(messages)).toEqual(["The field at path '#/1' changed"]);
});
