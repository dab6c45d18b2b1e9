import { expect, onTestFinished, test } from 'vitest';
import { kafkaCluster } from '@/lib/clusters/kafka/kafka-cluster';
import { Scan } from '@/lib/messages/scans/scan';
import { testReader } from '@/lib/messages/testing/memory-log';
import { startBroker } from './support/broker.js';

test('a scan over Kafka’s protocol goes on from a start that has moved, and knows it', async () => {
  const sluice = await startBroker();
  const cluster = kafkaCluster({ brokers: sluice.kafka });
  onTestFinished(() => cluster.close().then(sluice.stop));
  const topic = await sluice.broker.topics.ensure('t', 'kafka');
  await topic.publisher.publish(['a', 'b', 'c'].map((value) => ({ value: Buffer.from(value) })));
  await topic.deleteRecords(topic.partition(0), 2);

  const scan = new Scan(testReader(cluster.log), [{ partition: 0, low: 0, high: 3 }]);
  const offsets = [];
  for await (const found of scan.run({ signal: new AbortController().signal }))
    offsets.push(...found.map(({ offset }) => offset));
  expect([offsets, scan.status.overtaken]).toEqual([[2], true]);
});
