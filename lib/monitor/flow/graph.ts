import type { FlowEdge, FlowNode } from '@/lib/model/api/flow';

/** All that is known of a cluster's flow. A link to something unknown, or hidden from the caller, is dropped. */
export class FlowGraph {
  readonly nodes = new Map<string, FlowNode>();
  private readonly links = new Map<string, FlowEdge>();

  get edges(): FlowEdge[] {
    return [...this.links.values()];
  }

  /** Gives its id. A node that is there already stays as it is. */
  add(kind: FlowNode['kind'], name: string, details: Partial<FlowNode> = {}): string {
    const { id = `${kind} ${name}` } = details;
    if (this.nodes.has(id)) return id;
    this.nodes.set(id, {
      id,
      kind,
      name,
      target: null,
      health: 'ok',
      trouble: null,
      paused: false,
      rate: null,
      backlog: null,
      count: null,
      ...details,
    });
    return id;
  }

  /** The rates of links between the same two nodes add up. */
  link(from: string, to: string, rate: number | null, inferred: string | null = null): void {
    if (from === to || !this.nodes.has(from) || !this.nodes.has(to)) return;
    const key = `${from}\n${to}`;
    const earlier = this.links.get(key);
    if (!earlier) this.links.set(key, { from, to, rate, inferred });
    else if (rate !== null) earlier.rate = (earlier.rate ?? 0) + rate;
  }
}
