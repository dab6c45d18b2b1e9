import { beforeEach, expect, it } from 'vitest';
import { usableBytes } from '@/lib/support/disk-space';
import { TestBroker, TestConsumer } from '../testing/test-broker';

const MIB = 1024 ** 2;
let test;
beforeEach(async () => {
  test = new TestBroker();
  test.disk.capacityBytes = 40 * MIB;
  await test.start();
  await test.clock.advance(1000);
});

const running = () => test.broker.controller.running.length;
async function fill(topic, mib) {
  for (let count = 0; count < mib * 4; count++) await test.publish(topic, 'x'.repeat(MIB / 4));
}

it('stops a catch-up at the reserve, and goes on with it once there is room', async () => {
  await test.until(test.broker.controller.stop(3));
  await fill('first', 6);
  await fill('second', 6);
  await test.until(test.broker.controller.start(3));
  await test.clock.advance(5000);
  expect(usableBytes(test.disk.space())).toBeGreaterThanOrEqual(0);
  expect([running(), test.values('second').length]).toEqual([3, 24]);
  expect(test.broker.controller.node(3).isWaitingForRoom).toBe(true);

  await test.until(test.broker.topics.delete('first'));
  await test.clock.advance(5000);
  expect(test.partition('second').leadership.isr).toHaveLength(3);
});

it('reads, empties, deletes and restarts while another program keeps the disk full', async () => {
  for (const name of ['read', 'emptied', 'deleted']) {
    await test.until((await test.topic(name)).channels.create('c', {}));
    await test.publish(name, 'a', 'b');
  }
  const onFullDisk = async (action) => {
    test.disk.fillUp();
    await test.until(action());
    test.disk.fillUp();
    await test.clock.advance(35_000);
    expect(running()).toBe(3);
  };
  const consumer = new TestConsumer(test.channel('read', 'c'));
  await onFullDisk(async () => {});
  await expect(test.publish('read', 'c')).rejects.toMatchObject({ code: 'disk_full' });
  await onFullDisk(async () => consumer.take()[0].finish());
  await onFullDisk(() => test.broker.topics.require('emptied').empty());
  await onFullDisk(() => test.broker.topics.require('deleted').channels.delete('c'));
  test.kill();
  await test.start();
  await onFullDisk(() => test.broker.topics.delete('deleted'));
  expect([test.values('read'), test.channel('read', 'c').depth, test.values('emptied')]).toEqual([
    ['a', 'b'],
    1,
    [],
  ]);
});

it('puts off a compaction or a repair that would reach into the reserve', async () => {
  const config = { 'cleanup.policy': 'compact', 'segment.ms': '1000' };
  await test.until(test.broker.topics.create({ name: 't', config }, 'kafka'));
  for (const key of 'aabc')
    await test.publish('t', { key: Buffer.from(key), value: Buffer.alloc(MIB / 2, key) });
  const { capacityBytes } = test.disk;
  test.disk.fillUp();
  test.disk.capacityBytes += 2 * MIB;
  test.disk.flipBit(
    test.disk.paths('/data/node-1/logs').find((path) => path.endsWith('.log')),
    1000,
  );
  await test.clock.advance(70_000);
  expect([running(), test.values('t').length, test.broker.events.latest]).toEqual([3, 4, []]);

  test.disk.capacityBytes = capacityBytes;
  await test.clock.advance(70_000);
  expect([test.values('t').length, test.broker.events.latest.map(({ kind }) => kind)]).toEqual([
    3,
    ['repair'],
  ]);
});
