import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Refusal } from '@/lib/support/refusal';
import { readMessages } from '@/lib/wire/records/record-cursor';
import { openPage } from './page';
import { MemoryLog } from '../testing/memory-log';

const { signal } = new AbortController();
const idOf = ({ partition, offset }) => `${partition}/${offset}`;

async function page(log, query, limits = {}) {
  const opened = await openPage(log.reader(query), { from: 'earliest', ...query });
  const messages = [];
  for await (const found of opened.scan.run({ signal, messages: query.limit, ...limits }))
    messages.push(...found);
  return { messages: opened.reversed ? messages.reverse() : messages, ...opened.end() };
}

async function pagesFrom(first, link, log, query) {
  const pages = [first];
  while (pages.at(-1)[link]) pages.push(await page(log, { ...query, cursor: pages.at(-1)[link] }));
  return pages;
}

const record = fc.record({
  timestampMs: fc.nat(50),
  value: fc
    .tuple(fc.constantFrom('hay', 'needle', 'nee'), fc.constantFrom(0, 0, 0, 30, 20_000))
    .map(([word, padding]) => Buffer.from(word + ' '.repeat(padding))),
});
const stretch = fc.oneof(
  { weight: 3, arbitrary: fc.array(record, { minLength: 1, maxLength: 12 }) },
  fc.integer({ min: 1, max: 100_000 }),
);
const logs = fc
  .array(fc.array(stretch, { maxLength: 10 }), { minLength: 1, maxLength: 5 })
  .map((partitions) => {
    const log = new MemoryLog(partitions.length);
    partitions.forEach((stretches, id) =>
      stretches.forEach((each) => (Array.isArray(each) ? log.append(id, each) : log.skip(id, each))),
    );
    return log;
  });
const queries = fc.record({
  limit: fc.integer({ min: 1, max: 40 }),
  from: fc.constantFrom('earliest', 'latest', '7', new Date(25).toISOString()),
  direction: fc.constantFrom(undefined, 'forward', 'backward'),
  text: fc.constantFrom(undefined, 'needle'),
});

test('from any start, the pages before and after hold each message of a compacted topic once, in order', async () => {
  await fc.assert(
    fc.asyncProperty(logs, queries, async (log, query) => {
      const first = await page(log, query);
      const before = (await pagesFrom(first, 'previous', log, query)).slice(1).reverse();
      const after = await pagesFrom(first, 'next', log, query);
      const seen = [...before, ...after].flatMap(({ messages }) => messages);
      const newestFirst =
        (query.direction ?? (query.from === 'latest' ? 'backward' : 'forward')) === 'backward';
      if (newestFirst) seen.reverse();
      log.partitions.forEach((batches, partition) => {
        const stored = readMessages(partition, Buffer.concat(batches)).filter(({ value }) =>
          value.includes(query.text ?? ''),
        );
        const listed = (messages) => messages.filter((message) => message.partition === partition).map(idOf);
        if (!query.from.includes('T')) return expect(listed(seen)).toEqual(listed(stored));
        // From a time, the pages ahead hold exactly the messages on that side of it, wherever they lie.
        const ahead = after.flatMap(({ messages }) => messages);
        expect(listed(newestFirst ? ahead.reverse() : ahead)).toEqual(
          listed(stored.filter(({ timestampMs }) => (newestFirst ? timestampMs <= 25 : timestampMs >= 25))),
        );
      });
    }),
    { seed: 8, numRuns: 150 },
  );
});

function interleaved() {
  const log = new MemoryLog(3);
  for (let time = 0; time < 30; time++)
    log.append(time % 3, [{ timestampMs: time, value: Buffer.from(`m${time}`) }]);
  return log;
}
const times = ({ messages }) => messages.map(({ timestampMs }) => timestampMs);

test('partitions are merged by time, between the times asked for', async () => {
  const [from, until] = [10, 14].map((ms) => new Date(ms).toISOString());
  expect(times(await page(interleaved(), { from: 'latest', limit: 4 }))).toEqual([29, 28, 27, 26]);
  expect(times(await page(interleaved(), { from, until }))).toEqual([10, 11, 12, 13, 14]);
  expect(times(await page(interleaved(), { from: until, until: from, direction: 'backward' }))).toEqual([
    14, 13, 12, 11, 10,
  ]);
});

test('a scan that runs out of time says so, and can go on', async () => {
  const log = interleaved();
  const cut = await page(log, { text: 'm29' }, { timeMs: 0 });
  expect(cut).toMatchObject({ messages: [], complete: false });
  expect(await page(log, { text: 'm29', cursor: cut.next })).toMatchObject({
    matched: 1,
    scanned: 30,
    complete: true,
    next: null,
  });
});

test('an unreadable batch and a lost partition are named, and the rest is shown', async () => {
  const log = interleaved();
  log.partitions[0][1].fill(0xff, 61);
  const { read } = log;
  log.read = (topic, partition, ...rest) =>
    partition === 2
      ? Promise.reject(new Refusal('partition_offline', 'It is offline.'))
      : read(topic, partition, ...rest);
  const result = await page(log, {});
  expect(result.messages).toHaveLength(19);
  expect(result.complete).toBe(false);
  expect(result.problems.sort()).toEqual([
    expect.stringContaining('Offsets 1 to 1 of partition 0'),
    expect.stringContaining('Partition 2'),
  ]);
});

test('a cursor that was tampered with is refused', async () => {
  await expect(page(interleaved(), { cursor: 'abc' })).rejects.toThrow(/^cursor:/);
});

test('a backward search reads a large log about once', async () => {
  const log = new MemoryLog();
  const hay = Array.from({ length: 1000 }, () => ({ value: Buffer.alloc(200, 'hay ') }));
  log.append(0, [{ value: Buffer.from('needle') }]);
  for (let batch = 0; batch < 200; batch++) log.append(0, hay);
  const { read } = log;
  let readBytes = 0;
  log.read = async (...args) => {
    const slice = await read(...args);
    readBytes += slice.batches.length;
    if (readBytes > 2 * 200 * 1000 * 200) throw new Error('The log was read more than twice over.');
    return slice;
  };
  const { messages } = await page(log, { from: 'latest', text: 'needle', limit: 10 });
  expect(messages.map(idOf)).toEqual(['0/0']);
});
