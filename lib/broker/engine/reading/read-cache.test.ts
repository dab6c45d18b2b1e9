import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { RecordCursor } from '@/lib/wire/records/record-cursor';
import { Snapshots } from '../snapshot';
import { kafkaBatch } from '../testing/batches';
import { TestBroker, TestConsumer } from '../testing/test-broker';
import { ExpandedBatch } from './expanded-batch';

const MIB = 1024 ** 2;
let test;
beforeEach(async () => {
  test = await new TestBroker({ nodes: 1 }).start();
});
afterEach(() => vi.restoreAllMocks());

async function topicWith(partitions, messages) {
  const topic = await test.until(test.broker.topics.create({ name: 't', partitions }, 'kafka'));
  const batch = kafkaBatch(messages, test.clock.now(), { gzip: true });
  for (const partition of topic.partitions)
    await test.until(topic.publisher.produce(partition, Buffer.from(batch), 'all'));
  return topic;
}
const replaying = (topic, name, options) =>
  test.until(topic.channels.create(name, { from: 'earliest', ...options }));

it('shares expanded batches among channels within one budget, and delivers everything', async () => {
  const topic = await topicWith(100, Array(10).fill('x'.repeat(100_000)));
  const consumers = [];
  for (let index = 0; index < 3; index++)
    consumers.push(new TestConsumer(await replaying(topic, `c${index}`), 100));
  const expansions = vi.spyOn(ExpandedBatch, 'of');
  let mostBytes = 0;
  while (consumers.some(({ channel }) => channel.counters.finished < 1000)) {
    await test.clock.advance(20);
    mostBytes = Math.max(mostBytes, test.broker.topics.readCache.sizeBytes);
    for (const delivery of consumers.flatMap((consumer) => consumer.take())) delivery.finish();
  }
  expect(mostBytes).toBeLessThan(70 * MIB);
  expect(expansions.mock.calls.length).toBeLessThan(150);
});

it('finds each message of a key-ordered channel in a few steps, however large its batch', async () => {
  const messages = Array.from({ length: 10_000 }, (_, index) => [`key-${index % 7}`, String(index)]);
  const consumer = new TestConsumer(await replaying(await topicWith(1, messages), 'c', { order: 'key' }));
  const { next } = RecordCursor.prototype;
  let steps = 0;
  RecordCursor.prototype.next = function () {
    steps++;
    return next.call(this);
  };
  try {
    for (
      const seen = new Map();
      consumer.channel.counters.finished < messages.length;
      await test.clock.advance(0)
    ) {
      for (const { value, finish } of consumer.take()) {
        expect(Number(value)).toBe((seen.get(value % 7) ?? (value % 7) - 7) + 7);
        seen.set(value % 7, Number(value));
        finish();
      }
    }
  } finally {
    RecordCursor.prototype.next = next;
  }
  expect(steps / messages.length).toBeLessThan(20);
});

it('reads a large batch from the log once', async () => {
  const topic = await topicWith(1, Array(1000).fill('work'));
  const reads = vi.spyOn(topic.partitions[0], 'read');
  const consumer = new TestConsumer(await replaying(topic, 'c'), 1000);
  await test.clock.advance(20);
  expect(consumer.take()).toHaveLength(1000);
  expect(reads).toHaveBeenCalledOnce();
});

it('takes the age of a lagging group from a batch’s header', async () => {
  const timestampMs = test.clock.now();
  await topicWith(1, ['a', 'b', 'c']);
  await test.until(test.broker.groups.setOffsets('g', [{ topic: 't', partition: 0, offset: 1 }]));
  const opened = vi.spyOn(RecordCursor.prototype, 'open');
  const { groups } = await test.until(new Snapshots(test.broker).take(() => ({})));
  expect(groups[0].partitions[0].nextTimestampMs - timestampMs).toBeLessThan(100);
  expect(opened).not.toHaveBeenCalled();
});
