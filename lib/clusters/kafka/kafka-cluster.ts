import type { Cluster } from '../cluster';
import type { KafkaSettings } from './settings';
import { AnswerCache } from '../answer-cache';
import { aclsFacet } from './acls';
import { Brokers } from './brokers';
import { alterTopicConfig, describeConfig } from './configs';
import { groupRepairsFacet, groupsFacet } from './group-admin';
import { KafkaLog } from './kafka-log';
import { KafkaSnapshots } from './kafka-snapshots';
import { framingBytes, publish } from './publish';
import { reassignmentsFacet } from './reassignments';
import { createTopic, deleteTopic, electPreferred, emptyTopic, growTopic } from './topic-admin';
import { nodeTuningFacet } from './node-tuning';
import { quotasFacet } from './quotas';
import { scramUsersFacet } from './scram-users';
import { transactionsFacet } from './transactions';

const NODE_CONFIG_FRESH_MS = 10_000;

export function kafkaCluster(settings: KafkaSettings): Cluster {
  const brokers = new Brokers(settings);
  const log = new KafkaLog(brokers);
  const snapshots = new KafkaSnapshots(brokers, log);
  const nodeConfigs = new AnswerCache(NODE_CONFIG_FRESH_MS, async (node: number) =>
    describeConfig(brokers.link(node, 'admin'), 'broker', String(node)),
  );
  const changing = (topic: string, change: Promise<void>): Promise<void> =>
    change.finally(() => snapshots.forget(topic));
  return {
    addresses: { kafka: settings.brokers },
    snapshot: () => snapshots.take(),
    topics: {
      create: (topic) => changing(topic.name, createTopic(brokers, topic)),
      delete: (topic) => changing(topic, deleteTopic(brokers, topic)),
      publish: (topic, messages) => publish(brokers, topic, messages),
    },
    emptying: { empty: (topic, bound) => changing(topic, emptyTopic(brokers, topic, bound?.ends)) },
    partitions: { grow: (topic, total) => changing(topic, growTopic(brokers, topic, total)) },
    topicConfig: {
      describe: async (topic) => describeConfig(await brokers.controller(), 'topic', topic),
      alter: (topic, changes) => changing(topic, alterTopicConfig(brokers, topic, changes)),
    },
    framingBytes,
    log,
    groups: groupsFacet(brokers, (group) => snapshots.forgetGroup(group)),
    elections: { electPreferred: () => electPreferred(brokers) },
    nodeConfig: { describe: (node) => nodeConfigs.get(node) },
    reassignments: reassignmentsFacet(brokers),
    acls: aclsFacet(brokers),
    transactions: transactionsFacet(brokers),
    groupRepairs: groupRepairsFacet(brokers),
    trimming: { deleteBefore: (topic, starts) => changing(topic, emptyTopic(brokers, topic, starts)) },
    nodeTuning: nodeTuningFacet(brokers, (node) => nodeConfigs.forget(node)),
    quotas: quotasFacet(brokers),
    scramUsers: scramUsersFacet(brokers),
    close: () => Promise.resolve(brokers.close()),
  };
}
