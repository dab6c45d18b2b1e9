/** From what a request names to the engine's objects, or to Kafka's error for why not. Topics are reached only through here, past the guard. */
import type { Partition } from '@/lib/broker/engine/replication/partition';
import type { Topic } from '@/lib/broker/engine/topics/topic';
import { isKafkaTopicName, TOPIC_NAME_RULE } from '@/lib/model/names';
import { KafkaError } from './errors';
import type { Context, Session } from './handler';
import { committed, type LogView, uncommitted } from '@/lib/broker/engine/reading/views';

type Scope = Pick<Context, 'broker' | 'guard'>;

export function allowedTopics({ broker, guard }: Scope): Topic[] {
  return [...broker.kafkaTopics].filter((topic) => guard.allowsTopic(topic.name));
}

/** The guard comes first, so that its refusal does not tell whether the topic exists. */
export function findTopic({ broker, guard }: Scope, name: string): Topic | undefined {
  guard.requireTopic(name);
  return broker.kafkaTopics.get(name);
}

export function topicNamed(scope: Scope, name: string): Topic {
  const topic = findTopic(scope, name);
  if (!topic) throw new KafkaError('UNKNOWN_TOPIC_OR_PARTITION', `There is no topic ${name}.`);
  return topic;
}

export function topicWithId({ broker, guard }: Scope, id: string): Topic {
  const topic = broker.kafkaTopics.byId(id);
  if (!topic) throw new KafkaError('UNKNOWN_TOPIC_ID', 'There is no topic with that id.');
  guard.requireTopic(topic.name);
  return topic;
}

export function checkTopicName(name: string): string {
  if (!isKafkaTopicName(name))
    throw new KafkaError('INVALID_TOPIC_EXCEPTION', `The topic's name is not allowed. ${TOPIC_NAME_RULE}`);
  return name;
}

/** The partition, if the node that was dialled leads it in the epoch that the client knows. */
export function ledPartition(
  { broker, nodeId }: Session,
  topic: Topic,
  { index, currentLeaderEpoch = -1 }: { index: number; currentLeaderEpoch?: number },
): Partition {
  const partition = topic.partition(index);
  if (broker.kafkaTopics.isInternal(topic)) broker.offsetsTopic.noteReader();
  const { current } = partition.epochs;
  if (currentLeaderEpoch >= 0 && currentLeaderEpoch !== current) {
    throw new KafkaError(currentLeaderEpoch < current ? 'FENCED_LEADER_EPOCH' : 'UNKNOWN_LEADER_EPOCH');
  }
  if (partition.leader?.node.id !== nodeId && broker.placement(partition).leader !== nodeId) {
    throw new KafkaError('NOT_LEADER_OR_FOLLOWER', `Node ${nodeId} does not lead the partition.`);
  }
  return partition;
}

export function isolationOf({ isolationLevel }: { isolationLevel: number }): LogView {
  return isolationLevel === 0 ? uncommitted : committed;
}

/** Naming one large thing many times must not multiply the response. */
export function distinctBy<Item>(items: Item[], identify: (item: Item) => string | number): Item[] {
  return [...new Map(items.map((item) => [identify(item), item])).values()];
}

export function repeatedIn<Name>(names: Name[]): Set<Name> {
  const seen = new Set<Name>();
  return new Set(names.filter((name) => seen.has(name) || !seen.add(name)));
}

export function namedTwice(): KafkaError {
  return new KafkaError('INVALID_REQUEST', 'The request names this twice.');
}

/** Answers each item of an admin request. As in Kafka, what is named twice is refused, and answered once. */
export function answerEachOnce<Item, Answer>(
  items: Item[],
  identify: (item: Item) => string,
  answer: (item: Item, refuseRepeat: () => void) => Promise<Answer>,
): Promise<Answer[]> {
  const repeated = repeatedIn(items.map(identify));
  return Promise.all(
    distinctBy(items, identify).map((item) =>
      answer(item, () => {
        if (repeated.has(identify(item))) throw namedTwice();
      }),
    ),
  );
}

/** The partitions that an admin request names, where null names them all. Unknown and forbidden ones have an index only. */
export function selectPartitions(
  scope: Scope,
  wanted: { name: string; partitions: number[] }[] | null,
): { name: string; partitions: { index: number; partition: Partition | undefined }[] }[] {
  const named =
    wanted ??
    allowedTopics(scope).map(({ name, partitions }) => ({ name, partitions: [...partitions.keys()] }));
  return named.map(({ name, partitions }) => ({
    name,
    partitions: partitions.map((index) => ({
      index,
      partition: scope.guard.allowsTopic(name) ? findTopic(scope, name)?.partitions[index] : undefined,
    })),
  }));
}
