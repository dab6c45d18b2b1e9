/** Opens the door to a topic's payloads, for a call or for a job. */
import { isDeepStrictEqual } from 'node:util';
import type { CopyEnds } from '@/lib/messages/jobs/copy';
import type { JobRecord } from '@/lib/messages/jobs/job-record';
import { type Asker, type TopicOutline, TopicReader } from '@/lib/messages/reader';
import { detectPartitioner } from '@/lib/messages/sample';
import type { MessageDetail, MessageFilter, Partitioner, Partitioning } from '@/lib/model/api/messages';
import type { MessagePosition, StoredMessage } from '@/lib/model/message';
import type { TopicTracker } from '@/lib/monitor/collecting/topic-tracker';
import type { ManagedCluster } from '@/lib/registry/managed-cluster';
import { Refusal } from '@/lib/support/refusal';
import { facet, findCluster, findTopic } from './lookup';
import type { Services } from './services';

/** A call about a topic is one of these. */
interface TopicCall {
  identity: Asker;
  managed: ManagedCluster;
  params: { topic: string };
  services: Pick<Services, 'workers' | 'masks'>;
}

export function readerFor(
  { identity, managed, params, services }: TopicCall,
  filter: MessageFilter,
  lane: 'quick' | 'bulk',
): TopicReader {
  const source = {
    cluster: managed.id,
    topic: params.topic,
    formats: managed.formats,
    masking: () => services.masks.of({ cluster: managed.id, topic: params.topic }),
    log: () => facet(managed, 'log'),
    outline: () => outlineOf(findTopic(managed, params)),
  };
  return new TopicReader({ asker: identity, source, filter, workers: services.workers, lane });
}

export function connectCopy(
  services: Pick<Services, 'clusters' | 'workers' | 'masks'>,
  { source, request, user, unmasked }: Pick<JobRecord, 'source' | 'request' | 'user' | 'unmasked'>,
): CopyEnds {
  const destination = findCluster(services, request.destination.cluster);
  const managed = findCluster(services, source.cluster);
  const locked = (request.move ? [managed, destination] : [destination]).find(({ readOnly }) => readOnly);
  if (locked) throw new Refusal('forbidden', `The cluster ${locked.name} is read-only.`);
  // A job outlives its caller's session. It keeps the right to read its source, which was checked at its start.
  const identity: Asker = {
    user,
    grants: [{ role: unmasked ? 'admin' : 'reader', clusters: [source.cluster], topics: [source.topic] }],
  };
  return {
    reader: readerFor({ identity, managed, params: source, services }, request.selection, 'bulk'),
    source: managed.cluster,
    destination: destination.cluster,
    destinationTraits: destination.traits,
    // Under another cluster's schemas, the same bytes may have other names.
    isMaskedAlike: (topic = request.destination.topic) =>
      !services.masks.of(source) ||
      (services.masks.carryOver(source, { cluster: destination.id, topic }) &&
        isDeepStrictEqual(managed.formats, destination.formats)),
  };
}

/** How keys will be placed in the call's topic. Null where its cluster leaves no choice. */
export async function choosePartitioner(
  call: TopicCall & { signal: AbortSignal },
  chosen: Partitioner | undefined,
): Promise<Partitioning | null> {
  const { partitions, ownPartitioner } = call.managed.traits.has;
  if (!partitions || ownPartitioner) return null;
  if (chosen) return { partitioner: chosen, detected: false, reason: 'It was chosen.' };
  return detectPartitioner(readerFor(call, {}, 'quick'), call.signal);
}

/** A channel keeps what it has not finished, even once the topic's retention has let go of it. */
export async function heldCopy(
  { cluster: { heldMessages } }: ManagedCluster,
  topic: string,
  position: MessagePosition,
): Promise<StoredMessage | null> {
  for (const { channel, state: which } of (await heldMessages?.trace(topic, position)) ?? []) {
    if (which === 'waiting' || which === 'passed') continue;
    const [held] = (await heldMessages!.list(topic, channel, { which, limit: 1, wholeFrom: position }))
      .messages;
    if (held?.headers && held.partition === position.partition && held.offset === position.offset)
      return {
        ...position,
        timestampMs: held.timestampMs!,
        key: held.key,
        value: held.value,
        headers: held.headers,
      };
  }
  return null;
}

/** Where each channel and group of a topic stands with one message. */
export async function consumersOf(
  managed: ManagedCluster,
  topic: string,
  { partition, offset }: MessagePosition,
): Promise<MessageDetail['consumers']> {
  const channels = (await managed.cluster.heldMessages?.trace(topic, { partition, offset })) ?? [];
  const groups = findTopic(managed, { topic }).groups.map(({ snapshot }) => {
    const committed =
      snapshot.partitions.find((entry) => entry.topic === topic && entry.partition === partition)
        ?.committed ?? null;
    const state = committed === null ? 'noCommit' : committed > offset ? 'passed' : 'waiting';
    return { kind: 'group', name: snapshot.id, state } as const;
  });
  return [
    ...channels.map(({ channel, state }) => ({ kind: 'channel', name: channel, state }) as const),
    ...groups,
  ];
}

function outlineOf(topic: TopicTracker): TopicOutline {
  const { partitions, sizeBytes } = topic.snapshot;
  return {
    partitions: partitions.map(({ id }) => id),
    bytesPerMessage: sizeBytes && topic.messages ? sizeBytes / topic.messages : null,
    commitsOf(group) {
      const all = topic.groups.find(({ subject }) => subject.name === group)?.snapshot.partitions;
      const commits = all?.filter((entry) => entry.topic === topic.subject.name);
      return commits && new Map(commits.map(({ partition, committed }) => [partition, committed]));
    },
    oldestUnfinishedOf: (channel) => topic.channels.get(channel)?.snapshot.oldest,
  };
}
