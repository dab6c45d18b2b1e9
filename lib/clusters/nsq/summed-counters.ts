/**
 * Adds up counters that several nodes keep. A plain sum would fall when one node restarts or goes silent,
 * which Prometheus and the monitor would take for a reset of the whole.
 */
export class SummedCounters {
  private sums = new Map<string, { total: number; byNode: Map<string, number> }>();
  private previous = this.sums;

  /** Forgets the counters that were not read since the last call. */
  beginSample(): void {
    this.previous = this.sums;
    this.sums = new Map();
  }

  /** `silentNodes` keep their last readings, so that their return adds only what is new. */
  add(key: string, readings: [node: string, count: number][], silentNodes: string[]): number {
    const before = this.previous.get(key);
    const byNode = new Map(readings);
    let total = before?.total ?? 0;
    for (const [node, count] of readings) {
      const last = before?.byNode.get(node) ?? 0;
      total += count >= last ? count - last : count;
    }
    for (const node of silentNodes) byNode.set(node, before?.byNode.get(node) ?? 0);
    this.sums.set(key, { total, byNode });
    return total;
  }
}
