import { Kafka } from 'kafkajs';
import { startSluice } from 'sluice-console';
import { afterAll, expect, test } from 'vitest';

const sluice = await startSluice({ topics: [{ name: 'orders', partitions: 3 }] });
afterAll(() => sluice.stop());

test('orders are taken while a node is down', async () => {
  const producer = new Kafka({ brokers: sluice.kafka }).producer();
  await producer.connect();
  await sluice.stopNode(1);
  const [{ errorCode }] = await producer.send({ topic: 'orders', messages: [{ value: 'tea' }] });
  await producer.disconnect();
  expect(errorCode).toBe(0);
});
