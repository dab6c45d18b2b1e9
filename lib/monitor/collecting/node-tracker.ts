import type { Health, Subject } from '@/lib/model/api/monitoring';
import type { NodeRow } from '@/lib/model/api/nodes';
import type { ClusterSnapshot, NodeId, NodeSnapshot, PartitionSnapshot } from '@/lib/model/snapshot';
import { Meter, Sparkline, tidy } from './meter';
import { roleIn, survivesWithout } from '../diagnosis/quorum';
import { refusesWrites, stateWithout } from '../diagnosis/replication';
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
  /** Partitions that refuse writes without it: now if it is down, or else if it were stopped. */
  dependents = 0;
  /** Partitions whose replicas, or whose minimum of them, the cluster does not tell. */
  unassessed = 0;
  leaderRate: number | null = null;
  /** The counter of its own queues, where nodes hold separate ones. */
  published: number | null = null;
  private lastTopic: TopicTracker | undefined;

  holds(topic: TopicTracker): void {
    if (this.lastTopic !== topic) this.topicCount++;
    this.lastTopic = topic;
  }

  addQueue(topic: TopicTracker, published: number): void {
    this.holds(topic);
    this.published = (this.published ?? 0) + published;
  }

  addLeader(topic: TopicTracker, partition: PartitionSnapshot): void {
    this.holds(topic);
    this.leaders++;
    if (partition.replicas.length === 0) this.unassessed++;
    const rate = topic.partitionRate(partition);
    if (rate !== null) this.leaderRate = (this.leaderRate ?? 0) + rate;
  }

  addReplica(node: NodeId, topic: TopicTracker, partition: PartitionSnapshot, down: Set<NodeId>): void {
    const { snapshot } = topic;
    this.holds(topic);
    this.replicas++;
    if (node === partition.replicas[0]) this.preferred++;
    if (snapshot.minInSyncReplicas === null) this.unassessed++;
    const inSync = partition.leader !== null && partition.isr.includes(node);
    if (!inSync) this.outOfSync++;
    if (!inSync && !down.has(node)) return;
    if (refusesWrites(stateWithout((other) => other === node || down.has(other), partition, snapshot)))
      this.dependents++;
  }
}

export function measureLoads(nodes: NodeSnapshot[], topics: Iterable<TopicTracker>): Map<NodeId, NodeLoad> {
  const loads = new Map(nodes.map(({ id }) => [id, new NodeLoad()]));
  const down = new Set(nodes.filter(({ up }) => !up).map(({ id }) => id));
  for (const topic of topics) {
    const { byNode = [], silentNodes = [], partitions } = topic.snapshot;
    for (const node of silentNodes) loads.get(node)?.holds(topic);
    for (const { node, published } of byNode) loads.get(node)?.addQueue(topic, published);
    for (const partition of partitions) {
      if (partition.leader !== null) loads.get(partition.leader)?.addLeader(topic, partition);
      for (const node of partition.replicas) loads.get(node)?.addReplica(node, topic, partition, down);
    }
  }
  return loads;
}

export class NodeTracker implements Tracked {
  readonly subject: Subject;
  health: Health = 'ok';
  load = new NodeLoad();
  private quorum: ClusterSnapshot['quorum'];
  /** Bytes a second. Unknown for a while after space is freed. */
  readonly diskUse = new Meter(DISK_WINDOW_MS);
  private readonly published = new Meter();
  private readonly inRates = new Sparkline();

  constructor(public snapshot: NodeSnapshot) {
    this.subject = { kind: 'node', name: String(snapshot.id) };
  }

  update(
    snapshot: NodeSnapshot,
    load: NodeLoad,
    quorum: ClusterSnapshot['quorum'],
    { atMs, elapsedMs }: Tick,
  ): void {
    this.snapshot = snapshot;
    this.load = load;
    this.quorum = quorum;
    if (elapsedMs === null) return;
    this.published.read(atMs, load.published);
    this.diskUse.read(atMs, snapshot.disk && snapshot.disk.totalBytes - snapshot.disk.freeBytes);
    this.inRates.add(this.inRate);
  }

  get outOfSight(): boolean {
    return !this.snapshot.up;
  }

  /** False where each node keeps queues of its own. Such nodes go by their addresses. */
  get replicates(): boolean {
    return this.snapshot.id !== this.snapshot.address;
  }

  /** Null where that cannot be told, or where nodes do not stand in for each other. */
  get safeToStop(): boolean | null {
    const { quorum, load } = this;
    const { id } = this.snapshot;
    if (!this.replicates) return null;
    if (load.dependents > 0 || (quorum && !survivesWithout(quorum, (node) => node === id))) return false;
    return quorum === null || load.unassessed > 0 ? null : true;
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
    const { leaders, replicas, outOfSync, preferred, topicCount } = this.load;
    return {
      ...this.snapshot,
      rack: this.snapshot.rack ?? null,
      controller: roleIn(this.quorum, this.snapshot.id),
      health: this.health,
      leaders,
      replicas,
      outOfSync,
      preferred,
      topicCount,
      inRate: this.inRate,
      inSparkline: this.inRates.toArray(),
      safeToStop: this.safeToStop,
    };
  }
}
