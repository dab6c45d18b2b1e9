import { expect, test } from 'vitest';
import { isFrugal } from './frugal';

test.each([
  'value.state == "paid"',
  'value.order > 5 && (value.customer.startsWith("c-1") || !has(value.note))',
  'key in ["a", "b"] && size(value.lines) * 2 > 3',
])('%s may run on a thread', (expression) => expect(isFrugal(expression)).toBe(true));

test.each([
  'value + value == ""',
  'value.lines.map(a, value.lines).size() > 0',
  'value.lines.map  (a, a) == []',
  'value.lines.map // has\n(a, a) == []',
  'value.replace("", value) == ""',
  'value.matches(value)',
  '"%s".format([value]) == ""',
  'google.protobuf.ListValue{values: [value, value]} == []',
])('%s needs a process', (expression) => expect(isFrugal(expression)).toBe(false));
