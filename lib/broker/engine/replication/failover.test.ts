import { beforeEach, describe, expect, it } from 'vitest';
import { producerBatch } from '../simulation/clients';
import { TestBroker, TestConsumer } from '../testing/test-broker';

let test;
beforeEach(async () => {
  test = await new TestBroker().start();
  await test.until(test.broker.topics.create({ name: 't' }, 'console'));
});

const placement = () => test.broker.placement(test.partition('t'));
const stop = (node) => test.until(test.broker.controller.stop(node));
const start = (node) => test.until(test.broker.controller.start(node));
const produce = (values, producer, acks = 'all') =>
  test.broker.topics
    .require('t')
    .publisher.produce(test.partition('t'), producerBatch(values, { id: 1, ...producer }), acks);

it('hands over on a stop, and takes the preferred leader back once it has caught up', async () => {
  await test.publish('t', 'a');
  await stop(1);
  expect(placement()).toEqual({ leader: 2, replicas: [1, 2, 3], isr: [2, 3] });
  await test.publish('t', 'b');
  await start(1);
  await test.clock.advance(2500);
  expect(placement()).toEqual({ leader: 1, replicas: [1, 2, 3], isr: [1, 2, 3] });
  expect(test.partition('t').replicas.map(({ flushedEnd }) => flushedEnd)).toEqual([2, 2, 2]);
});

it('keeps a stopped node stopped through a restart, and will not stop the last', async () => {
  await stop(1);
  await stop(2);
  await expect(stop(3)).rejects.toThrow(/No other node/);
  test.cutPower();
  await test.start();
  expect(test.broker.controller.running.map(({ id }) => id)).toEqual([3]);
});

it('acknowledges a write whose leader fails under it, within a second', async () => {
  test.disk.faults.set('/data/node-1', 'flushError');
  const startMs = test.clock.now();
  await test.publish('t', 'a');
  expect(test.clock.now() - startMs).toBeLessThan(1000);
  expect([placement().leader, test.broker.controller.node(1).problem]).toEqual([
    2,
    expect.stringContaining('EIO'),
  ]);
});

it('drops a slow node from the ISR, and takes it back when it recovers', async () => {
  test.broker.controller.slowDown(1, 10_000);
  await test.publish('t', 'a');
  expect(placement()).toMatchObject({ leader: 2, isr: [2, 3] });
  test.broker.controller.slowDown(1, 0);
  await test.clock.advance(100);
  expect(placement().isr).toEqual([1, 2, 3]);
});

it('refuses acks=all below the minimum, and hides acks=1 until the ISR returns', async () => {
  await stop(2);
  await stop(3);
  await expect(test.publish('t', 'refused')).rejects.toThrow(
    /1 in-sync replicas, and min.insync.replicas is 2/,
  );
  await test.until(produce(['hidden'], { sequence: 0 }, 'leader'));
  expect(test.values('t')).toEqual([]);
  await start(2);
  await test.clock.advance(100);
  expect(test.values('t')).toEqual(['hidden']);
});

describe('with only a stale replica running', () => {
  let consumer;
  async function strand(config = {}) {
    await test.until(test.broker.topics.require('t').alterConfig({ 'min.insync.replicas': '1', ...config }));
    consumer = new TestConsumer(await test.until(test.broker.topics.require('t').channels.ensure('c')));
    await test.publish('t', 'kept');
    await stop(2);
    await stop(3);
    await test.publish('t', 'lost', 'lost');
    await test.until(
      test.broker.groups.commit('g', { generation: -1, memberId: '' }, [
        {
          topic: test.broker.topics.require('t'),
          partition: 0,
          commit: { offset: 3, leaderEpoch: -1, metadata: '' },
        },
      ]),
    );
    await test.clock.advance(10);
    for (const delivery of consumer.take()) delivery.finish();
    test.disk.faults.set('/data/node-1', 'flushError');
    await expect(test.publish('t', 'unknown')).rejects.toMatchObject({ code: 'leader_changed' });
    await start(2);
  }

  it('stays offline until the in-sync one returns', async () => {
    await strand();
    expect(placement()).toMatchObject({ leader: null, isr: [1] });
    await expect(test.publish('t', 'x')).rejects.toMatchObject({ code: 'partition_offline' });
    test.disk.faults.clear();
    await test.clock.advance(3000);
    expect(test.values('t')).toEqual(['kept', 'lost', 'lost']);
  });

  it('elects it by force after showing the loss, pulls consumers back, and cuts the old leader', async () => {
    await strand();
    const force = (dryRun) => test.until(test.broker.controller.forceElection(test.partition('t'), dryRun));
    expect(await force(true)).toEqual({ node: 2, lost: 3 });
    expect(placement().leader).toBe(null);
    await force(false);
    await test.publish('t', 'new');
    await test.clock.advance(10);
    expect(consumer.take()).toMatchObject([{ value: 'new', offset: 1 }]);
    expect(test.broker.groups.lowestCommit(test.partition('t').topic.id, 0)).toBe(1);

    test.disk.faults.clear();
    await test.clock.advance(5000);
    await test.shutDown();
    await test.start();
    expect([placement().leader, test.values('t')]).toEqual([1, ['kept', 'new']]);
  });

  it('elects it unasked when the topic allows that', async () => {
    await strand({ 'unclean.leader.election.enable': 'true' });
    expect([placement().leader, test.values('t')]).toEqual([2, ['kept']]);
  });
});

