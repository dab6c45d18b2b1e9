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
import { TAIL_CHANNEL_PREFIX } from './tail-connection';

/** One node's share of a topic or a channel. */
interface Share<Stats> {
  node: Nsqd;
  stats: Stats;
}

/** Asks every nsqd at once, and adds up their figures by name. */
export async function takeSnapshot(http: NsqHttp, discovery: Discovery): Promise<ClusterSnapshot> {
  const { nodes, registeredTopics, gaps } = await discovery.find();
  const answers = await Promise.allSettled(
    nodes.map(({ address }) =>
      discovery.ask(address, () =>
        http.get(address, '/stats', { format: 'json', include_mem: 'false' }, statsAnswer),
      ),
    ),
  );
  const shares = new Map<string, Share<TopicStats>[]>([...registeredTopics].map((name) => [name, []]));
  const unknown = { directory: null, storedBytes: null, disk: null, slowdownMs: null };
  const failures = new Map<string, unknown>();
  const nodeSnapshots = nodes.map((node, index): NodeSnapshot => {
    const answer = answers[index]!;
    const { address } = node;
    if (answer.status === 'rejected') {
      failures.set(address, answer.reason);
      gaps.push({ source: `nsqd ${address}`, reason: messageOf(answer.reason) });
      return {
        id: address,
        address,
        up: false,
        problem: messageOf(answer.reason),
        version: null,
        ...unknown,
      };
    }
    const { version, health, topics } = answer.value;
    node.topics = new Set(topics.map((stats) => stats.topic_name));
    for (const stats of topics) addShare(shares, stats.topic_name, { node, stats });
    return {
      id: address,
      address,
      up: true,
      problem: health === 'OK' ? null : health.slice(0, 300),
      version,
      ...unknown,
    };
  });
  if (nodes.length > 0 && failures.size === nodes.length) throw nobodyAnswers('nsqd', failures);
  const topics = [...shares].map(([name, ofTopic]) => topicSnapshot(name, ofTopic));
  return { takenAtMs: Date.now(), nodes: nodeSnapshots, topics, groups: [], events: null, gaps };
}

function topicSnapshot(name: string, shares: Share<TopicStats>[]): TopicSnapshot {
  const channels = new Map<string, Share<ChannelStats>[]>();
  for (const { node, stats: topic } of shares) {
    for (const stats of topic.channels) {
      if (!stats.channel_name.startsWith(TAIL_CHANNEL_PREFIX))
        addShare(channels, stats.channel_name, { node, stats });
    }
  }
  return {
    name,
    internal: false,
    paused: shares.some(({ stats }) => stats.paused),
    published: sum(shares, (stats) => stats.message_count),
    publishedBytes: shares.every(({ stats }) => stats.message_bytes !== undefined)
      ? sum(shares, (stats) => stats.message_bytes!)
      : null,
    dropped: null,
    held: sum(shares, (stats) => stats.depth),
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
    latency: latency(shares),
    channels: [...channels].map(([channel, ofChannel]) => channelSnapshot(channel, ofChannel)),
  };
}

function channelSnapshot(name: string, shares: Share<ChannelStats>[]): ChannelSnapshot {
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
    requeued: sum(shares, (stats) => stats.requeue_count),
    timedOut: sum(shares, (stats) => stats.timeout_count),
    skipped: null,
    oldest: null,
    limitReached: null,
    clients: shares.flatMap(({ node, stats }) => stats.clients.map((client) => clientSnapshot(node, client))),
    byNode: shares.map(
      ({ node, stats: { depth, in_flight_count: inFlight, deferred_count: deferred, paused } }) => ({
        node: node.address,
        depth,
        inFlight,
        deferred,
        paused,
      }),
    ),
    latency: latency(shares),
  };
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
