import { expect } from 'vitest';
import { Compactor } from '@/lib/broker/engine/upkeep/compactor';
import { readMessages } from '@/lib/wire/records/record-cursor';

/** Makes a topic that has lost whole batches, parts of batches, and a key to a tombstone. Gives its values. */
export async function compactedTopic({ broker }, name) {
  const config = { 'cleanup.policy': 'compact', 'segment.ms': '1', 'min.cleanable.dirty.ratio': '0' };
  const topic = await broker.topics.create({ name, config }, 'kafka');
  const batches = ['a=1 b=1', 'a=2 kept=1 c=1', 'a=3 b=2', 'a=4', 'b', 'c=2 a=5'];
  for (const batch of batches) {
    const pairs = batch.split(' ').map((pair) => [pair.split('=')[0], pair.includes('=') ? pair : null]);
    await topic.publisher.publish(
      pairs.map(([key, value]) => ({
        key: Buffer.from(key),
        value: value && Buffer.from(value),
        timestampMs: Date.now() - 1000,
      })),
    );
  }
  const [partition] = topic.partitions;
  await broker.upkeep.holding(() => new Compactor(topic, partition).run());
  const values = readMessages(0, Buffer.concat(partition.read(0, Infinity))).map(
    ({ value }) => value?.toString() ?? null,
  );
  expect(values).toEqual(['kept=1', null, 'c=2', 'a=5']);
  return values;
}
