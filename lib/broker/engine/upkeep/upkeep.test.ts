import { beforeEach, describe, expect, it } from 'vitest';
import { BatchBuilder } from '@/lib/wire/records/batch-builder';
import { requeueHeld } from '../channels/held-messages';
import { MEMORY_BUDGET_BYTES } from '../topics/memory-storage';
import { readAll, TestBroker, TestConsumer } from '../testing/test-broker';

let test;
let openedAtMs;
beforeEach(async () => {
  test = new TestBroker();
  openedAtMs = test.clock.now();
  await test.start();
});

const create = (config, origin = 'kafka') =>
  test.until(
    test.broker.topics.create({ name: 't', config: { 'segment.bytes': '1024', ...config } }, origin),
  );
const storedBytes = () => test.partition('t').replicas.map(({ log }) => log.sizeBytes);
const keyed = (key, value) => ({ key: Buffer.from(key), value: value === null ? null : Buffer.from(value) });
async function fill(count) {
  for (let index = 0; index < count; index++) await test.publish('t', String(index).padEnd(200));
}

describe('retention', () => {
  it('removes old messages and their files, for good', async () => {
    await create({ 'retention.ms': '10000' });
    await fill(10);
    await test.clock.advance(9000);
    await test.publish('t', 'young');
    await test.clock.advance(7000);
    expect(test.values('t')).toEqual(['young']);
    await test.clock.advance(10_000);
    test.cutPower();
    await test.start();
    expect(storedBytes()).toEqual([0, 0, 0]);
    expect(await test.publish('t', 'next')).toEqual([{ partition: 0, offset: 11 }]);
  });

  it('keeps at least retention.bytes', async () => {
    await create({ 'retention.bytes': '2000' });
    await fill(40);
    await test.clock.advance(5000);
    expect(storedBytes()[0]).toBeGreaterThanOrEqual(2000);
    expect(storedBytes()[0]).toBeLessThan(3100);
  });

  it('holds everything for a first consumer, and then for a channel that has not read it', async () => {
    const topic = await create({ 'retention.ms': '1' }, 'nsq');
    await fill(3);
    await test.clock.advance(10_000);
    const channel = await test.until(topic.channels.ensure('c'));
    await test.clock.advance(10_000);
    expect(channel.depth).toBe(3);
  });

  it('caps what is finished, but not what a group has yet to read', async () => {
    const topic = await create({ 'retention.finished.bytes': '0' }, 'nsq');
    await fill(12);
    const commit = { offset: 6, leaderEpoch: -1, metadata: '' };
    await test.until(
      test.broker.groups.commit('g', { generation: -1, memberId: '' }, [{ topic, partition: 0, commit }]),
    );
    await test.clock.advance(5000);
    expect(test.partition('t').startOffset).toBe(6);
  });

  it('keeps finished messages for a group that has yet to commit on their partition', async () => {
    const topic = await create({ 'retention.finished.bytes': '0' }, 'nsq');
    const consumer = new TestConsumer(await test.until(topic.channels.create('c', {})));
    await fill(12);
    await test.until(topic.grow(2));
    await test.until(test.broker.groups.setOffsets('g', [{ topic: 't', partition: 1, offset: 0 }]));
    for (const delivery of consumer.take()) delivery.finish();
    await test.clock.advance(5000);
    expect(test.partition('t').startOffset).toBe(0);
    await test.until(test.broker.groups.delete('g'));
    await test.clock.advance(5000);
    expect(test.partition('t').startOffset).toBe(12);
  });

  it('keeps a dead letter without the log behind it, on a node that was away too', async () => {
    const topic = await create({ 'retention.ms': '1' });
    const consumer = new TestConsumer(await test.until(topic.channels.create('c', { maxAttempts: 1 })));
    await test.until(test.broker.controller.stop(1));
    await fill(60);
    await test.clock.advance(10);
    for (const delivery of consumer.take()) delivery[delivery.offset === 1 ? 'requeue' : 'finish']();
    await test.clock.advance(16_000);
    await test.until(test.broker.controller.start(1));
    await test.clock.advance(3000);
    await test.shutDown();
    await test.start();
    expect(test.values('t')).toEqual([]);
    expect(Math.max(...storedBytes())).toBeLessThan(2000);

    await test.until(requeueHeld(test.channel('t', 'c'), { which: 'dead' }, 0));
    const again = new TestConsumer(test.channel('t', 'c'));
    await test.clock.advance(10);
    const [delivery] = again.take();
    expect(delivery.value.trim()).toBe('1');
    delivery.finish();
    await test.clock.advance(6000);
    expect(storedBytes()).toEqual([0, 0, 0]);
  });
});

