import { expect, test } from 'vitest';
import { Migrations } from './migrations';

function storedIn(format) {
  const stored = { place: '/data', format, data: [], setFormat: (next) => void (stored.format = next) };
  return stored;
}

test('an interrupted run goes on from the step that failed', async () => {
  let isBroken = true;
  const migrations = new Migrations([
    (data) => void data.push('to 2'),
    (data) => (isBroken ? Promise.reject(new Error('EIO')) : void data.push('to 3')),
  ]);
  const stored = storedIn(1);
  await expect(migrations.run(stored)).rejects.toThrow('EIO');
  expect(stored.format).toBe(2);
  isBroken = false;
  await migrations.run(stored);
  await migrations.run(stored);
  expect(stored).toMatchObject({ format: 3, data: ['to 2', 'to 3'] });
});

test('data from a later version is refused, and left alone', async () => {
  const stored = storedIn(3);
  await expect(new Migrations([(data) => data.push('changed')]).run(stored)).rejects.toThrow(
    '/data has format 3, which this version cannot read.',
  );
  expect(stored.data).toEqual([]);
});
