import type { Health, Subject } from '@/lib/model/api/monitoring';
import type { NodeRow } from '@/lib/model/api/nodes';
import type { NodeId, NodeSnapshot } from '@/lib/model/snapshot';
import { Meter, Sparkline, tidy } from './meter';
import { stateWithout } from '../diagnosis/replication';
import type { Tracked } from './subject';
import type { Tick } from './tick';
import type { TopicTracker } from './topic-tracker';

const DISK_WINDOW_MS = 300_000;

/** What the topics put on one node. */
class NodeLoad {
  leaders = 0;
  replicas = 0;
  outOfSync = 0;
  preferred = 0;
  topicCount = 0;
  /** Partitions that would go offline or below their minimum without it. */
  dependents = 0;
  leaderRate: number | null = null;
  /** The counter of its own queues, where nodes hold separate ones. */
  published: number | null = null;
  private lastTopic: TopicTracker | undefined;

  holds(topic: TopicTracker): void {
    if (this.lastTopic !== topic) this.topicCount++;
    this.lastTopic = topic;
  }
}

export function measureLoads(nodes: NodeSnapshot[], topics: Iterable<TopicTracker>): Map<NodeId, NodeLoad> {
  const loads = new Map(nodes.map(({ id }) => [id, new NodeLoad()]));
  for (const topic of topics) {
    for (const { node, published } of topic.snapshot.byNode ?? []) {
      const load = loads.get(node);
      if (!load) continue;
      load.holds(topic);
      load.published = (load.published ?? 0) + published;
    }
    for (const partition of topic.snapshot.partitions) {
      for (const node of partition.replicas) {
        const load = loads.get(node);
        if (!load) continue;
        load.holds(topic);
        load.replicas++;
        if (node === partition.replicas[0]) load.preferred++;
        const without = stateWithout(node, partition, topic.snapshot);
        if (without === null) load.outOfSync++;
        else if (without !== 'underReplicated') load.dependents++;
        if (node !== partition.leader) continue;
        load.leaders++;
        const rate = topic.partitionRate(partition);
        if (rate !== null) load.leaderRate = (load.leaderRate ?? 0) + rate;
      }
    }
  }
  return loads;
}

export class NodeTracker implements Tracked {
  readonly subject: Subject;
  health: Health = 'ok';
  load = new NodeLoad();
  /** Bytes a second. Unknown for a while after space is freed. */
  readonly diskUse = new Meter(DISK_WINDOW_MS);
  private readonly published = new Meter();
  private readonly inRates = new Sparkline();

  constructor(public snapshot: NodeSnapshot) {
    this.subject = { kind: 'node', name: String(snapshot.id) };
  }

  update(snapshot: NodeSnapshot, load: NodeLoad, { atMs, elapsedMs }: Tick): void {
    this.snapshot = snapshot;
    this.load = load;
    if (elapsedMs === null) return;
    this.published.read(atMs, load.published);
    this.diskUse.read(atMs, snapshot.disk && snapshot.disk.totalBytes - snapshot.disk.freeBytes);
    this.inRates.add(this.inRate);
  }

  get inRate(): number | null {
    const { published, leaders, leaderRate } = this.load;
    if (!this.snapshot.up) return null;
    if (published !== null) return this.published.rate;
    return leaders === 0 ? 0 : leaderRate && tidy(leaderRate);
  }

  figures(): ReturnType<Tracked['figures']> {
    const { leaders, outOfSync } = this.load;
    return { in: this.inRate, sizeBytes: this.snapshot.storedBytes, leaders, outOfSync };
  }

  row(): NodeRow {
    const { leaders, replicas, outOfSync, preferred, topicCount, dependents } = this.load;
    return {
      ...this.snapshot,
      health: this.health,
      leaders,
      replicas,
      outOfSync,
      preferred,
      topicCount,
      inRate: this.inRate,
      inSparkline: this.inRates.toArray(),
      safeToStop: typeof this.snapshot.id === 'number' ? dependents === 0 : null,
    };
  }
}
