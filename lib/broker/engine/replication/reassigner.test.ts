import { beforeEach, expect, it, vi } from 'vitest';
import { TestBroker } from '../testing/test-broker';

let test;
beforeEach(async () => {
  test = await new TestBroker().start();
  await test.until(test.broker.topics.create({ name: 't', placements: [[2]] }, 'kafka'));
  await test.publish('t', 'a');
});

const move = (replicas) => test.until(test.broker.topics.get('t').reassign([{ partition: 0, replicas }]));
const placement = () => test.broker.placement(test.partition('t'));

it('moves a partition with its messages, and removes the old copy for good', async () => {
  await move([3, 1]);
  await test.clock.advance(100);
  test.cutPower();
  await test.start();
  expect([placement(), test.values('t')]).toEqual([{ leader: 3, replicas: [3, 1], isr: [3, 1] }, ['a']]);
  expect(test.disk.list('/data/node-2/logs')).toEqual([]);
});

it('removes the old copies of many partitions in a few sweeps', async () => {
  const placements = Array.from({ length: 50 }, () => [2]);
  const topic = await test.until(test.broker.topics.create({ name: 'wide', placements }, 'kafka'));
  const messages = placements.map((_, partition) => ({ partition, value: Buffer.from('a') }));
  await test.until(topic.publisher.publish(messages));
  const sweep = vi.spyOn(test.broker.controller.node(2).volume, 'removeDirectories');
  await test.until(topic.reassign(messages.map(({ partition }) => ({ partition, replicas: [1] }))));
  await test.clock.advance(500);
  expect(test.disk.list('/data/node-2/logs').filter((key) => key.startsWith(topic.id))).toEqual([]);
  expect(sweep.mock.calls.length).toBeLessThan(10);
});

it('takes writes while a move waits for a node, through a restart, and can call it off', async () => {
  await test.until(test.broker.controller.stop(3));
  await move([3, 1]);
  await test.shutDown();
  await test.start();
  await test.publish('t', 'b');
  expect(test.partition('t').reassigner).toMatchObject({ adding: [3, 1], removing: [2] });
  await move(null);
  expect([placement(), test.values('t')]).toEqual([{ leader: 2, replicas: [2], isr: [2] }, ['a', 'b']]);
  await expect(move(null)).rejects.toThrow('is not being moved');
});

it.each([[[]], [[1, 1]], [[4]]])('refuses the replicas %j', async (replicas) => {
  await expect(move(replicas)).rejects.toMatchObject({ code: 'invalid_replicas' });
});
