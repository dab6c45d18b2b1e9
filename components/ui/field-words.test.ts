import { expect, it } from 'vitest';
import { withFieldInWords } from './field-words';

it.each([
  ['grants.0.topics', 'Grant 1, topics'],
  ['ratePerSecond', 'Rate per second'],
  ['messages.11.headers.0.name', 'Message 12, header 1, name'],
  ['config.retention.ms', 'retention.ms'],
])('puts %s in words', (field, words) => {
  expect(withFieldInWords(Object.assign(new Error(`${field}: No.`), { field }))).toBe(`${words}: No.`);
});