describe('an idempotent producer', () => {
  it('gets its first offset back for a retry, after a change of leader and after a power cut', async () => {
    await test.until(produce(['a', 'b'], { sequence: 0 }));
    await test.clock.advance(3000);
    expect(await test.until(produce(['c'], { sequence: 2 }))).toBe(2);
    await stop(1);
    expect(await test.until(produce(['c'], { sequence: 2 }))).toBe(2);
    await test.until(produce(['d'], { sequence: 3 }));
    test.cutPower();
    await test.start();
    expect(await test.until(produce(['a', 'b'], { sequence: 0 }))).toBe(0);
    expect(await test.until(produce(['d'], { sequence: 3 }))).toBe(3);
    expect(test.values('t')).toEqual(['a', 'b', 'c', 'd']);
  });

  it('is refused after a gap, or once a newer epoch has written', async () => {
    await test.until(produce(['a'], { sequence: 0 }));
    await expect(produce(['c'], { sequence: 2 })).rejects.toMatchObject({ code: 'out_of_order_sequence' });
    await test.until(produce(['b'], { epoch: 1, sequence: 0 }));
    await expect(produce(['c'], { sequence: 1 })).rejects.toMatchObject({ code: 'stale_producer_epoch' });
  });
});

it('serves every acknowledged message after healing, with no new write and the smallest reads', async () => {
  await test.publish('t', 'a');
  await test.publish('t', 'b');
  test.cutPower();
  await test.start();
  expect([0, 1].map((offset) => test.partition('t').read(offset, 1).length)).toEqual([1, 1]);
});

it('recovers unaided from a disk that hangs for longer than every timeout', async () => {
  test.disk.faults.set('/data/node-2', 'hang');
  const startMs = test.clock.now();
  await test.publish('t', 'a');
  expect(test.clock.now() - startMs).toBeLessThan(9000);
  await test.clock.advance(120_000);
  test.disk.faults.clear();
  await test.clock.advance(4000);
  expect(placement().isr).toEqual([1, 2, 3]);
});

it('deletes a topic under load while a node is down, and purges that node when it returns', async () => {
  await test.publish('t', 'a');
  await stop(3);
  const pending = produce(['b'], { sequence: 0 }).catch(({ code }) => code);
  await test.until(test.broker.topics.delete('t'));
  expect(await pending).toBe('leader_changed');
  await test.publish('t', 'reborn');
  test.cutPower();
  await test.start();
  await start(3);
  await test.clock.advance(100);
  expect(test.values('t')).toEqual(['reborn']);
  await test.shutDown();
  expect([1, 2, 3].map((node) => test.disk.list(`/data/node-${node}/logs`).length)).toEqual([1, 1, 1]);
});

it('flushes a few files a node when hundreds of partitions are written at once', async () => {
  await test.until(test.broker.topics.create({ name: 'wide', partitions: 300 }, 'console'));
  const { flush } = test.disk;
  let flushes = 0;
  test.disk.flush = (path) => (flushes++, flush.call(test.disk, path));
  await test.publish('wide', ...Array.from({ length: 300 }, (_, index) => `m${index}`));
  expect(flushes).toBeLessThanOrEqual(6);
  test.cutPower();
  await test.start();
  expect(
    test.broker.topics.require('wide').partitions.every(({ highWatermark }) => highWatermark === 1),
  ).toBe(true);
});
