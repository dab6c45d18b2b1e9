import type { NewTopic } from '@/lib/model/topic';
import type { RequestOf } from '@/lib/wire/kafka/codec/api';
import { withSource } from '../configs';
import { attemptAsync, KafkaError } from '../errors';
import { handler } from '../handler';
import { answerEachOnce, checkTopicName } from '../lookups';
import { CreateTopics } from '@/lib/wire/kafka/schemas/topics';

const DEFAULT = -1;

export const createTopics = handler(CreateTopics, async (request, { broker, guard, audited }) => ({
  topics: await answerEachOnce(
    request.topics,
    ({ name }) => name,
    (wanted, refuseRepeat) =>
      attemptAsync({ name: wanted.name }, async () => {
        refuseRepeat();
        guard.requireTopic(wanted.name);
        if (request.validateOnly) {
          const { partitions, replicas } = broker.topics.plan(asNewTopic(wanted), 'kafka');
          return { partitionCount: partitions, replicationFactor: replicas };
        }
        const topic = await audited({ action: 'topic.create', topic: wanted.name }, () =>
          broker.topics.create(asNewTopic(wanted), 'kafka'),
        );
        return {
          id: topic.id,
          partitionCount: topic.partitions.length,
          replicationFactor: topic.replicaCount,
          configs: topic.describeConfig().map(withSource),
        };
      }),
  ),
}));

function asNewTopic(wanted: RequestOf<typeof CreateTopics>['topics'][number]): NewTopic {
  if (wanted.assignments.length > 0) {
    throw new KafkaError(
      'INVALID_REPLICA_ASSIGNMENT',
      'Sluice places replicas itself. Give a partition count and a replication factor.',
    );
  }
  return {
    name: checkTopicName(wanted.name),
    partitions: wanted.partitionCount === DEFAULT ? undefined : wanted.partitionCount,
    replicas: wanted.replicationFactor === DEFAULT ? undefined : wanted.replicationFactor,
    config: Object.fromEntries(wanted.configs.map(({ name, value }) => [name, value ?? ''])),
  };
}
