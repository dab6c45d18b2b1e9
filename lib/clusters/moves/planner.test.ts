import { range, sumBy } from 'es-toolkit';
import { expect, test } from 'vitest';
import { bytesToCopy, estimateMs, planMoves } from './planner';

const MIB = 1024 ** 2;

/** Three racks. Partitions lie on all racks, and only on the first `filled` nodes. */
function cluster({ nodes = 9, filled = nodes, partitions = 600, seed = 1 }) {
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  return [
    range(nodes).map((id) => ({ id, rack: `r${id % 3}`, open: true })),
    range(partitions).map((partition) => {
      const replicas = [0, 1, 2].map((rack) => rack + 3 * Math.floor((random() * filled) / 3));
      return {
        topic: 't',
        partition,
        replicas,
        isr: replicas,
        sizeBytes: Math.floor(random() ** 3 * 500 * MIB),
      };
    }),
  ];
}

const racksOf = (replicas) => new Set(replicas.map((id) => id % 3)).size;

test.each(range(1, 6))('a drain copies only what the node holds, and keeps every rack (seed %i)', (seed) => {
  const [nodes, partitions] = cluster({ seed });
  const plan = planMoves({ goal: 'drain', node: 4 }, nodes, partitions);
  expect(plan.nodes[4].after).toEqual({ bytes: 0, replicas: 0, leaders: 0 });
  expect(bytesToCopy(plan.moves)).toBe(plan.nodes[4].before.bytes);
  expect(new Set(plan.moves.map(({ after }) => racksOf(after)))).toEqual(new Set([3]));
});

test('a drain says when it costs a rack, and refuses when no node is left', () => {
  const [nodes, partitions] = cluster({ nodes: 4, filled: 3, partitions: 5 });
  expect(planMoves({ goal: 'drain', node: 1 }, nodes, partitions).racksLost).toBe(5);
  expect(() => planMoves({ goal: 'drain', node: 1, exclude: [3] }, nodes, partitions)).toThrow(
    /needs 3 nodes/,
  );
});

test.each(range(1, 6))('a balance fills new nodes evenly, with hardly a byte to spare (seed %i)', (seed) => {
  const [nodes, partitions] = cluster({ filled: 6, seed });
  const plan = planMoves({ goal: 'balance' }, nodes, partitions);
  for (const figure of ['bytes', 'replicas', 'leaders']) {
    const mean = sumBy(plan.nodes, ({ after }) => after[figure]) / 9;
    for (const { after } of plan.nodes) expect(Math.abs(after[figure] / mean - 1), figure).toBeLessThan(0.08);
  }
  const gained = sumBy(plan.nodes, ({ before, after }) => Math.max(0, after.bytes - before.bytes));
  expect(bytesToCopy(plan.moves)).toBeLessThan(1.05 * gained);
  expect(new Set(plan.moves.map(({ after }) => racksOf(after)))).toEqual(new Set([3]));

  for (const { partition, after } of plan.moves) partitions[partition].replicas = after;
  expect(bytesToCopy(planMoves({ goal: 'balance' }, nodes, partitions).moves)).toBeLessThan(0.01 * gained);
});

test('fewer replicas copy nothing and keep those in sync, and more go to other racks', () => {
  const [nodes] = cluster({});
  const change = (replicas, isr, count) =>
    planMoves({ goal: 'replicas', topic: 't', replicas: count }, nodes, [
      { topic: 't', partition: 0, replicas, isr, sizeBytes: 1 },
    ]).moves[0].after;
  expect(change([0, 1, 2], [1, 2], 2)).toEqual([1, 2]);
  expect(change([0, 3, 2], [0, 3, 2], 2)).toEqual([0, 2]);
  expect(racksOf(change([0], [0], 3))).toBe(3);
});

test('a batch takes as long as its busiest node', () => {
  const moves = [1, 2].map((to) => ({ before: [0], after: [to], sizeBytes: 10 * MIB }));
  expect(estimateMs(moves, 50, MIB)).toBe(22_000);
});
