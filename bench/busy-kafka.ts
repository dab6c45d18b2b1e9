import { setTimeout as sleep } from 'node:timers/promises';
import { startKafka } from '@/e2e/peers/support/kafka-cluster';
import { kafkaCluster } from '@/lib/clusters/kafka/kafka-cluster';
import { FindCoordinator } from '@/lib/wire/kafka/schemas/cluster';
import { OffsetCommit } from '@/lib/wire/kafka/schemas/groups';
import { ask } from './kafka-load';
import { MessageFile } from './kcat-load';

export const TOPICS = 1000;
export const GROUPS = 200;
export const MESSAGES = 1_000_000;
/** The topic that holds the messages. */
export const ORDERS = 'topic-0';
const PARTITIONS = [0, 1, 2];

/** One real Kafka node with many topics and groups, and one long topic. */
export async function startBusyKafka(): ReturnType<typeof startKafka> {
  const kafka = await startKafka({ size: 1, jvm: ['-Xmx1G'] });
  const { brokers } = kafka;
  const admin = kafkaCluster({ brokers });
  for (let from = 0; from < TOPICS; from += 100) {
    await Promise.all(
      Array.from({ length: 100 }, (_, index) =>
        admin.topics.create({ name: `topic-${from + index}`, partitions: PARTITIONS.length, replicas: 1 }),
      ),
    );
  }
  await admin.close();
  const file = new MessageFile(MESSAGES);
  await file.produce(brokers, ORDERS);
  file.remove();
  // The first search for a coordinator creates the topic of offsets.
  await ask(brokers[0]!, FindCoordinator, { key: 'group-0' }, 3);
  for (let index = 0; index < GROUPS; index++)
    while (!(await commit(brokers[0]!, `group-${index}`, `topic-${index}`))) await sleep(100);
  return kafka;
}

async function commit(address: string, groupId: string, name: string): Promise<boolean> {
  const partitions = PARTITIONS.map((index) => ({ index, offset: 0 }));
  const { topics } = await ask(address, OffsetCommit, { groupId, topics: [{ name, partitions }] });
  return topics[0]!.partitions.every(({ errorCode }) => errorCode === 0);
}
