/** Chooses what of a graph fits on a screen. The choice goes by health and name, so that it holds still as rates change. */
import { groupBy } from 'es-toolkit';
import type { Flow, FlowEdge, FlowNode } from '@/lib/model/api/flow';
import { reach } from '@/lib/model/flow-reach';
import { sumKnown } from '../collecting/meter';
import { rank } from '../diagnosis/findings';
import { FlowGraph } from './graph';

const MOST_NODES = 60;
const MOST_TROUBLED = 8;
const MOST_NEIGHBOURS = 4;
const MOST_FOLDS = 40;

type Framed = Omit<Flow, 'problems'>;

const holdsMessages = ({ kind }: FlowNode): boolean => ['topic', 'queue', 'exchange'].includes(kind);
const troubleFirst = (a: FlowNode, b: FlowNode): number => rank(b.health) - rank(a.health);

function only(graph: FlowGraph, ids: Set<string>, omitted = 0): Framed {
  return {
    nodes: [...ids].map((id) => graph.nodes.get(id)!).sort(troubleFirst),
    edges: graph.edges.filter(({ from, to }) => ids.has(from) && ids.has(to)),
    omitted,
  };
}

export function around(graph: FlowGraph, focus: string): Framed {
  const [upstream, downstream] = [
    reach(graph.edges, focus, 'upstream'),
    reach(graph.edges, focus, 'downstream'),
  ];
  const share = Math.max(MOST_NODES / 2, MOST_NODES - downstream.length);
  const ids = new Set([focus, ...upstream.slice(0, share), ...downstream].slice(0, MOST_NODES));
  return only(graph, ids, new Set([focus, ...upstream, ...downstream]).size - ids.size);
}

export function under(graph: FlowGraph, prefix: string): Framed {
  const { edges } = graph;
  const neighbours = neighboursOf(edges);
  const all = [...graph.nodes.values()];
  const places = all.filter((node) => holdsMessages(node) && node.name.startsWith(prefix));
  const scope = new Set(
    prefix === '' ? graph.nodes.keys() : places.flatMap(({ id }) => [id, ...neighbours(id)]),
  );
  if (scope.size <= MOST_NODES) return only(graph, scope);

  const nearest = (id: string): string[] => neighbours(id).slice(0, MOST_NEIGHBOURS);
  const troubled = all
    .filter(({ id, health }) => scope.has(id) && rank(health) >= rank('warning'))
    .sort(troubleFirst)
    .slice(0, MOST_TROUBLED);
  const kept = new Set(troubled.flatMap(({ id }) => [id, ...nearest(id)]));
  const folded = new FlowGraph();
  const foldOf = new Map<string, string>();
  for (const [name, members] of foldsOf(places.filter(({ id }) => !kept.has(id)))) {
    if (members.length === 1) {
      kept.add(members[0]!.id);
      continue;
    }
    const attached = [...new Set(members.flatMap(({ id }) => [id, ...neighbours(id)]))]
      .filter((id) => !kept.has(id))
      .map((id) => graph.nodes.get(id)!);
    const { health, trouble } = attached.reduce((worst, node) =>
      troubleFirst(node, worst) < 0 ? node : worst,
    );
    const id = folded.add('fold', name, {
      health,
      trouble,
      count: members.length,
      rate: sumKnown(members, ({ rate }) => rate),
      backlog: sumKnown(attached, ({ kind, backlog }) => (kind === 'deadLetters' ? null : backlog)),
    });
    for (const member of members) foldOf.set(member.id, id);
  }
  for (const id of [...kept])
    if (kept.size < MOST_NODES) for (const near of nearest(id)) if (!foldOf.has(near)) kept.add(near);
  for (const id of kept) folded.nodes.set(id, graph.nodes.get(id)!);
  for (const { from, to, rate, inferred } of edges)
    folded.link(foldOf.get(from) ?? from, foldOf.get(to) ?? to, rate, inferred);
  return only(folded, new Set(folded.nodes.keys()));
}

function neighboursOf(edges: FlowEdge[]): (id: string) => string[] {
  const near = new Map<string, string[]>();
  const note = (id: string, other: string): void =>
    void (near.get(id) ?? near.set(id, []).get(id)!).push(other);
  for (const { from, to } of edges) {
    note(from, to);
    note(to, from);
  }
  return (id) => near.get(id) ?? [];
}

/** By the first word in which the names differ, or where that makes too many, by its first letter. */
function foldsOf(nodes: FlowNode[]): [string, FlowNode[]][] {
  let shared = nodes[0]?.name ?? '';
  for (const { name } of nodes) while (!name.startsWith(shared)) shared = shared.slice(0, -1);
  const by = (step: RegExp): [string, FlowNode[]][] =>
    Object.entries(groupBy(nodes, ({ name }) => ` ${shared}${step.exec(name.slice(shared.length))![0]}`)).map(
      ([key, members]) => [key.slice(1), members],
    );
  const byWord = by(/^[^._:/-]*.?/su);
  return byWord.length <= MOST_FOLDS ? byWord : by(/^.?/su);
}
