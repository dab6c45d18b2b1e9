import { beforeEach, expect, it } from 'vitest';
import { TestBroker, TestConsumer } from './testing/test-broker';

const HOUR_MS = 3_600_000;
let test;
beforeEach(async () => {
  test = await new TestBroker().start();
});

it.each([
  ['back', -HOUR_MS, 'none'],
  ['back', -HOUR_MS, 'key'],
  ['ahead', HOUR_MS, 'none'],
])('setting the clock %s changes no timeout or delay (%d ms, order %s)', async (_, stepMs, order) => {
  const channel = await test.until((await test.topic('t')).channels.create('c', { order }));
  const consumer = new TestConsumer(channel, 2, 2000);
  await test.publish('t', 'times out', 'requeued', { value: Buffer.from('deferred'), delayMs: 2000 });
  await test.clock.advance(10);
  test.clock.wallStepMs = stepMs;
  consumer.take()[1].requeue(2000);
  consumer.subscription.setReady(10);
  await test.clock.advance(1500);
  expect(consumer.take()).toEqual([]);
  await test.clock.advance(1000);
  expect(
    consumer
      .take()
      .map(({ value }) => value)
      .sort(),
  ).toEqual(['deferred', 'requeued', 'times out']);
});

it('does not blame the disks for the time that the process was suspended', async () => {
  const topic = await test.topic('t');
  // The flush ends a little after the process goes on, and so after every timer that was overdue.
  const { flush } = test.disk;
  const held = [];
  test.disk.flush = (path) => new Promise((resolve) => held.push(() => resolve(flush.call(test.disk, path))));
  const published = topic.publisher.publish([{ value: Buffer.from('a') }]);
  await test.clock.advance(1);
  expect(held.length).toBeGreaterThan(0);
  test.clock.suspend(HOUR_MS);
  await test.clock.advance(1);
  test.disk.flush = flush;
  for (const go of held) go();
  await test.until(published);
  expect(test.broker.events.latest).toEqual([]);
});
