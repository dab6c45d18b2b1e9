import { expect, test } from 'vitest';
import { LogStarts } from './log-starts';
import { EARLIEST } from './offsets';

test('an empty partition is asked for its start only once it has changed, or is another', async () => {
  const starts = new LogStarts();
  const sample = async (id, ...logs) => {
    let asked = [];
    const call = async (_, { topics: [{ name, partitions }] }) => {
      const wantsStarts = partitions[0].timestamp === EARLIEST;
      if (wantsStarts) asked = partitions.map(({ index }) => index);
      const answers = partitions.map(({ index }) => ({
        index,
        errorCode: 0,
        offset: logs[index][wantsStarts ? 0 : 1],
      }));
      return { topics: [{ name, partitions: answers }] };
    };
    starts.beginSample([{ name: 't', id }], 0);
    await starts.read(
      { call },
      [{ name: 't', partitions: [0, 1] }],
      new Map([['t', logs.map(([, end]) => end)]]),
    );
    expect(logs.map(([, end], index) => starts.of('t', index, end))).toEqual(logs.map(([start]) => start));
    return asked;
  };
  expect(await sample('a', [5, 5], [0, 9])).toEqual([0, 1]);
  expect(await sample('a', [5, 5], [3, 9])).toEqual([1]);
  expect(await sample('a', [7, 7], [9, 9])).toEqual([0, 1]);
  expect(await sample('a', [7, 7], [9, 9])).toEqual([]);
  expect(await sample('b', [0, 7], [0, 9])).toEqual([0, 1]);
});
