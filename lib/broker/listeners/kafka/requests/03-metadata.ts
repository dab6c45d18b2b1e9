import type { Broker } from '@/lib/broker/engine/broker';
import type { Topic } from '@/lib/broker/engine/topics/topic';
import type { RequestOf, ResponseOf } from '@/lib/wire/kafka/codec/api';
import { authorizedOperations } from '../auth/operations';
import { attemptAsync, errorCodes } from '../errors';
import { handler, type Context } from '../handler';
import { allowedTopics, checkTopicName, distinctBy, topicNamed, topicWithId } from '../lookups';
import { Metadata } from '@/lib/wire/kafka/schemas/cluster';
import { OFFSETS_TOPIC } from '@/lib/broker/engine/groups/offsets-topic';

type Wanted = NonNullable<RequestOf<typeof Metadata>['topics']>[number];
type Described = NonNullable<ResponseOf<typeof Metadata>['topics']>[number];

export const metadata = handler(Metadata, async (request, context) => {
  const { broker, guard, endpoints, version } = context;
  const named = version === 0 && request.topics?.length === 0 ? null : request.topics;
  const describeTopic = (topic: Topic): Described => ({
    ...describe(broker, topic),
    ...(request.includeTopicAuthorizedOperations && {
      authorizedOperations: authorizedOperations('topic', (role) => guard.allowsTopic(topic.name, role)),
    }),
  });
  const lookUp = (wanted: Wanted): Promise<Described> =>
    attemptAsync({ ...wanted }, async () =>
      describeTopic(await find(context, wanted, request.allowAutoTopicCreation && context.autoCreatesTopics)),
    );
  const topics = named
    ? await Promise.all(distinctBy(named, ({ name, id }) => name ?? id).map(lookUp))
    : allowedTopics(context).map(describeTopic);
  const brokers = endpoints();
  return {
    brokers,
    clusterId: broker.clusterId,
    controllerId: brokers[0]?.nodeId,
    topics,
    ...(request.includeClusterAuthorizedOperations && {
      authorizedOperations: authorizedOperations('cluster', (role) => guard.allowsCluster(role)),
    }),
  };
});

async function find(context: Context, { name, id }: Wanted, mayCreate: boolean): Promise<Topic> {
  // Java leaves the name empty, not null, when it asks by id.
  if (!name && /[^0]/.test(id)) return topicWithId(context, id);
  const valid = checkTopicName(name ?? '');
  const { broker, guard } = context;
  if (valid === OFFSETS_TOPIC) broker.offsetsTopic.open();
  // A client that looks to see whether its deletion worked must not undo it.
  const isMissing = !broker.kafkaTopics.get(valid) && !broker.topics.wasJustDeleted(valid);
  if (mayCreate && isMissing && guard.allowsTopic(valid, 'operator'))
    await broker.topics.ensure(valid, 'kafka');
  return topicNamed(context, valid);
}

function describe(broker: Broker, topic: Topic): Described {
  const { name, id, partitions } = topic;
  return {
    name,
    id,
    isInternal: broker.kafkaTopics.isInternal(topic),
    partitions: partitions.map((partition) => {
      const { leader, replicas, isr } = broker.placement(partition);
      return {
        errorCode: leader === null ? errorCodes.LEADER_NOT_AVAILABLE : errorCodes.NONE,
        index: partition.id,
        leaderId: leader ?? -1,
        leaderEpoch: partition.epochs.current,
        replicas,
        isr,
        offlineReplicas: replicas.filter((node) => !broker.controller.node(node).up),
      };
    }),
  };
}
