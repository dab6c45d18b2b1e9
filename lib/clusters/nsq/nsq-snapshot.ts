import type {
  ChannelSnapshot,
  ClientSnapshot,
  ClusterSnapshot,
  Latency,
  NodeSnapshot,
  TopicSnapshot,
} from '@/lib/model/snapshot';
import { messageOf } from '@/lib/support/words';
import { nobodyAnswers } from '../connection-problem';
import { type ChannelStats, type ClientStats, statsAnswer, type TopicStats } from './answers';
import type { Discovery, Nsqd } from './discovery';
import type { NsqHttp } from './nsq-http';
import { SummedCounters } from './summed-counters';
import { TAIL_CHANNEL_PREFIX } from './tail-connection';

/** One node's share of a topic or a channel. */
interface Share<Stats> {
  node: Nsqd;
  stats: Stats;
}

const UNKNOWN_OF_NODE = { version: null, directory: null, storedBytes: null, disk: null, slowdownMs: null };

/** Asks every nsqd at once, and adds up their figures by name. */
export class NsqSnapshots {
  private readonly counters = new SummedCounters();

  constructor(
    private readonly http: NsqHttp,
    private readonly discovery: Discovery,
    private readonly lookupdCount: number,
  ) {}

  async take(): Promise<ClusterSnapshot> {
    const { nodes: expected, retired, registeredTopics, gaps } = await this.discovery.find();
    const aLookupdAnswered = gaps.length < this.lookupdCount;
    const asked = [...expected, ...retired];
    const answers = await Promise.allSettled(
      asked.map(({ address }) =>
        this.discovery.ask(address, () =>
          this.http.get(address, '/stats', { format: 'json', include_mem: 'false' }, statsAnswer),
        ),
      ),
    );
    const shares = new Map<string, Share<TopicStats>[]>([...registeredTopics].map((name) => [name, []]));
    const failures = new Map<string, unknown>();
    const nodes = asked.flatMap((node, index): NodeSnapshot | [] => {
      const answer = answers[index]!;
      const { address } = node;
      const about = { ...UNKNOWN_OF_NODE, id: address, address };
      if (answer.status === 'rejected') {
        if (node.retired) return [];
        const problem = messageOf(answer.reason);
        failures.set(address, answer.reason);
        gaps.push({ source: `nsqd ${address}`, reason: problem, node: address });
        for (const name of node.topics?.keys() ?? []) shares.set(name, shares.get(name) ?? []);
        return { ...about, up: false, problem };
      }
      const { version, health, topics } = answer.value;
      node.retired = false;
      node.topics = new Map(topics.map((stats) => [stats.topic_name, lastingChannels(stats)]));
      for (const stats of topics) addShare(shares, stats.topic_name, { node, stats });
      return { ...about, up: true, problem: health === 'OK' ? null : health.slice(0, 300), version };
    });
    if (nodes.length > 0 && failures.size === nodes.length && !aLookupdAnswered)
      throw nobodyAnswers('nsqd', failures);
    const silent = expected.filter(({ address }) => failures.has(address));
    this.counters.beginSample();
    const topics = [...shares].map(([name, ofTopic]) => this.topic(name, ofTopic, silent));
    return { takenAtMs: Date.now(), nodes, topics, groups: [], events: null, gaps };
  }

  private topic(name: string, shares: Share<TopicStats>[], allSilent: Nsqd[]): TopicSnapshot {
    // A node that was never seen may hold anything.
    const silent = allSilent.filter(({ topics }) => topics?.has(name) ?? true);
    const silentNodes = silent.map(({ address }) => address);
    const channels = new Map<string, Share<ChannelStats>[]>();
    for (const { topics } of silent) for (const channel of topics?.get(name) ?? []) channels.set(channel, []);
    for (const { node, stats: topic } of shares) {
      for (const stats of topic.channels) {
        if (!stats.channel_name.startsWith(TAIL_CHANNEL_PREFIX))
          addShare(channels, stats.channel_name, { node, stats });
      }
    }
    const published = this.count(name, shares, silentNodes, (stats) => stats.message_count);
    const seen = shares.length > 0;
    return {
      name,
      internal: false,
      paused: shares.some(({ stats }) => stats.paused),
      published: seen ? published : null,
      publishedBytes:
        seen && shares.every(({ stats }) => stats.message_bytes !== undefined)
          ? sum(shares, (stats) => stats.message_bytes!)
          : null,
      dropped: null,
      held: seen ? sum(shares, (stats) => stats.depth) : null,
      sizeBytes: null,
      minInSyncReplicas: null,
      retentionMs: null,
      compacted: false,
      partitions: [],
      byNode: shares.map(({ node, stats: { depth, message_count: published, paused } }) => ({
        node: node.address,
        depth,
        published,
        paused,
        tombstoned: node.tombstoned.has(name),
      })),
      silentNodes,
      latency: latency(shares),
      channels: [...channels].map(([channel, ofChannel]) =>
        this.channel(name, channel, ofChannel, silentNodes),
      ),
    };
  }

