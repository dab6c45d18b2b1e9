/** How long the planner takes on a large cluster. It needs no broker. */
import { range } from 'es-toolkit';
import { planMoves } from '../lib/clusters/moves/planner';

export function planner(): Promise<void> {
  const nodes = range(60).map((id) => ({ id, rack: `r${id % 3}`, open: true }));
  // A fifth of the nodes are new, and empty.
  const partitions = range(100_000).map((partition) => {
    const replicas = [0, 1, 2].map((step) => (partition + step) % 48);
    return { topic: 'all', partition, replicas, isr: replicas, sizeBytes: ((partition * 7919) % 1000) ** 3 };
  });
  for (const goal of [
    { goal: 'balance' },
    { goal: 'drain', node: 0 },
    { goal: 'replicas', topic: 'all', replicas: 4 },
  ] as const) {
    const startedAtMs = performance.now();
    const { moves } = planMoves(goal, nodes, partitions);
    console.log(
      `${goal.goal}: ${moves.length} of 100,000 partitions on 60 nodes, ${Math.round(performance.now() - startedAtMs)} ms`,
    );
  }
  return Promise.resolve();
}
