import { Refusal } from '@/lib/support/refusal';
import type { Topic } from './topic';
import { checkPlacements } from './topic-host';

/** Null replicas call a move off. */
export interface WantedMove {
  partition: number;
  replicas: number[] | null;
}

export function planMoves(
  topic: Topic,
  wanted: readonly WantedMove[],
): [partition: number, nodes: number[]][] {
  const { nodes, purger } = topic.services.controller;
  if (!topic.durable) throw new Refusal('invalid_replicas', `${topic.name} is kept in memory, on no node.`);
  return wanted.map(({ partition: id, replicas }) => {
    const { reassigner, key } = topic.partition(id);
    const to = replicas ?? reassigner.move?.from;
    if (!to) throw new Refusal('conflict', `Partition ${id} of ${topic.name} is not being moved.`);
    checkPlacements([to], nodes.length);
    // Its old files could bring back what compaction has since removed.
    const unclean = purger.nodesHolding(key).find((node) => to.includes(node));
    if (unclean !== undefined) {
      throw new Refusal(
        'unavailable',
        `Node ${unclean} has yet to remove its earlier copy of partition ${id}. Start it if it is down, and try again.`,
      );
    }
    return [id, to];
  });
}
