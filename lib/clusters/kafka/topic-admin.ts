import { isKafkaTopicName } from '@/lib/model/names';
import { Refusal } from '@/lib/support/refusal';
import type { NewTopic } from '@/lib/model/topic';
import { few, messageOf } from '@/lib/support/words';
import { ElectLeaders } from '@/lib/wire/kafka/schemas/cluster';
import { DeleteRecords } from '@/lib/wire/kafka/schemas/log';
import { CreatePartitions, CreateTopics, DeleteTopics } from '@/lib/wire/kafka/schemas/topics';
import { checked, errorName } from './broker-errors';
import { BROKER_TIMEOUT_MS as timeoutMs, type Brokers, type TopicMetadata } from './brokers';
import { byLeader, LATEST } from './offsets';

const isLed = ({ errorCode, partitions }: TopicMetadata): boolean =>
  errorCode === 0 && partitions.every(({ leaderId }) => leaderId >= 0);

/** What is left out follows the cluster's own defaults. */
export async function createTopic(
  brokers: Brokers,
  { name, partitions, replicas, config = {} }: NewTopic,
): Promise<void> {
  if (!isKafkaTopicName(name))
    throw new Refusal('invalid_name', 'Use 1 to 249 letters, digits, dots, dashes or underscores.');
  const configs = Object.entries(config).map(([name, value]) => ({ name, value }));
  const topics = [{ name, partitionCount: partitions, replicationFactor: replicas, configs }];
  checked((await (await brokers.controller()).call(CreateTopics, { topics, timeoutMs })).topics[0]);
  await brokers.untilAllSee(name, isLed);
}

export async function deleteTopic(brokers: Brokers, name: string): Promise<void> {
  checked(
    (await (await brokers.controller()).call(DeleteTopics, { topics: [{ name }], names: [name], timeoutMs }))
      .topics[0],
  );
  await brokers.untilAllSee(name, ({ errorCode }) => errorCode !== 0);
}

export async function growTopic(brokers: Brokers, name: string, count: number): Promise<void> {
  checked(
    (await (await brokers.controller()).call(CreatePartitions, { topics: [{ name, count }], timeoutMs }))
      .topics[0],
  );
  await brokers.untilAllSee(name, ({ partitions }) =>
    partitions.some(({ index, leaderId }) => index === count - 1 && leaderId >= 0),
  );
}

export async function emptyTopic(
  brokers: Brokers,
  name: string,
  ends?: Record<number, number | null>,
): Promise<void> {
  const topic = await brokers.topic(name);
  const offline = topic.partitions.filter(({ leaderId }) => leaderId < 0).map(({ index }) => index);
  if (offline.length > 0)
    throw new Refusal(
      'partition_offline',
      `Nothing was deleted, because partitions are offline: ${few(offline)}.`,
    );

  const remaining = new Set(topic.partitions.map(({ index }) => index));
  const outcomes = await Promise.allSettled(
    [...byLeader([topic])].map(async ([node, [wanted]]) => {
      const topics = [
        {
          name,
          partitions: wanted!.partitions.map((index) => ({
            index,
            offset: ends ? (ends[index] ?? 0) : LATEST,
          })),
        },
      ];
      const answers = (
        await brokers.link(node, 'admin').call(DeleteRecords, { topics, timeoutMs })
      ).topics.flatMap(({ partitions }) => partitions);
      for (const { index, errorCode } of answers) if (errorCode === 0) remaining.delete(index);
      if (answers.some((answer) => errorName(answer) === 'POLICY_VIOLATION')) {
        throw new Refusal(
          'conflict',
          'Kafka empties a topic only while its cleanup.policy includes delete, which also turns retention on.',
        );
      }
      answers.forEach(checked);
    }),
  );
  if (remaining.size === 0) return;
  const reason: unknown = outcomes.find((outcome) => outcome.status === 'rejected')?.reason;
  if (reason && remaining.size === topic.partitions.length) throw reason as Error;
  throw new Refusal(
    'partial_failure',
    `Partitions ${few([...remaining])} kept their messages. ${messageOf(reason ?? '')}`,
  );
}

/** Gives how many partitions moved. One whose preferred replica is out of sync stays where it is. */
export async function electPreferred(brokers: Brokers): Promise<number> {
  const { topics } = checked(
    await (await brokers.controller()).call(ElectLeaders, { topics: null, timeoutMs }),
  );
  const moved = topics.flatMap(({ name, partitions }) =>
    partitions.filter(({ errorCode }) => errorCode === 0).map(({ index }) => ({ name, index })),
  );
  const last = moved.at(-1);
  if (last) {
    await brokers.untilAllSee(last.name, ({ partitions }) =>
      partitions.some(({ index, leaderId, replicas }) => index === last.index && leaderId === replicas[0]),
    );
  }
  return moved.length;
}