describe('compaction', () => {
  const compacted = {
    'cleanup.policy': 'compact',
    'segment.ms': '1',
    'min.cleanable.dirty.ratio': '0',
    'delete.retention.ms': '20000',
  };
  const pairs = () => readAll(test.partition('t')).map(({ key, value }) => `${key}=${value}`);

  it('does not take the newest segment, which a pass leaves alone, for clean', async () => {
    await create({ 'cleanup.policy': 'compact', 'segment.ms': '8000' });
    for (let round = 0; round < 7; round++) await test.publish('t', keyed('a', `${round}`.padEnd(150)));
    await test.clock.advance(20_000);
    expect(pairs().map((pair) => pair.trim())).toEqual(['a=6']);
  });

  it('keeps the latest of each key at its offset, and a tombstone for its time', async () => {
    await create(compacted);
    await expect(test.publish('t', 'keyless')).rejects.toThrow(/needs a key/);
    for (let round = 0; round < 20; round++)
      await test.publish('t', keyed('a', `${round}`), keyed('b', `${round}`));
    await test.publish('t', keyed('b', null));
    await test.clock.advance(6000);
    expect(pairs()).toEqual(['a=19', 'b=null']);
    await test.clock.advance(25_000);
    test.cutPower();
    await test.start();
    expect(readAll(test.partition('t'))).toMatchObject([{ offset: 38 }]);
    expect(Math.max(...storedBytes())).toBeLessThan(400);
  });

  it('spares what a channel has not finished', async () => {
    const channel = await test.until((await create(compacted)).channels.ensure('c'));
    await test.publish('t', keyed('a', 'held'), keyed('a', 'finished'), keyed('a', 'latest'));
    await test.clock.advance(6000);
    expect(pairs()).toHaveLength(3);
    const consumer = new TestConsumer(channel);
    await test.clock.advance(10);
    for (const delivery of consumer.take().slice(1)) delivery.finish();
    await test.clock.advance(6000);
    expect(pairs()).toEqual(['a=held', 'a=latest']);
  });

  it('does not bring a deleted key back from a node that was away', async () => {
    await create(compacted);
    await test.publish('t', keyed('a', 'deleted'));
    await test.until(test.broker.controller.stop(1));
    await test.publish('t', keyed('a', null), keyed('b', '1'));
    await test.clock.advance(60_000);
    await test.until(test.broker.controller.start(1));
    await test.clock.advance(60_000);
    expect([test.broker.placement(test.partition('t')).leader, pairs()]).toEqual([1, ['b=1']]);
  });
});

it('keeps memory topics within their budget, counts what went unread, and starts them empty', async () => {
  const topic = await create({ durability: 'memory', 'segment.bytes': null });
  const channel = await test.until(topic.channels.ensure('c'));
  const value = Buffer.alloc(1024 * 1024);
  for (let index = 0; index < 140; index++) await test.publish('t', { value });
  await test.clock.advance(10);
  expect(storedBytes()[0]).toBeLessThanOrEqual(MEMORY_BUDGET_BYTES * 1.04);
  expect([topic.dropped > 0, topic.dropped + channel.depth]).toEqual([true, 140]);
  expect(test.disk.list('/data/node-1/logs')).toEqual([]);
  await test.shutDown();
  await test.start();
  expect([test.channel('t', 'c').depth, test.broker.topics.require('t').id === topic.id]).toEqual([0, false]);
});

