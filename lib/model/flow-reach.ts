import type { FlowEdge } from './api/flow';

/** The ids that lie one way from a node, nearest first. */
export function reach(edges: readonly FlowEdge[], start: string, way: 'upstream' | 'downstream'): string[] {
  const next = new Map<string, string[]>();
  for (const { from, to } of edges) {
    const [near, far] = way === 'downstream' ? [from, to] : [to, from];
    (next.get(near) ?? next.set(near, []).get(near)!).push(far);
  }
  const reached = new Set([start]);
  for (const id of reached) for (const far of next.get(id) ?? []) reached.add(far);
  return [...reached].slice(1);
}
