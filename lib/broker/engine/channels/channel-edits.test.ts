import { expect, it } from 'vitest';
import { TestBroker, TestConsumer } from '../testing/test-broker';
import { moveStartTowards } from '../topics/retention';
import { editChannel } from './channel-edits';

it('keeps an unfinished message that retention passed while a rewind was being saved', async () => {
  const test = await new TestBroker().start();
  const topic = await test.until(test.broker.topics.create({ name: 't' }, 'console'));
  const channel = await test.until(topic.channels.create('c', {}));
  const consumer = new TestConsumer(channel);
  await test.publish('t', 'a');
  await test.clock.advance(10);
  consumer.take()[0].requeue(1000);
  moveStartTowards(topic, topic.partition(0), 1);

  await test.until(editChannel(channel, { kind: 'rewindChannel', channel: 'c', offsets: [0] }));
  await test.clock.advance(1100);
  expect(consumer.take().map(({ value }) => String(value))).toEqual(['a']);
});
