import { expect, test } from 'vitest';
import { arrange, extend, NODE } from './layout';

const shapeOf = (...pairs) => ({
  nodes: [...new Set(pairs.flat())].map((id) => ({ id })),
  edges: pairs.filter((pair) => pair.length === 2).map(([from, to]) => ({ from, to })),
});

test('newcomers move no node, and cover none', () => {
  const before = arrange(shapeOf(['a', 'b'], ['b', 'c'], ['alone']));
  const after = extend(before, shapeOf(['a', 'b'], ['b', 'c'], ['b', 'd'], ['e', 'b'], ['alone'], ['new']));
  expect([...after].slice(0, before.size)).toEqual([...before]);
  const places = [...after.values()];
  const covers = (a, b) => Math.abs(a.x - b.x) < NODE.width && Math.abs(a.y - b.y) < NODE.height;
  expect(places.map((a) => places.filter((b) => covers(a, b)).length)).toEqual(Array(7).fill(1));
});
