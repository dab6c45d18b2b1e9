import { expect, test } from 'vitest';
import { SummedCounters } from './summed-counters';

test('a sum never falls as a node goes silent, returns, restarts or is retired', () => {
  const counters = new SummedCounters();
  const samples = [
    [{ a: 100, b: 50 }, []],
    [{ a: 110 }, ['b']],
    [{ a: 110, b: 55 }, []],
    [{ a: 110, b: 3 }, []],
    [{ a: 111 }, []],
  ];
  const sums = samples.map(
    ([readings, silent]) => (counters.beginSample(), counters.add('t', Object.entries(readings), silent)),
  );
  expect(sums).toEqual([150, 160, 165, 168, 169]);
});
