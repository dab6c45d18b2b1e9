import type { TopicRequest } from '@/lib/broker/engine/topics/topics';
import type { RequestOf } from '@/lib/wire/kafka/codec/api';
import { withSource } from '../configs';
import { attemptAsync, KafkaError } from '../errors';
import { handler } from '../handler';
import { answerEachOnce, checkTopicName } from '../lookups';
import { CreateTopics } from '@/lib/wire/kafka/schemas/topics';

const DEFAULT = -1;

type Wanted = RequestOf<typeof CreateTopics>['topics'][number];

export const createTopics = handler(CreateTopics, async (request, { broker, guard, audited }) => ({
  topics: await answerEachOnce(
    request.topics,
    ({ name }) => name,
    (wanted, refuseRepeat) =>
      attemptAsync(
        { name: wanted.name },
        async () => {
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
        },
        wanted.assignments.length > 0 ? { invalid_replicas: 'INVALID_REPLICA_ASSIGNMENT' } : {},
      ),
  ),
}));

function asNewTopic(wanted: Wanted): TopicRequest {
  return {
    name: checkTopicName(wanted.name),
    placements: wanted.assignments.length > 0 ? placementsOf(wanted) : undefined,
    partitions: wanted.partitionCount === DEFAULT ? undefined : wanted.partitionCount,
    replicas: wanted.replicationFactor === DEFAULT ? undefined : wanted.replicationFactor,
    config: Object.fromEntries(wanted.configs.map(({ name, value }) => [name, value ?? ''])),
  };
}

function placementsOf({ assignments, partitionCount, replicationFactor }: Wanted): number[][] {
  if (partitionCount !== DEFAULT || replicationFactor !== DEFAULT)
    throw new KafkaError('INVALID_REQUEST', 'Give either assignments, or counts of partitions and replicas.');
  const sorted = assignments.toSorted((a, b) => a.index - b.index);
  if (sorted.some(({ index }, position) => index !== position))
    throw new KafkaError('INVALID_REPLICA_ASSIGNMENT', 'Number the partitions from 0, without gaps.');
  return sorted.map(({ nodeIds }) => nodeIds);
}
