import type { ClusterTotals } from '@/lib/model/api/clusters';
import type { FindingRule, Health, Subject } from '@/lib/model/api/monitoring';
import { partitionStates } from '@/lib/model/api/choices';
import { connectorId } from '@/lib/model/connect';
import type { ClusterSnapshot, Gap, OpenTransaction } from '@/lib/model/snapshot';
import type { ChannelTracker } from './channel-tracker';
import { ConnectorTracker } from './connector-tracker';
import { GroupTracker } from './group-tracker';
import { Sparkline, sumKnown } from './meter';
import { measureLoads, NodeTracker } from './node-tracker';
import { noPartitions } from '../diagnosis/replication';
import type { QueueTracker } from './queue-tracker';
import { RoutingWatch } from './routing-watch';
import type { Tracked } from './subject';
import { reconcile, type Tick } from './tick';
import { TopicTracker } from './topic-tracker';

/** A cluster's latest snapshot, with the rates, ages and verdicts that its past adds. It does no I/O. */
export class ClusterView implements Tracked {
  readonly subject: Subject = { kind: 'cluster', name: '' };
  health: Health = 'ok';
  trouble: FindingRule | null = null;
  atMs = 0;
  /** In order of name, as are the channels and groups. */
  topics = new Map<string, TopicTracker>();
  channels: ChannelTracker[] = [];
  groups = new Map<string, GroupTracker>();
  nodes = new Map<string, NodeTracker>();
  connectors = new Map<string, ConnectorTracker>();
  states = noPartitions();
  totals: ClusterTotals | null = null;
  gaps: Gap[] = [];
  quorum: ClusterSnapshot['quorum'];
  transactions: OpenTransaction[] = [];
  /** For how long the cluster has been sampled without a break. */
  watchedMs = 0;
  /** For how long it has been sampled in all, less its silences. */
  sampledMs = 0;
  readonly routing = new RoutingWatch();
  readonly lines = { in: new Sparkline(), out: new Sparkline(), backlog: new Sparkline() };

  update(snapshot: ClusterSnapshot, tick: Tick): void {
    this.atMs = tick.atMs;
    this.gaps = snapshot.gaps;
    this.quorum = snapshot.quorum;
    this.transactions = snapshot.transactions ?? [];
    if (snapshot.routing) this.routing.update(snapshot.routing, tick);
    this.watchedMs = tick.broken ? 0 : this.watchedMs + (tick.elapsedMs ?? 0);
    this.sampledMs += tick.elapsedMs ?? 0;
    this.topics = reconcile(
      this.topics,
      snapshot.topics.toSorted((a, b) => (a.name < b.name ? -1 : 1)),
      ({ name }) => name,
      (topic) => new TopicTracker(topic),
      (tracker, topic) => tracker.update(topic, tick),
    );
    this.channels = [...this.topics.values()].flatMap((topic) => [...topic.channels.values()]);
    this.groups = reconcile(
      this.groups,
      snapshot.groups.toSorted((a, b) => (a.id < b.id ? -1 : 1)),
      ({ id }) => id,
      (group) => new GroupTracker(group),
      (tracker, group) => tracker.update(group, this.topics, tick),
    );
    this.connectors = reconcile(
      this.connectors,
      snapshot.connectors?.toSorted((a, b) => (connectorId(a) < connectorId(b) ? -1 : 1)) ?? [],
      connectorId,
      (connector) => new ConnectorTracker(connector),
      (tracker, connector) => tracker.update(connector, this.groups),
    );
    for (const topic of this.topics.values()) topic.watchPause();
    const loads = measureLoads(snapshot.nodes, this.topics.values());
    this.nodes = reconcile(
      this.nodes,
      snapshot.nodes,
      ({ id }) => String(id),
      (node) => new NodeTracker(node),
      (tracker, node) => tracker.update(node, loads.get(node.id)!, snapshot.quorum, tick),
    );
    this.totals = this.addUp();
    if (tick.elapsedMs === null) return;
    this.lines.in.add(this.totals.inRate);
    this.lines.out.add(this.totals.outRate);
    this.lines.backlog.add(this.totals.backlog);
  }

  /** A missing permission is left out, since it lasts and the rest of the figures hold. */
  get outOfSight(): boolean {
    return this.gaps.some(({ forbidden }) => !forbidden) || this.states.offline > 0;
  }

  get consumers(): (ChannelTracker | GroupTracker)[] {
    return [...this.channels, ...this.groups.values()];
  }

  get queues(): QueueTracker[] {
    return [...this.topics.values()].map(({ queue }) => queue).filter((queue) => queue != null);
  }

