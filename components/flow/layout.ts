import { Graph, layout } from '@dagrejs/dagre';
import type { Flow } from '@/lib/model/api/flow';

export const NODE = { width: 164, height: 64 };
const GAP = { x: 36, y: 28 };
const STEP = { x: NODE.width + GAP.x, y: NODE.height + GAP.y };
const LOOSE_COLUMNS = 5;

interface Point {
  x: number;
  y: number;
}
export type Places = ReadonlyMap<string, Point>;
type Shape = Pick<Flow, 'nodes' | 'edges'>;

/** A consumer's dead letters hang below it, which saves the map a column. */
export const hangsBelow = (id: string): boolean => id.startsWith('dead ');

/** Left to right, the way that messages go. What has no link is set out in rows below. */
export function arrange({ nodes, edges }: Shape): Places {
  const graph = new Graph().setGraph({ rankdir: 'LR', ranksep: GAP.x, nodesep: GAP.y, edgesep: 8 });
  const tall = new Set(edges.filter(({ to }) => hangsBelow(to)).map(({ from }) => from));
  const sizeOf = (id: string) => ({ ...NODE, height: NODE.height + (tall.has(id) ? 2 * STEP.y : 0) });
  for (const { from, to } of edges) {
    if (hangsBelow(to)) continue;
    graph.setNode(from, sizeOf(from)).setNode(to, sizeOf(to));
    graph.setEdge(from, to, {});
  }
  layout(graph);
  const places = new Map<string, Point>();
  for (const id of graph.nodes()) {
    const { x, y } = graph.node(id) as Point;
    places.set(id, { x: x - NODE.width / 2, y: y - NODE.height / 2 });
  }
  return extend(places, { nodes, edges });
}

/** Finds room for new nodes beside their neighbours, and moves none that has a place. */
export function extend(before: Places, { nodes, edges }: Shape): Places {
  const places = new Map(before);
  const isFree = ({ x, y }: Point): boolean =>
    [...places.values()].every(
      (other) => Math.abs(other.x - x) >= NODE.width || Math.abs(other.y - y) >= STEP.y,
    );
  const linked = edges.flatMap(({ from, to }) => [from, to]);
  const floor = Math.max(0, ...linked.map((id) => (before.get(id)?.y ?? -Infinity) + STEP.y + GAP.y));
  const beside = (id: string): Point | undefined => {
    for (const { from, to } of edges) {
      const near = to === id ? places.get(from) : from === id ? places.get(to) : undefined;
      if (near && hangsBelow(id)) return { x: near.x, y: near.y + STEP.y };
      if (near) return { x: near.x + (to === id ? STEP.x : -STEP.x), y: near.y };
    }
  };
  for (const id of new Set([...linked, ...nodes.map((node) => node.id)])) {
    if (places.has(id)) continue;
    const wanted = beside(id);
    for (let attempt = 0; !places.has(id); attempt++) {
      const place = wanted
        ? { x: wanted.x, y: wanted.y + attempt * STEP.y }
        : { x: (attempt % LOOSE_COLUMNS) * STEP.x, y: floor + Math.floor(attempt / LOOSE_COLUMNS) * STEP.y };
      if (isFree(place)) places.set(id, place);
    }
  }
  return places;
}
