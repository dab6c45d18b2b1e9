import type { ClusterEvent, ClusterSnapshot } from '@/lib/model/snapshot';

const EVENTS_KEPT = 5000;

type Change = Omit<ClusterEvent, 'sequence' | 'atMs'>;

/** A cluster's elections and ISR changes: as it reports them, or else as they show between two snapshots. */
export class Timeline {
  /** Oldest first. */
  events: ClusterEvent[] = [];
  private sequence = 0;
  private lastReported: ClusterEvent | undefined;

  /** Gives the new events. */
  follow(before: ClusterSnapshot | undefined, after: ClusterSnapshot): ClusterEvent[] {
    const found = after.events
      ? this.unseen(after.events)
      : Array.from(before ? changesBetween(before, after) : [], (change) => ({
          ...change,
          atMs: after.takenAtMs,
        }));
    const fresh = found.map((event) => ({ ...event, sequence: ++this.sequence }));
    if (fresh.length > 0) this.events = this.events.concat(fresh).slice(-EVENTS_KEPT);
    return fresh;
  }

  private unseen(reported: ClusterEvent[]): ClusterEvent[] {
    const last = this.lastReported;
    this.lastReported = reported.at(-1) ?? last;
    // A broker that has restarted counts from the start again.
    return last
      ? reported.filter(
          ({ sequence, atMs }) => atMs > last.atMs || (atMs === last.atMs && sequence > last.sequence),
        )
      : reported;
  }
}

function* changesBetween(before: ClusterSnapshot, after: ClusterSnapshot): Iterable<Change> {
  const wasUp = new Map(before.nodes.map(({ id, up }) => [id, up]));
  for (const { id, up } of after.nodes) {
    if (up === (wasUp.get(id) ?? false)) continue;
    yield {
      kind: up ? 'nodeUp' : 'nodeDown',
      node: id,
      topic: null,
      partition: null,
      message: `Node ${id} is ${up ? 'up' : 'down'}.`,
    };
  }
  const earlier = new Map(before.topics.map(({ name, partitions }) => [name, partitions]));
  for (const { name: topic, partitions } of after.topics) {
    const oldPartitions = earlier.get(topic) ?? [];
    for (const [index, { id: partition, leader, isr }] of partitions.entries()) {
      const old = oldPartitions[index];
      if (old?.id !== partition) continue;
      if (leader !== old.leader) {
        const message =
          leader === null
            ? `${topic}/${partition} is offline.`
            : `Node ${leader} now leads ${topic}/${partition}.`;
        yield {
          kind: leader === null ? 'offline' : 'election',
          node: leader ?? old.leader,
          topic,
          partition,
          message,
        };
      }
      for (const node of old.isr) {
        if (!isr.includes(node))
          yield {
            kind: 'isrShrink',
            node,
            topic,
            partition,
            message: `Node ${node} left the ISR of ${topic}/${partition}.`,
          };
      }
      for (const node of isr) {
        if (!old.isr.includes(node))
          yield {
            kind: 'isrExpand',
            node,
            topic,
            partition,
            message: `Node ${node} joined the ISR of ${topic}/${partition}.`,
          };
      }
    }
  }
}
