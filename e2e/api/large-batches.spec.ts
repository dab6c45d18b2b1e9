import { batchOf, produceToAll } from '../../bench/kafka-load';
import { expect, test } from './support';

const MIB = 1024 ** 2;
const target = { cluster: 'local', topic: 'dense' };

test('batches that a helper thread expands are checked, stored and read like any other', async ({
  launch,
}) => {
  const { api, addresses } = await launch({ args: ['--headless'] });
  await api.call('topic.create', { ...target, body: { name: target.topic } });
  const produce = (batch) => produceToAll(addresses.kafka, target.topic, batch);
  for (const codec of ['zstd', 'snappy']) await produce(batchOf(40, 100_000, codec));
  await expect(produce(batchOf(65, MIB, 'zstd'))).rejects.toThrow(/error 10: .*Send smaller batches/);
  const { messages } = await api.call('message.browse', { ...target, query: { limit: 100 } });
  expect(messages.map(({ valueBytes }) => valueBytes)).toEqual(Array(80).fill(100_000));
});