it('backs up one moment of a busy broker, as a directory that starts', async () => {
  const topic = await create({});
  const consumer = new TestConsumer(await test.until(topic.channels.ensure('c')));
  await fill(20);
  await test.clock.advance(10);
  for (const delivery of consumer.take().slice(0, 15)) delivery.finish();
  const backup = test.broker.backUp('/backup');
  await test.publish('t', 'too late');
  expect(await test.until(backup)).toBeGreaterThan(4000);
  await expect(test.broker.backUp('/backup')).rejects.toThrow(/not empty/);
  test.cutPower();

  await test.start({ dataDirectory: '/backup' });
  expect([test.values('t').length, test.channel('t', 'c').depth]).toEqual([20, 5]);
  await test.publish('t', 'restored');
  expect(test.broker.placement(test.partition('t')).isr).toEqual([1, 2, 3]);
});

describe('what a channel has read but not finished', () => {
  it('survives a crash just after retention has passed it', async () => {
    const topic = await create({ 'retention.ms': '1' });
    const channel = await test.until(topic.channels.create('c', {}));
    await test.publish('t', 'precious');
    await test.clock.advance(4990 - (test.clock.now() - openedAtMs));
    new TestConsumer(channel);
    while (test.partition('t').startOffset === 0) await test.clock.advance(1);
    await test.until(test.broker.store.commit());
    test.kill();
    await test.start();
    expect(test.channel('t', 'c').depth).toBe(1);
  });

  it('is not compacted away after a rewind', async () => {
    const topic = await create({
      'cleanup.policy': 'compact',
      'segment.ms': '1',
      'delete.retention.ms': '1',
    });
    const channel = await test.until(topic.channels.create('c', { maxAttempts: 1 }));
    const consumer = new TestConsumer(channel);
    await test.publish('t', keyed('k', 'dead'), keyed('k', 'new'));
    await test.clock.advance(10);
    for (const delivery of consumer.take()) delivery[delivery.value === 'dead' ? 'requeue' : 'finish']();
    await test.clock.advance(6000);
    consumer.subscription.close();
    await test.until(channel.rewind('earliest', false));
    await test.clock.advance(20_000);
    expect(test.values('t')).toEqual(['dead', 'new']);
  });
});

describe('a log cannot grow for ever', () => {
  it('when only ephemeral channels read it', async () => {
    const topic = await create({ 'retention.finished.bytes': '0' }, 'nsq');
    const consumer = new TestConsumer(await test.until(topic.channels.ensure('c#ephemeral')));
    await fill(12);
    await test.clock.advance(10);
    for (const delivery of consumer.take().slice(0, 6)) delivery.finish();
    await test.clock.advance(5000);
    expect(test.partition('t').startOffset).toBe(6);
  });

  it('behind a message from the far future', async () => {
    const topic = await create({});
    const timestampMs = test.clock.now() * 1000;
    const refusal = { code: 'invalid_timestamp', message: expect.stringMatching(/in the future/) };
    await expect(test.publish('t', { value: null, timestampMs })).rejects.toMatchObject(refusal);
    const builder = new BatchBuilder();
    builder.add({ timestampMs, key: null, value: null, headers: [] });
    await expect(topic.publisher.produce(topic.partition(0), builder.finish(), 'all')).rejects.toMatchObject(
      refusal,
    );
  });
});

describe('a backup', () => {
  it('holds what was acknowledged just before a crash, even with too few replicas since', async () => {
    await create({});
    await test.publish('t', 'acknowledged');
    test.kill();
    for (const id of [2, 3]) test.disk.faults.set(`/data/node-${id}`, 'writeError');
    await test.start();
    await test.until(test.broker.backUp('/backup'));
    test.kill();
    await test.start({ dataDirectory: '/backup' });
    expect(test.values('t')).toEqual(['acknowledged']);
  });

  it('is refused while a partition is offline', async () => {
    await test.until(test.broker.topics.create({ name: 't', replicas: 1 }, 'console'));
    await test.until(test.broker.controller.stop(1));
    await expect(test.until(test.broker.backUp('/backup'))).rejects.toThrow(/offline/);
  });

  it('is refused, and writes nothing, where it would fill the disk', async () => {
    await create({});
    await fill(40);
    test.disk.capacityBytes = 1e9;
    test.disk.capacityBytes -= test.disk.space().freeBytes - 8000;
    await expect(test.until(test.broker.backUp('/backup'))).rejects.toMatchObject({ code: 'disk_full' });
    expect(test.disk.list('/backup')).toEqual([]);
  });
});
