import { beforeEach, expect, it } from 'vitest';
import { Snapshots } from '../snapshot';
import { committedValues, readAll, TestBroker, TestConsumer } from '../testing/test-broker';
import { writeInTransaction } from '../testing/test-producer';

const outsider = { groupId: 'g', generation: -1, memberId: '', instanceId: null };

let test;
beforeEach(async () => {
  test = await new TestBroker().start();
  await test.until(test.broker.topics.create({ name: 't', partitions: 2 }, 'kafka'));
});

/** With `renewsEpoch` it speaks the protocol of KIP-890. */
async function producer({ transactionalId = 'p', timeoutMs = 60_000, renewsEpoch = true } = {}) {
  const self = {
    transactionalId,
    ...(await test.until(test.broker.transactions.initProducer(transactionalId, timeoutMs, null))),
  };
  let sequences = [0, 0];
  return {
    self,
    async send(value, id = 0) {
      await test.until(test.broker.transactions.addPartitions(self, [test.partition('t', id)]));
      return test.until(
        writeInTransaction(test.broker, self, test.partition('t', id), sequences[id]++, value),
      );
    },
    sendOffset(offset) {
      const changes = [
        {
          topic: test.broker.topics.get('t'),
          partition: 0,
          commit: { offset, leaderEpoch: -1, metadata: '' },
        },
      ];
      return test.until(test.broker.transactions.addOffsets(self, outsider, changes, { addsGroup: true }));
    },
    async end(commits) {
      Object.assign(
        self,
        await test.until(test.broker.transactions.end({ ...self }, commits, { renewsEpoch })),
      );
      if (renewsEpoch) sequences = [0, 0];
    },
  };
}
const visible = (id = 0) => committedValues(test.partition('t', id));
const snapshot = () => test.until(new Snapshots(test.broker).take(() => ({ address: '', version: null })));
const codeOf = (promise) => promise.catch(({ code }) => code);

it('holds a channel at an open transaction, and gives it no aborted message and no marker', async () => {
  const consumer = new TestConsumer(await test.until(test.broker.topics.get('t').channels.ensure('c')));
  const [a, b] = [await producer(), await producer({ transactionalId: 'q' })];
  await a.send('aborted');
  await b.send('committed');
  await b.end(true);
  await test.publish('t', { value: Buffer.from('plain'), partition: 0 });
  await test.clock.advance(5000);
  expect(consumer.take()).toEqual([]);
  expect(await snapshot()).toMatchObject({
    topics: [{ partitions: [{ stableOffset: 0, endOffset: 4 }, {}] }],
    transactions: [{ transactionalId: 'p', partitions: [{ topic: 't', partition: 0, firstOffset: 0 }] }],
  });
  await a.end(false);
  await test.clock.advance(10);
  expect(consumer.take().map(({ value }) => value)).toEqual(['committed', 'plain']);
  expect(consumer.channel.depth).toBe(0);
});

it('shows a group no lag where only markers and aborted messages are left', async () => {
  const a = await producer();
  await a.send('read');
  await a.sendOffset(1);
  await a.end(true);
  await a.send('aborted');
  await a.end(false);
  expect((await snapshot()).groups).toMatchObject([
    { partitions: [{ committed: 1, nextTimestampMs: 'none' }] },
  ]);
});

it('fences the older of two producers, and aborts what it had open', async () => {
  const zombie = await producer();
  await zombie.send('lost');
  await zombie.sendOffset(7);
  const successor = await producer();
  expect([await codeOf(zombie.send('late')), await codeOf(zombie.end(true))]).toEqual(['fenced', 'fenced']);
  expect(await codeOf(test.until(test.broker.transactions.initProducer('p', 1000, zombie.self)))).toBe(
    'fenced',
  );
  await successor.send('kept');
  await successor.end(true);
  expect([visible(), test.broker.groups.commitsOf('g').size]).toEqual([['kept'], 0]);
});

it('aborts at the timeout, also across a restart, and lets that producer recover', async () => {
  const a = await producer({ timeoutMs: 10_000, renewsEpoch: false });
  await a.send('slow');
  test.cutPower();
  await test.start();
  await test.clock.advance(8000);
  expect(test.partition('t').stableOffset).toBe(0);
  await test.clock.advance(2100);
  expect([test.partition('t').stableOffset, visible(), await codeOf(a.end(true))]).toEqual([2, [], 'fenced']);
  expect(await test.until(test.broker.transactions.initProducer('p', 1000, a.self))).toMatchObject({
    producerEpoch: 2,
  });
});