  /** As if there were only these topics, and the groups that read no others. Nodes stay as they are. */
  only(shows: (topic: string) => boolean): ClusterView {
    const part = new ClusterView();
    part.atMs = this.atMs;
    part.nodes = this.nodes;
    part.watchedMs = this.watchedMs;
    part.sampledMs = this.sampledMs;
    part.quorum = this.quorum;
    part.gaps = this.gaps
      .slice(0, 1)
      .map((gap) => ({ ...gap, source: 'Part of the cluster', reason: 'Sluice cannot read it.' }));
    part.transactions = this.transactions
      .map((each) => ({ ...each, partitions: each.partitions.filter(({ topic }) => shows(topic)) }))
      .filter(({ partitions }) => partitions.length > 0);
    for (const [id, group] of this.groups) {
      const { topicsRead } = group;
      if (topicsRead.length > 0 && topicsRead.every(shows)) part.groups.set(id, group);
    }
    for (const [name, topic] of this.topics) {
      if (!shows(name)) continue;
      const groups = topic.groups.filter(({ subject }) => part.groups.has(subject.name));
      const intact = groups.length === topic.groups.length;
      part.topics.set(
        name,
        intact ? topic : (Object.create(topic, { groups: { value: groups } }) as TopicTracker),
      );
      for (const channel of topic.channels.values()) part.channels.push(channel);
    }
    part.totals = this.totals && part.addUp();
    return part;
  }

  everything(): Tracked[] {
    return [
      this,
      ...this.nodes.values(),
      ...this.topics.values(),
      ...this.consumers,
      ...this.connectors.values(),
    ];
  }

  find({ kind, name, topic = '' }: Subject): Tracked | undefined {
    if (kind === 'cluster') return this;
    if (kind === 'queue') return this.topics.get(name)?.queue;
    if (kind === 'channel') return this.topics.get(topic)?.channels.get(name);
    return { node: this.nodes, topic: this.topics, group: this.groups, connector: this.connectors }[kind].get(
      name,
    );
  }

  figures(): ReturnType<Tracked['figures']> {
    if (!this.totals) return {};
    const { inRate, outRate, backlog, sizeBytes, nodesUp, underReplicated, offline } = this.totals;
    const requeues = sumKnown(this.channels, (channel) => channel.requeues.rate);
    const timeouts = sumKnown(this.channels, (channel) => channel.timeouts.rate);
    return {
      in: inRate,
      out: outRate,
      backlog,
      requeues,
      timeouts,
      sizeBytes,
      nodesUp,
      underReplicated,
      offline,
      due: this.totals.dueRate,
      inBytes: this.totals.inBytesRate,
    };
  }

  private addUp(): ClusterTotals {
    const states = (this.states = noPartitions());
    for (const topic of this.topics.values()) {
      for (const state of partitionStates) states[state] += topic.states[state];
    }
    const topics = [...this.topics.values()].filter(({ snapshot }) => !snapshot.internal);
    const { consumers } = this;
    const unread = topics.filter(
      (topic) =>
        topic.consumerCount === 0 && (topic.snapshot.held !== null || topic.snapshot.silentNodes?.length),
    );
    const backlogs = [
      ...consumers.map(({ status }) => status.backlog),
      ...unread.map(({ snapshot }) => snapshot.held),
    ];
    const isPartial =
      consumers.some(({ outOfSight }) => outOfSight) || unread.some(({ outOfSight }) => outOfSight);
    return {
      inRate: sumKnown(topics, (topic) => topic.inRate),
      inBytesRate: sumKnown(topics, (topic) => topic.inBytesRate),
      dueRate: isPartial ? null : sumKnown(topics, (topic) => topic.dueRate),
      outRate: isPartial ? null : sumKnown(consumers, ({ status }) => status.outRate),
      backlog: isPartial ? null : sumKnown(backlogs, (backlog) => backlog),
      dead: consumers.some(({ status }) => status.dead !== null)
        ? sumKnown(consumers, ({ status }) => status.dead)
        : null,
      sizeBytes: sumKnown(topics, ({ snapshot }) => snapshot.sizeBytes),
      topics: topics.length,
      consumers: consumers.length,
      nodes: this.nodes.size,
      nodesUp: [...this.nodes.values()].filter(({ snapshot }) => snapshot.up).length,
      partitions: states.offline + states.belowMinimum + states.underReplicated + states.healthy,
      underReplicated: states.underReplicated + states.belowMinimum,
      belowMinimum: states.belowMinimum,
      offline: states.offline,
    };
  }
}
