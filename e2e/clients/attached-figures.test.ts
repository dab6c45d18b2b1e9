import { expect, onTestFinished, test } from 'vitest';
import { Brokers } from '@/lib/clusters/kafka/brokers';
import { kafkaCluster } from '@/lib/clusters/kafka/kafka-cluster';
import { SlowFigures } from '@/lib/clusters/kafka/slow-figures';
import { startBroker } from './support/broker.js';
import { eventually } from './support/nsq-socket.js';

test('the settings of a topic are asked for again when a broker had not heard of it', async () => {
  const sluice = await startBroker({ nodes: 1 });
  const brokers = new Brokers({ brokers: sluice.kafka });
  onTestFinished(() => (brokers.close(), sluice.stop()));
  const create = (name) => sluice.broker.topics.create({ name, config: { 'retention.ms': '5000' } }, 'kafka');
  const figures = new SlowFigures(brokers);
  const untilKnown = (name) =>
    eventually(async () => {
      await figures.refresh(['early', 'late'], 2);
      expect(figures.policy(name).retentionMs).toBe(5000);
    });
  await brokers.metadata([]);
  for (const name of ['early', 'late']) {
    await create(name);
    await untilKnown(name);
  }
});

test('the size of a tiered topic is unknown, and not that of its local part', async () => {
  const sluice = await startBroker({ nodes: 1 });
  const cluster = kafkaCluster({ brokers: sluice.kafka });
  onTestFinished(() => cluster.close().then(() => sluice.stop()));
  await cluster.topics.create({ name: 'cold', config: { 'remote.storage.enable': 'true' } });
  await eventually(async () => {
    const { topics } = await cluster.snapshot();
    expect(topics.find(({ name }) => name === 'cold')).toMatchObject({
      sizeBytes: null,
      tiered: { localBytes: 0 },
    });
  });
});