it('lets an open transaction commit after a restart', async () => {
  const a = await producer();
  await a.send('one');
  await a.sendOffset(5);
  test.cutPower();
  await test.start();
  expect(test.broker.transactions.pendingOffsetsOf('g').size).toBe(1);
  await a.send('two', 1);
  await a.end(true);
  expect([visible(0), visible(1), test.broker.groups.highestCommit(test.partition('t').topic.id, 0)]).toEqual(
    [['one'], ['two'], 5],
  );
});

it('takes a late end or write of one transaction for no part of the next (KAFKA-17754)', async () => {
  const a = await producer();
  const earlier = { ...a.self };
  await a.send('first');
  await a.end(false);
  await a.send('second');
  const { transactions } = test.broker;
  expect(await codeOf(test.until(transactions.end(earlier, false, { renewsEpoch: true })))).toBe('fenced');
  expect(
    await codeOf(test.until(writeInTransaction(test.broker, earlier, test.partition('t'), 1, 'late'))),
  ).toBe('fenced');
  await a.end(true);
  expect(visible()).toEqual(['second']);
});

it('refuses a write that comes after its marker, where it would hang', async () => {
  const a = await producer({ renewsEpoch: false });
  await a.send('first');
  await a.end(false);
  expect(
    await codeOf(test.until(writeInTransaction(test.broker, a.self, test.partition('t'), 1, 'late'))),
  ).toBe('invalid_state');
});

it('goes on under a new producer id when the epochs run out', async () => {
  const a = await producer();
  a.self.producerEpoch = test.broker.transactions.get('p').record.producer.producerEpoch = 0x7ffe;
  for (const value of ['last', 'first']) {
    await a.send(value);
    await a.end(true);
  }
  expect([a.self, visible()]).toMatchObject([{ producerId: 1, producerEpoch: 1 }, ['last', 'first']]);
});

it('keeps an abort when a forced election loses its marker', async () => {
  await test.until(test.broker.topics.get('t').alterConfig({ 'min.insync.replicas': '1' }));
  await test.until(test.broker.topics.get('t').reassign([{ partition: 0, replicas: [1, 2] }]));
  const { controller } = test.broker;
  const a = await producer({ renewsEpoch: false });
  await a.send('aborted');
  await test.until(controller.stop(2));
  await a.end(false);
  await test.until(controller.stop(1));
  await test.until(controller.start(2));
  await test.until(controller.forceElection(test.partition('t'), false));
  await a.send('committed');
  await a.end(true);
  expect(visible()).toEqual(['committed']);
});

it('keeps an open transaction from retention', async () => {
  await test.until(test.broker.topics.get('t').alterConfig({ 'retention.ms': '1' }));
  const a = await producer();
  await a.send('open');
  await test.clock.advance(20_000);
  expect(test.partition('t').startOffset).toBe(0);
  await a.end(false);
  await test.clock.advance(20_000);
  expect([
    test.partition('t').startOffset,
    [...test.broker.store.table('abortedTransactions').keys()],
  ]).toEqual([2, []]);
});

it('compacts aborted messages away, and never lets one supersede a committed one', async () => {
  const config = { 'cleanup.policy': 'compact', 'segment.ms': '1', 'min.cleanable.dirty.ratio': '0' };
  await test.until(test.broker.topics.get('t').alterConfig(config));
  const a = await producer();
  for (const [value, commits] of [
    ['k', true],
    ['k', false],
    ['other', true],
    ['other', true],
  ]) {
    await a.send(value);
    await a.end(commits);
    await test.clock.advance(11_000);
  }
  expect(readAll(test.partition('t')).map(({ offset }) => offset)).toEqual([0, 6]);
  expect(test.partition('t').transactions.abortedBetween(0, 100)).toEqual([]);
});

it('backs up what was aborted and what is open', async () => {
  const a = await producer();
  for (const commits of [false, true]) {
    await a.send(`${commits}`);
    await a.end(commits);
  }
  await a.send('open');
  await test.until(test.broker.backUp('/backup'));
  await test.shutDown();
  await test.start({ dataDirectory: '/backup' });
  expect(visible()).toEqual(['true']);
  await a.end(true);
  expect(visible()).toEqual(['true', 'open']);
});
