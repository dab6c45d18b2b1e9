import { expect, it } from 'vitest';
import { plainValue } from './units';

it.each([
  ['retention.ms', '3d', '259200000'],
  ['retention.ms', ' 1h 30m ', '5400000'],
  ['retention.ms', '1.5 Hours', '5400000'],
  ['retention.ms', '3600', '3600'],
  ['retention.ms', '-1', '-1'],
  ['retention.ms', '2 GiB', '2 GiB'],
  ['retention.ms', '1,5h', '1,5h'],
  ['retention.ms', '1 month', '1 month'],
  ['retention.bytes', '2 GiB', '2147483648'],
  ['retention.bytes', '500mb', '500000000'],
  ['retention.bytes', '3d', '3d'],
  ['cleanup.policy', '3d', '3d'],
])('takes %s typed as "%s" for %s', (setting, typed, plain) => {
  expect(plainValue(setting, typed)).toBe(plain);
});
