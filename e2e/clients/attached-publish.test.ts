import { expect, onTestFinished, test, vi } from 'vitest';
import { kafkaCluster } from '@/lib/clusters/kafka/kafka-cluster';
import { readAll } from '@/lib/broker/engine/testing/test-broker';
import { Refusal } from '@/lib/support/refusal';
import { startBroker } from './support/broker.js';

async function attached() {
  const sluice = await startBroker();
  const cluster = kafkaCluster({ brokers: sluice.kafka });
  onTestFinished(() => cluster.close().then(sluice.stop));
  return { sluice, cluster };
}

async function narrowTopic() {
  const { sluice, cluster } = await attached();
  const config = { 'max.message.bytes': '1000' };
  const topic = await sluice.broker.topics.create({ name: 't', config }, 'kafka');
  return {
    topic,
    publish: (values) =>
      cluster.topics.publish(
        't',
        values.map((value) => ({ value: Buffer.from(value) })),
      ),
    stored: () => readAll(topic.partition(0)).map(({ value }) => value.toString()),
  };
}

const small = Array.from({ length: 30 }, (_, index) => `${index}`.padEnd(200));

test('messages that fit a topic one by one are published, however many come together', async () => {
  const { publish, stored } = await narrowTopic();
  expect(await publish(small)).toEqual(small.map((_, offset) => ({ partition: 0, offset })));
  expect(stored()).toEqual(small);
});

test('a message that does not fit ends the publish, which says how far it got', async () => {
  const { publish, stored } = await narrowTopic();
  await expect(publish([...small, 'x'.repeat(2000), 'after'])).rejects.toThrow(
    /At least 30 of 32 .*MESSAGE_TOO_LARGE/,
  );
  expect(stored()).toEqual(small);
});

test('a publish that fails after its write says that the messages may be there', async () => {
  const { topic, publish, stored } = await narrowTopic();
  const produce = topic.publisher.produce.bind(topic.publisher);
  vi.spyOn(topic.publisher, 'produce').mockImplementationOnce(async (...args) => {
    await produce(...args);
    throw new Refusal('leader_changed', 'The leader changed.');
  });
  await expect(publish(['a'])).rejects.toThrow('may be in the topic');
  expect(stored()).toEqual(['a']);
  await expect(publish(['x'.repeat(2000)])).rejects.not.toThrow('may be in the topic');
});

test('a new topic takes a write at once, though its leader is named before it serves', async () => {
  const { sluice, cluster } = await attached();
  sluice.broker.topics.watch(({ topic }) => {
    const lookUp = vi.spyOn(sluice.broker.topics.get(topic), 'partition');
    for (let times = 0; times < 3; times++)
      lookUp.mockImplementationOnce(() => {
        throw new Refusal('leader_changed', 'Not yet.');
      });
  });
  await cluster.topics.create({ name: 't' });
  expect(await cluster.topics.publish('t', [{ value: Buffer.from('a') }])).toEqual([
    { partition: 0, offset: 0 },
  ]);
});
