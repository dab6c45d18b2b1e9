import { expect, it } from 'vitest';
import { nextTurn } from '../clock';
import { TestBroker, TestConsumer } from '../testing/test-broker';

it('lets other work in after a few deliveries, and serves every channel before any again', async () => {
  const test = await new TestBroker().start();
  const topic = await test.topic('t');
  const channels = await test.until(Promise.all(['a', 'b', 'c'].map((name) => topic.channels.ensure(name))));
  await test.publish('t', ...Array(2000).fill('x'));
  for (const channel of channels) new TestConsumer(channel, 2000);

  const inFlightAfterTurn = async () => {
    await test.until(nextTurn(test.clock));
    return channels.map(({ counts }) => counts.inFlight);
  };
  expect(await inFlightAfterTurn()).toEqual([1024, 0, 0]);
  expect(await inFlightAfterTurn()).toEqual([1024, 1024, 0]);
  await test.clock.advance(1);
  expect(await inFlightAfterTurn()).toEqual([2000, 2000, 2000]);
});
