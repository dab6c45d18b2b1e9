import { describeConfig } from '@/lib/broker/engine/topics/topic-config';
import type { ConfigEntry } from '@/lib/model/topic';
import { withSource } from '../configs';
import { attempt, KafkaError } from '../errors';
import { handler, type Context } from '../handler';
import { checkTopicName, distinctBy, topicNamed } from '../lookups';
import { DescribeConfigs, resourceTypes } from '@/lib/wire/kafka/schemas/topics';
import { CONSUMER_SESSION_MS, HEARTBEAT_INTERVAL_MS } from '@/lib/broker/engine/groups/consumer-group';
import { MAX_TRANSACTION_MS } from '@/lib/broker/engine/transactions/transactions';

export const describeConfigs = handler(DescribeConfigs, (request, context) => ({
  resources: distinctBy(request.resources, ({ type, name }) => `${type}/${name}`).map(
    ({ type, name, keys }) =>
      attempt({ type, name }, () => ({
        configs: entriesOf(context, type, name)
          .filter((entry) => !keys?.length || keys.includes(entry.name))
          .map(withSource)
          .map((entry) => ({
            ...entry,
            synonyms: request.includeSynonyms ? [entry] : [],
            documentation: request.includeDocumentation ? entry.description : null,
          })),
      })),
  ),
}));

function entriesOf(context: Context, type: number, name: string): ConfigEntry[] {
  if (type === resourceTypes.topic) return topicNamed(context, checkTopicName(name)).describeConfig();
  if (type !== resourceTypes.broker)
    throw new KafkaError('INVALID_REQUEST', 'Only topics and brokers have settings.');
  context.guard.requireSomeTopic();
  // The empty name stands for the defaults that were changed for all brokers.
  return name === '' ? [] : brokerEntries(context, context.broker.controller.node(Number(name)).id);
}

/** The defaults of topics, under the names that Kafka gives them on a broker. */
const brokerNames = new Map([
  ['cleanup.policy', 'log.cleanup.policy'],
  ['compression.type', 'compression.type'],
  ['message.timestamp.type', 'log.message.timestamp.type'],
  ['max.message.bytes', 'message.max.bytes'],
  ['min.insync.replicas', 'min.insync.replicas'],
  ['retention.bytes', 'log.retention.bytes'],
  ['retention.ms', 'log.retention.ms'],
]);

function brokerEntries({ broker, autoCreatesTopics }: Context, nodeId: number): ConfigEntry[] {
  const own = Object.entries({
    'auto.create.topics.enable': autoCreatesTopics,
    'broker.id': nodeId,
    'default.replication.factor': broker.topics.defaultReplicas,
    'group.consumer.heartbeat.interval.ms': HEARTBEAT_INTERVAL_MS,
    'group.consumer.session.timeout.ms': CONSUMER_SESSION_MS,
    'num.partitions': broker.topics.defaultPartitions,
    'transaction.max.timeout.ms': MAX_TRANSACTION_MS,
  });
  const defaults = describeConfig({}, {}).flatMap(({ name, value }) =>
    brokerNames.has(name) ? [[brokerNames.get(name)!, value] as const] : [],
  );
  return [...own, ...defaults].map(([name, value]) => ({
    name,
    value: String(value),
    overridden: false,
    readOnly: true,
    description: null,
  }));
}
