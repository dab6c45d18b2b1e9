import { qualify } from '@/lib/model/queue-names';
import type { QueueConsumerSnapshot } from '@/lib/model/queue-snapshot';
import type { TopicSnapshot } from '@/lib/model/snapshot';
import { few } from '@/lib/support/words';
import type { ChannelAnswer, ConsumerAnswer, QueueAnswer } from './answers';
import { timestampMsOf } from './messages';
import { deadLetterExchangeOf, type DeadLetterRoutes } from './purposes';
import { deliveryLimitOf, limitOf, settingOf } from './queue-settings';

export interface Surroundings extends DeadLetterRoutes {
  version: string;
  running: Set<string>;
  consumers: Record<string, QueueConsumerSnapshot[] | undefined>;
}

export function toConsumer(
  consumer: ConsumerAnswer,
  channels: Map<string, ChannelAnswer>,
): QueueConsumerSnapshot {
  const {
    consumer_tag: tag,
    channel_details: details,
    prefetch_count: prefetch,
    ack_required: acknowledges,
  } = consumer;
  const channel = channels.get(details?.name ?? '');
  const isAlone = channel?.consumer_count === 1;
  return {
    id: `${details?.name} ${tag}`,
    tag,
    connection: details?.connection_name ?? '',
    address: details?.peer_host ? `${details.peer_host}:${details.peer_port}` : 'an unknown address',
    user: details?.user ?? '',
    node: details?.node ?? null,
    prefetch: acknowledges ? prefetch : 0,
    active: consumer.active,
    unacknowledged: isAlone ? (channel.messages_unacknowledged ?? null) : null,
    acknowledged: isAlone ? (channel.message_stats?.ack ?? 0) : null,
  };
}

export function toTopic(
  queue: QueueAnswer,
  { version, running, purposes, senders, consumers }: Surroundings,
): TopicSnapshot {
  const name = qualify(queue);
  const home = queue.leader ?? queue.node;
  const replicas = queue.members ?? (queue.node ? [queue.node] : []);
  // The server goes on listing a dead member as online, and a dead leader as the leader, for a while.
  const isr = (queue.online ?? replicas).filter((node) => running.has(node));
  const majority = Math.floor(replicas.length / 2) + 1;
  const problem = problemOf(queue, replicas, isr, majority);
  const known = (figure: number | undefined): number | null => (problem === null ? (figure ?? null) : null);
  const counters = queue.message_stats ?? {};
  const limit = { messages: limitOf(queue, 'max-length'), bytes: limitOf(queue, 'max-length-bytes') };
  return {
    name,
    internal: false,
    paused: false,
    published: problem === null ? (counters.publish ?? 0) : null,
    publishedBytes: null,
    dropped: null,
    held: null,
    sizeBytes: known(queue.message_bytes),
    minInSyncReplicas: majority,
    retentionMs: null,
    compacted: false,
    partitions: [
      {
        id: 0,
        leader: problem !== null ? null : (isr.find((node) => node === home) ?? isr[0] ?? home ?? null),
        replicas,
        isr,
        startOffset: null,
        endOffset: null,
        replicaLag: null,
      },
    ],
    channels: [],
    queue: {
      type: queue.type,
      durable: queue.durable,
      exclusive: queue.exclusive,
      problem,
      purpose: purposes.get(name) ?? 'work',
      ready: known(queue.messages_ready),
      unacknowledged: known(queue.messages_unacknowledged),
      readyBytes: known(queue.message_bytes_ready),
      acknowledged: (counters.ack ?? 0) + (counters.deliver_no_ack ?? 0) + (counters.get_no_ack ?? 0),
      redelivered: counters.redeliver ?? 0,
      headTimestampMs: queue.head_message_timestamp ? timestampMsOf(queue.head_message_timestamp) : null,
      limit:
        (limit.messages ?? limit.bytes) === null
          ? null
          : { ...limit, overflow: settingOf(queue, 'overflow') ?? 'drop-head' },
      deadLetterExchange: deadLetterExchangeOf(queue) ?? null,
      deadLettersFrom: senders.get(name) ?? [],
      deliveryLimit: deliveryLimitOf(queue, version),
      consumers: consumers[name] ?? [],
    },
  };
}

function problemOf(
  { state }: QueueAnswer,
  replicas: string[],
  isr: string[],
  majority: number,
): string | null {
  if (replicas.length > 1 && (isr.length < majority || state === 'minority'))
    return `It is in a minority: it needs ${majority} of its ${replicas.length} members, and can reach ${isr.length > 0 ? `only ${few(isr)}` : 'none'}. It neither takes nor delivers messages.`;
  if (replicas.length === 1 && isr.length === 0)
    return `Its only node, ${replicas[0]}, is down. It neither takes nor delivers messages.`;
  return ['down', 'crashed', 'stopped'].includes(state ?? '') ? `The server reports it as ${state}.` : null;
}
