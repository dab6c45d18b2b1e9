/** The body of `/stats`, field for field as nsqd has it. */
import { getHeapStatistics } from 'node:v8';
import type { Channel } from '@/lib/broker/engine/channels/channel';
import type { Topic } from '@/lib/broker/engine/topics/topic';
import type { Caller } from '../../auth/caller';
import { NSQ_VERSION } from '../limits';
import { sortedByName, type NsqService } from '../service';
import type { Client } from '../tcp/client';

export interface StatsQuery {
  topic: string | null;
  channel: string | null;
  clients: boolean;
  memory: boolean;
}

export interface Stats {
  version: string;
  health: string;
  start_time: number;
  topics: ReturnType<typeof topicStats>[] | null;
  memory?: Record<string, number>;
  producers: ClientStats[] | null;
}
export type ClientStats = ReturnType<typeof clientStats>;

/** As from an nsqd that is not set to measure it. nsqadmin cannot do without the object. */
const NO_LATENCY = { count: 0, percentiles: null };
const STATE_NUMBERS = { init: 0, subscribed: 3, closing: 4 };

export function healthOf({ broker }: NsqService): string {
  return broker.controller.running.length > 0 ? 'OK' : 'NOK - no node is running';
}

export function collectStats(service: NsqService, caller: Caller, query: StatsQuery): Stats {
  const named = (query.topic ? [service.find(query.topic) ?? []].flat() : service.topics()).filter(
    ({ name }) => caller.sees(name),
  );
  const topics = named.filter(({ channels }) => !query.channel || channels.get(query.channel));
  const clients = query.clients ? [...service.clients] : [];
  const producers = clients.filter(({ commands }) =>
    [...commands.published.keys()].some((topic) => caller.sees(topic)),
  );
  const describe = (client: Client): ClientStats => clientStats(client, caller);
  const consumers = new Map<object, Client[]>();
  for (const client of clients) {
    const channel = client.commands.subscription?.channel;
    if (channel) (consumers.get(channel) ?? consumers.set(channel, []).get(channel)!).push(client);
  }
  const clientsOf = (channel: Channel): ClientStats[] | null =>
    query.clients ? (consumers.get(channel) ?? []).map(describe) : null;

  return {
    version: NSQ_VERSION,
    health: healthOf(service),
    start_time: Math.floor(service.startedAtMs / 1000),
    topics:
      query.topic && named.length === 0
        ? null
        : topics.map((topic) => topicStats(topic, query.channel, clientsOf)),
    memory: query.memory && caller.sees() ? memoryStats() : undefined,
    producers: producers.length > 0 ? producers.map(describe) : null,
  };
}

function topicStats(
  topic: Topic,
  onlyChannel: string | null,
  clientsOf: (channel: Channel) => ClientStats[] | null,
) {
  const { name, holdback, publisher, durable } = topic;
  const channels = sortedByName(topic.channels).filter(
    (channel) => !onlyChannel || channel.name === onlyChannel,
  );
  return {
    topic_name: name,
    channels: channels.map((channel) => channelStats(channel, clientsOf(channel))),
    depth: holdback.held,
    backend_depth: durable ? holdback.held : 0,
    message_count: publisher.published,
    message_bytes: publisher.publishedBytes,
    paused: holdback.paused,
    e2e_processing_latency: NO_LATENCY,
  };
}

function channelStats(channel: Channel, clients: ClientStats[] | null) {
  const { name, depth, counts, counters, paused } = channel;
  return {
    channel_name: name,
    depth,
    backend_depth: channel.topic.durable ? depth : 0,
    in_flight_count: counts.inFlight,
    deferred_count: counts.deferred,
    message_count: channel.received,
    requeue_count: counters.requeued,
    timeout_count: counters.timedOut,
    client_count: channel.subscriptions.size,
    clients,
    paused,
    e2e_processing_latency: NO_LATENCY,
  };
}

function clientStats(
  { address, connectedAtMs, identity, transport, commands, access }: Client,
  caller: Caller,
) {
  const { subscription, state } = commands;
  const published = [...commands.published].filter(([topic]) => caller.sees(topic));
  const { token } = access.auth.caller.origin;
  return {
    client_id: identity.clientId,
    hostname: identity.hostname,
    version: 'V2',
    remote_address: address,
    state: STATE_NUMBERS[state],
    ready_count: subscription?.ready ?? 0,
    in_flight_count: subscription?.inFlight ?? 0,
    message_count: subscription?.delivered ?? 0,
    finish_count: subscription?.finished ?? 0,
    requeue_count: subscription?.requeued ?? 0,
    connect_ts: Math.floor(connectedAtMs / 1000),
    sample_rate: identity.sampleRate,
    deflate: identity.compression === 'deflate',
    snappy: identity.compression === 'snappy',
    user_agent: identity.userAgent,
    pub_counts: published.length > 0 ? published.map(([topic, count]) => ({ topic, count })) : undefined,
    ...(token !== undefined && { authed: true, auth_identity: token }),
    tls: identity.tls,
    tls_cipher_suite: transport.tls?.getCipher()?.standardName ?? '',
    tls_version: transport.tls?.getProtocol()?.replace('v', '') ?? '',
    tls_negotiated_protocol: '',
    tls_negotiated_protocol_is_mutual: false,
  };
}

/** The figures that only Go's collector has are present, for typed readers, and zero. */
function memoryStats(): Record<string, number> {
  const heap = getHeapStatistics();
  return {
    heap_objects: 0,
    heap_idle_bytes: heap.total_heap_size - heap.used_heap_size,
    heap_in_use_bytes: heap.used_heap_size,
    heap_released_bytes: 0,
    gc_pause_usec_100: 0,
    gc_pause_usec_99: 0,
    gc_pause_usec_95: 0,
    next_gc_bytes: 0,
    gc_total_runs: 0,
  };
}
