import { setTimeout as sleep } from 'node:timers/promises';
import kafkajs, { type EachBatchPayload } from 'kafkajs';
import { type Behaviour, POISON, type Venue } from '../drill';

const { Kafka, logLevel, Partitioners } = kafkajs;
const PRODUCER = { createPartitioner: Partitioners.DefaultPartitioner, allowAutoTopicCreation: false };

/** KafkaJS, which reads committed messages only. */
export function kafkaClients(
  brokers: string[],
): Pick<Venue, 'send' | 'consume' | 'expire' | 'openTransaction'> {
  const kafka = new Kafka({
    brokers,
    clientId: 'drills',
    logLevel: logLevel.NOTHING,
    connectionTimeout: 5000,
    retry: { retries: 8, maxRetryTime: 1000 },
  });
  // One each, since a producer that knows many topics fails on all when one has an offline partition.
  const producers = new Map<string, kafkajs.Producer>();
  return {
    async send(topic, bodies, partition) {
      // One that has not heard of a new partition drops its messages without a word.
      const key = `${topic} ${partition}`;
      const producer = producers.get(key) ?? producers.set(key, kafka.producer(PRODUCER)).get(key)!;
      await producer.connect();
      await producer.send({ topic, messages: bodies.map((value) => ({ value, partition })) });
    },

    consume: (groupId, topics, behaviour) => consume(kafka, groupId, topics, behaviour),

    async expire(topic) {
      const admin = kafka.admin();
      await admin.connect();
      // It does not look up the leaders by itself.
      await admin.fetchTopicOffsets(topic);
      await admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: '-1' }] });
      await admin.disconnect();
    },

    async openTransaction(transactionalId, topic) {
      const producer = kafka.producer({ ...PRODUCER, transactionalId, transactionTimeout: 600_000 });
      await producer.connect();
      const transaction = await producer.transaction();
      await transaction.send({ topic, messages: [{ value: 'work' }] });
      return () => transaction.commit().finally(() => producer.disconnect());
    },
  };
}

async function consume(kafka: kafkajs.Kafka, groupId: string, topics: string[], behaviour: Behaviour) {
  const consumer = kafka.consumer({
    groupId,
    maxWaitTimeInMs: 1000,
    heartbeatInterval: 1000,
    sessionTimeout: 15_000,
    allowAutoTopicCreation: false,
  });
  const read = new Map<string, kafkajs.TopicPartitionOffset>();
  let committedAtMs = Date.now();

  async function commit(): Promise<void> {
    const offsets = [...read];
    await consumer.commitOffsets(offsets.map(([, offset]) => offset));
    for (const [key, offset] of offsets) if (read.get(key) === offset) read.delete(key);
    committedAtMs = Date.now();
  }

  async function eachBatch({
    batch,
    resolveOffset,
    heartbeat,
    pause,
    isRunning,
  }: EachBatchPayload): Promise<void> {
    const { topic, partition, messages } = batch;
    for (const { offset, value } of messages) {
      while (behaviour.hung && isRunning()) await sleep(500).then(heartbeat);
      if (!isRunning()) return;
      if (String(value) === POISON) return void pause();
      if (behaviour.perSecond) await sleep(1000 / behaviour.perSecond).then(heartbeat);
      resolveOffset(offset);
      read.set(`${topic}/${partition}`, { topic, partition, offset: String(Number(offset) + 1) });
    }
  }

  await consumer.connect();
  await consumer.subscribe({ topics, fromBeginning: !behaviour.fromEnd });
  await consumer.run({ autoCommit: false, eachBatchAutoResolve: false, eachBatch });
  const timer = setInterval(() => {
    if (read.size > 0 && Date.now() - committedAtMs >= (behaviour.commitEveryMs ?? 0))
      commit().catch(() => undefined);
  }, 1000);
  return async () => {
    clearInterval(timer);
    if (read.size > 0) await commit().catch(() => undefined);
    await consumer.disconnect();
  };
}
