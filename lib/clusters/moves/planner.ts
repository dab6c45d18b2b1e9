import { chunk, sumBy } from 'es-toolkit';
import type { Move, MoveGoal } from '@/lib/model/api/moves';
import { Refusal } from '@/lib/support/refusal';
import { counted } from '@/lib/support/words';
import { balance } from './balance';
import { type Load, type LoadedNode, type PlacedNode, type PlacedPartition, Placement } from './placement';

export interface MovePlan {
  moves: Move[];
  nodes: { id: number; rack: string | null; before: Load; after: Load }[];
  /** How many partitions a drain leaves on fewer racks. */
  racksLost: number;
}

/** Does no I/O. Only a balance moves a replica that the goal does not force to move. */
export function planMoves(goal: MoveGoal, nodes: PlacedNode[], partitions: PlacedPartition[]): MovePlan {
  const closed = [...(goal.exclude ?? []), ...(goal.goal === 'drain' ? [goal.node] : [])];
  const placement = new Placement(
    nodes.map((node) => ({ ...node, open: node.open && !closed.includes(node.id) })),
    partitions,
  );
  const before = placement.loads();
  if (goal.goal === 'balance') balance(placement);
  else if (goal.goal === 'drain') drain(placement, goal.node);
  else replicate(placement, goal.topic, goal.replicas);

  const moves = partitions.flatMap(({ topic, partition, replicas, sizeBytes }, index): Move | [] => {
    const after = placement.partitions[index]!.replicas;
    const isSame = after.length === replicas.length && after.every((id, place) => id === replicas[place]);
    return isSame ? [] : { topic, partition, before: replicas, after, sizeBytes };
  });
  const after = placement.loads();
  return {
    moves,
    nodes: nodes.map(({ id, rack }) => ({ id, rack, before: before.get(id)!, after: after.get(id)! })),
    racksLost: moves.filter(
      (move) => goal.goal === 'drain' && placement.racksOf(move.after) < placement.racksOf(move.before),
    ).length,
  };
}

function drain(placement: Placement, node: number): void {
  const held = placement.partitions.filter(({ replicas }) => replicas.includes(node));
  for (const partition of held.sort((a, b) => b.sizeBytes - a.sizeBytes))
    placement.replace(
      partition,
      node,
      bestHome(
        placement,
        partition,
        partition.replicas.filter((id) => id !== node),
      ).id,
    );
}

function replicate(placement: Placement, topic: string, count: number): void {
  for (const partition of placement.partitions.filter((each) => each.topic === topic)) {
    while (partition.replicas.length < count)
      placement.assign(partition, [
        ...partition.replicas,
        bestHome(placement, partition, partition.replicas).id,
      ]);
    while (partition.replicas.length > count) {
      const spare = leastNeeded(placement, partition);
      placement.assign(
        partition,
        partition.replicas.filter((id) => id !== spare),
      );
    }
  }
}

/** The open node on the emptiest rack, and among those, the one with the least to carry. */
function bestHome(
  placement: Placement,
  { topic, partition }: PlacedPartition,
  staying: number[],
): LoadedNode {
  let best: { node: LoadedNode; mates: number; burden: number } | undefined;
  for (const node of placement.open) {
    const burden = placement.burden(node);
    if ((best?.mates === 0 && burden >= best.burden) || staying.includes(node.id)) continue;
    const mates = placement.rackMates(node, staying);
    if (!best || mates < best.mates || (mates === best.mates && burden < best.burden))
      best = { node, mates, burden };
  }
  if (best) return best.node;
  throw new Refusal(
    'invalid_replicas',
    `${topic}/${partition} needs ${counted(staying.length + 1, 'node')}, and too few can take it. Add a node, or give ${topic} fewer replicas.`,
  );
}

/** One that is out of sync goes first, then one that shares a rack. The preferred leader goes last. */
function leastNeeded(placement: Placement, { replicas, isr }: PlacedPartition): number {
  const traits = (id: number): number[] => [
    Number(!isr.includes(id)),
    Number(!placement.node(id).open),
    placement.rackMates(placement.node(id), replicas),
    Number(id !== replicas[0]),
    placement.burden(placement.node(id)),
  ];
  return replicas.reduce((worst, id) => {
    const held = traits(worst);
    return (traits(id)
      .map((trait, index) => trait - held[index]!)
      .find(Boolean) ?? 0) > 0
      ? id
      : worst;
  });
}

export const newCopies = ({ before, after }: Move): number[] => after.filter((id) => !before.includes(id));

export const bytesToCopy = (moves: Move[]): number =>
  sumBy(moves, (move) => move.sizeBytes * newCopies(move).length);

/** Starting a batch, throttling it and cleaning up take about this long. */
const BATCH_OVERHEAD_MS = 2000;

/** A batch lasts as long as its busiest node sends or receives. What is written meanwhile comes on top. */
export function estimateMs(moves: Move[], batchSize: number, bytesPerSecond: number): number {
  return sumBy(chunk(moves, batchSize), (batch) => {
    const traffic = new Map<string, number>();
    for (const move of batch) {
      for (const way of newCopies(move).flatMap((id) => [`to ${id}`, `from ${move.before[0]}`]))
        traffic.set(way, (traffic.get(way) ?? 0) + move.sizeBytes);
    }
    return BATCH_OVERHEAD_MS + Math.round((1000 * Math.max(0, ...traffic.values())) / bytesPerSecond);
  });
}
