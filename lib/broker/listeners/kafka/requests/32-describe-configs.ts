import { describeConfig } from '@/lib/broker/engine/topics/topic-config';
import type { ConfigEntry } from '@/lib/model/topic';
import { withSource } from '../configs';
import { attempt, KafkaError } from '../errors';
import { handler, type Context } from '../handler';
import { checkTopicName, distinctBy, topicNamed } from '../lookups';
import { DescribeConfigs, resourceTypes } from '@/lib/wire/kafka/schemas/topics';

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
  return name === '' ? [] : brokerEntries(context.broker.controller.node(Number(name)).id);
}

/** The defaults of topics, under the names that Kafka gives them on a broker. */
const brokerNames = new Map([
  ['cleanup.policy', 'log.cleanup.policy'],
  ['max.message.bytes', 'message.max.bytes'],
  ['min.insync.replicas', 'min.insync.replicas'],
  ['retention.bytes', 'log.retention.bytes'],
  ['retention.ms', 'log.retention.ms'],
]);

function brokerEntries(nodeId: number): ConfigEntry[] {
  const own = Object.entries({
    'auto.create.topics.enable': 'true',
    'broker.id': String(nodeId),
    'num.partitions': '1',
  });
  const defaults = describeConfig({}, {}).flatMap(({ name, value }) =>
    brokerNames.has(name) ? [[brokerNames.get(name)!, value] as const] : [],
  );
  return [...own, ...defaults].map(([name, value]) => ({
    name,
    value,
    overridden: false,
    readOnly: true,
    description: null,
  }));
}