  /** A silent node counts even if it lacked the channel, since what its topic holds would go there. */
  private channel(
    topic: string,
    name: string,
    shares: Share<ChannelStats>[],
    silentNodes: string[],
  ): ChannelSnapshot {
    return {
      name,
      paused: shares.some(({ stats }) => stats.paused),
      settings: null,
      depth: sum(shares, (stats) => stats.depth),
      depthIsUpperBound: false,
      inFlight: sum(shares, (stats) => stats.in_flight_count),
      deferred: sum(shares, (stats) => stats.deferred_count),
      dead: null,
      blocked: null,
      finished: null,
      requeued: this.count(`${topic} ${name} requeued`, shares, silentNodes, (stats) => stats.requeue_count),
      timedOut: this.count(`${topic} ${name} timedOut`, shares, silentNodes, (stats) => stats.timeout_count),
      skipped: null,
      oldest: null,
      limitReached: null,
      clients: shares.flatMap(({ node, stats }) =>
        stats.clients.map((client) => clientSnapshot(node, client)),
      ),
      byNode: shares.map(
        ({ node, stats: { depth, in_flight_count: inFlight, deferred_count: deferred, paused } }) => ({
          node: node.address,
          depth,
          inFlight,
          deferred,
          paused,
        }),
      ),
      silentNodes,
      latency: latency(shares),
    };
  }

  private count<Stats>(
    key: string,
    shares: Share<Stats>[],
    silentNodes: string[],
    counter: (stats: Stats) => number,
  ): number {
    return this.counters.add(
      key,
      shares.map(({ node, stats }) => [node.address, counter(stats)]),
      silentNodes,
    );
  }
}

/** An ephemeral channel, such as a tail's, ends with its node. */
function lastingChannels({ channels }: TopicStats): string[] {
  return channels.map(({ channel_name: name }) => name).filter((name) => !name.endsWith('#ephemeral'));
}

function clientSnapshot(node: Nsqd, client: ClientStats): ClientSnapshot {
  const features: string[] = (['tls', 'snappy', 'deflate'] as const).filter((feature) => client[feature]);
  if (client.sample_rate) features.push(`sampling ${client.sample_rate}%`);
  if (client.auth_identity) features.push(`signed in as ${client.auth_identity}`);
  return {
    id: client.client_id,
    hostname: client.hostname,
    userAgent: client.user_agent,
    address: client.remote_address,
    node: node.address,
    connectedAtMs: client.connect_ts * 1000,
    ready: client.ready_count,
    inFlight: client.in_flight_count,
    delivered: client.message_count,
    finished: client.finish_count,
    requeued: client.requeue_count,
    features,
  };
}

/** Percentiles cannot be added up. Each is that of the slowest node, which bounds the true one from above. */
function latency(shares: Share<TopicStats | ChannelStats>[]): Latency {
  const worst = new Map<number, number>();
  for (const { e2e_processing_latency: measured } of shares.map(({ stats }) => stats)) {
    for (const { quantile, value } of measured?.count ? measured.percentiles : []) {
      worst.set(quantile, Math.max(worst.get(quantile) ?? 0, value / 1e6));
    }
  }
  return [...worst].map(([quantile, ms]) => ({ quantile, ms })).sort((a, b) => a.quantile - b.quantile);
}

function addShare<Stats>(shares: Map<string, Share<Stats>[]>, name: string, share: Share<Stats>): void {
  (shares.get(name) ?? shares.set(name, []).get(name)!).push(share);
}

function sum<Stats>(shares: Share<Stats>[], figure: (stats: Stats) => number): number {
  return shares.reduce((total, { stats }) => total + figure(stats), 0);
}
