import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { exportMessages } from '../export';
import { MemoryLog } from '../testing/memory-log';
import { Scan } from './scan';

const { signal } = new AbortController();

/** Like Kafka with a slow tiered store, it answers the first fetches with nothing, and no error. */
function slowLog() {
  const log = new MemoryLog();
  log.append(0, Array(50).fill({ value: Buffer.from('kept') }));
  const { read } = log;
  let fetches = 0;
  log.read = (...args) =>
    ++fetches <= 3 ? Promise.resolve({ batches: Buffer.alloc(0), nextOffset: args[2] }) : read(...args);
  return log;
}

test.each([false, true])('a scan waits for a slow store, and says so (backward: %s)', async (backward) => {
  const scan = new Scan(slowLog().reader(), [{ partition: 0, low: 0, high: 50 }], { backward });
  expect(await scan.collect({ signal })).toHaveLength(50);
  expect(scan.status).toMatchObject({
    sawAll: true,
    progress: { waiting: expect.stringContaining('tiered') },
  });
});

test('an export from a slow store is whole', async () => {
  const file = exportMessages(slowLog().reader(), { from: 'earliest', format: 'jsonl' }, signal);
  expect(
    Buffer.concat(await Readable.from(file).toArray())
      .toString()
      .match(/kept/g),
  ).toHaveLength(50);
});
