import { expect, test } from 'vitest';
import { Scan } from '../scans/scan';
import { MemoryLog } from '../testing/memory-log';

const bytes = (text) => (text === null ? null : Buffer.from(text));
const records = [
  ['a', '{"id":73314510714175488,"amount":250,"tags":["new"]}', [['trace', 'x=1']]],
  [
    'ab',
    '{"id":73314510714175489,"amount":9.5}',
    [
      ['trace', 'y'],
      ['trace', 'z'],
    ],
  ],
  ['', 'plain Straße', []],
  [null, null, [['flag', null]]],
].map(([key, value, headers], index) => ({
  timestampMs: index * 1000,
  key: bytes(key),
  value: bytes(value),
  headers: headers.map(([name, text]) => ({ name, value: bytes(text) })),
}));

async function search(filter) {
  const log = new MemoryLog();
  log.append(0, records);
  const scan = new Scan(log.reader(filter), [{ partition: 0, low: 0, high: records.length }]);
  const messages = await scan.collect({ signal: new AbortController().signal });
  return { messages, filterFailure: scan.status.filterFailure?.reason };
}

test.each([
  [{ text: '73314510714175488' }, [0]],
  [{ text: 'Straße' }, [2]],
  [{ text: 'trace' }, [0, 1]],
  [{ text: 'ab' }, [1]],
  [{ key: 'a' }, [0]],
  [{ key: '' }, [2]],
  [{ header: 'flag' }, [3]],
  [{ header: 'trace=x=1' }, [0]],
  [{ header: 'trace=y' }, [1]],
  [{ filter: 'value.id == 73314510714175488' }, [0]],
  [{ filter: 'value.amount > 100' }, [0]],
  [{ filter: 'value.tags.exists(tag, tag == "new")' }, [0]],
  [{ filter: 'value == null' }, [3]],
  [{ filter: 'headers["trace"] == "z" && partition == 0' }, [1]],
  [{ filter: 'offset >= 1 && timestamp < timestamp("1970-01-01T00:00:02Z")' }, [1]],
  [{ filter: 'type(value) == string && value.matches("(?i)^PLAIN")' }, [2]],
  [{ filter: 'value.constructor != null' }, []],
  [{ text: 'amount', filter: 'value.amount < 10' }, [1]],
])('%j', async (filter, offsets) => {
  const { messages, filterFailure } = await search(filter);
  expect([messages.map(({ offset }) => offset), filterFailure]).toEqual([offsets, undefined]);
});

test.each(['value.amount >', 'valeu.amount > 1', 'process.exit(1)', '('.repeat(2000)])(
  'the filter %.30s is refused',
  async (filter) => {
    await expect(search({ filter })).rejects.toMatchObject({
      code: 'invalid_request',
      message: expect.stringMatching(/^filter: /),
    });
  },
);

test('a filter that cannot be parsed quotes the place', async () => {
  await expect(search({ filter: 'value.amount = 1' })).rejects.toThrow('wrong from “= 1” on. Write it like');
});

test('a filter that cannot be evaluated says where', async () => {
  expect((await search({ filter: 'value.amount.startsWith("2")' })).filterFailure).toContain('offset 0');
});
