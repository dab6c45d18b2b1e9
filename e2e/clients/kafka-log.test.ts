import { expect, onTestFinished, test } from 'vitest';
import { kafkaCluster } from '@/lib/clusters/kafka/kafka-cluster';
import { Scan } from '@/lib/messages/scans/scan';
import { testReader } from '@/lib/messages/testing/memory-log';
import { startBroker } from './support/broker.js';
import { compactedTopic } from './support/compacted-topic.js';
import { KafkaSocket } from './support/kafka-socket.js';
import { Fetch } from '@/lib/wire/kafka/schemas/log';
import { recordCount, splitBatches } from '@/lib/wire/records/batch';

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

test('a fetch passes over what compaction removed, and holds no batch without records', async () => {
  const sluice = await startBroker({ nodes: 1 });
  onTestFinished(sluice.stop);
  await compactedTopic(sluice, 't');
  const client = new KafkaSocket(sluice.kafka[0]);
  const counts = async (maxBytes) => {
    const wanted = [{ name: 't', partitions: [{ index: 0, fetchOffset: 0, maxBytes }] }];
    const { topics } = await client.ask(Fetch, { maxBytes, topics: wanted }, 12);
    return splitBatches(Buffer.concat([topics[0].partitions[0].records].flat())).map((batch) =>
      recordCount(batch),
    );
  };
  expect([await counts(1), await counts(10_000)]).toEqual([[1], [1, 1, 2]]);
});
