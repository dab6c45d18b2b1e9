import { expect, test } from 'vitest';
import { MemoryDisk } from '../storage/memory-disk';
import { encodeLine, encodeState, readStateCopy, statePath } from './state-file';

const table = (size) =>
  new Map(Array.from({ length: size }, (_, key) => [`${key}`, `"${'é'.repeat(10_000)}"`]));
const entries = new Map([
  ['commits', table(150)],
  ['topics', table(100)],
]);
const state = encodeState('cluster', 7, entries);

function read(...chunks) {
  const disk = new MemoryDisk();
  disk.write(statePath('node'), 0, chunks);
  return readStateCopy(disk, 'node');
}

test('a large state takes several lines, and is read whole with the changes after it', () => {
  expect(state.toString().trim().split('\n')).toHaveLength(10);
  expect(read(state)).toEqual({ clusterId: 'cluster', generation: 7, entries, damaged: false });
  const removal = new Map([['topics', new Map([['0', null]])]]);
  const changed = read(state, encodeLine({ clusterId: 'cluster', generation: 8 }, removal));
  expect([changed.generation, changed.entries.get('topics').size]).toEqual([8, 99]);
});

test('many changes take one line, which counts whole or not at all', () => {
  const added = new Map([
    ['pages', table(90)],
    ['none', table(0)],
    ['cursors', table(40)],
  ]);
  const line = encodeLine({ clusterId: 'cluster', generation: 8 }, added);
  expect(line.indexOf('\n')).toBe(line.length - 1);
  expect(read(state, line).entries).toEqual(new Map([...entries, ...added]));
  expect(read(state, line.subarray(0, line.length / 2))).toEqual(read(state));
});

test('a part of it is never taken for the whole', () => {
  const ends = [state.indexOf('\n') + 1, state.lastIndexOf('\n', -2) + 1, state.length - 10];
  expect(ends.map((end) => read(state.subarray(0, end)))).toEqual([null, null, null]);
});
