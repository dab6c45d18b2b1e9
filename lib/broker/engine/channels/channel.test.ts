import { beforeEach, describe, expect, it } from 'vitest';
import { TestBroker, TestConsumer } from '../testing/test-broker';
import { discardHeld, listHeld, requeueHeld } from './held-messages';

let test;
beforeEach(async () => {
  test = await new TestBroker().start();
  await test.topic('t');
});

const values = (deliveries) => deliveries.map(({ value }) => value);
const keyed = (key, value) => ({ key: Buffer.from(key), value: Buffer.from(value) });
const topic = () => test.broker.topics.require('t');
const create = (options = {}, name = 'c') => test.until(topic().channels.create(name, options));
async function next(consumer, waitMs = 100) {
  await test.clock.advance(waitMs);
  return consumer.take();
}
async function drain(consumer) {
  const seen = [];
  for (let got; (got = await next(consumer)).length > 0;) {
    for (const delivery of got) delivery.finish();
    seen.push(...values(got));
  }
  return seen;
}

describe('delivery', () => {
  it('gives the first channel the backlog, and later ones what comes after them', async () => {
    await test.publish('t', 'old');
    expect(topic().holdback.held).toBe(1);
    const first = new TestConsumer(await create({}, 'first'));
    const second = new TestConsumer(await create({}, 'second'));
    await test.publish('t', 'new');
    expect(await drain(first)).toEqual(['old', 'new']);
    expect(await drain(second)).toEqual(['new']);
  });

  it('keeps each client within its ready count and shares messages among them', async () => {
    const channel = await create();
    const [a, b] = [new TestConsumer(channel, 2), new TestConsumer(channel, 1)];
    await test.publish('t', '1', '2', '3', '4');
    expect([values(await next(a)), values(b.take())]).toEqual([['1', '3'], ['2']]);
    expect(channel.depth).toBe(1);
    expect(b.subscription.finish(0, 0)).toBe(false);
  });

  it('delivers again after a timeout, which touching puts off', async () => {
    const consumer = new TestConsumer(await create(), 10, 1000);
    await test.publish('t', 'a', 'b');
    await next(consumer, 600);
    consumer.subscription.touch(0, 0);
    expect(await next(consumer, 600)).toMatchObject([{ value: 'b', attempts: 2 }]);
    expect(await next(consumer, 500)).toMatchObject([{ value: 'a', attempts: 2 }]);
  });

  it('does not let a message that always fails starve the rest', async () => {
    const consumer = new TestConsumer(await create(), 1);
    await test.publish('t', 'poison', 'a', 'b');
    const seen = [];
    for (let round = 0; round < 6; round++) {
      const [delivery] = await next(consumer);
      seen.push(delivery.value);
      if (delivery.value === 'poison') delivery.requeue();
      else delivery.finish();
    }
    expect(seen).toEqual(expect.arrayContaining(['a', 'b']));
  });

  it('counts a deferred publish as deferred before any client asks', async () => {
    const channel = await create();
    await test.publish('t', 'now', { value: Buffer.from('later'), delayMs: 5000 });
    expect([channel.depth, channel.counts.deferred]).toEqual([1, 1]);
    const consumer = new TestConsumer(channel);
    expect(await drain(consumer)).toEqual(['now']);
    expect(values(await next(consumer, 5000))).toEqual(['later']);
  });

  it('skips and counts null and empty values', async () => {
    const channel = await create();
    await test.publish('t', { value: null }, '', 'a');
    expect(await drain(new TestConsumer(channel))).toEqual(['a']);
    expect(channel.counters.skipped).toBe(2);
  });

  it('keeps delays, attempts and what was finished through a power cut', async () => {
    const consumer = new TestConsumer(await create());
    await test.publish('t', 'finished', 'deferred', 'in flight');
    const [finished, deferred] = await next(consumer);
    finished.finish();
    deferred.requeue(10_000);
    await test.clock.advance(200);
    test.cutPower();
    await test.start();
    const after = new TestConsumer(test.channel('t', 'c'));
    expect(await next(after)).toMatchObject([{ value: 'in flight', attempts: 2 }]);
    expect(await next(after, 10_000)).toMatchObject([{ value: 'deferred', attempts: 2 }]);
  });

  it('charges no attempt for a clean shutdown', async () => {
    const consumer = new TestConsumer(await create({ maxAttempts: 1 }));
    await test.publish('t', 'a');
    await next(consumer);
    test.broker.stopDelivering();
    consumer.subscription.close();
    await test.shutDown();
    await test.start();
    expect(await next(new TestConsumer(test.channel('t', 'c')))).toMatchObject([{ attempts: 1 }]);
  });
});

describe('pausing and emptying', () => {
  it('holds back only what is published during a pause', async () => {
    const channel = await create();
    await test.publish('t', 'before');
    await test.until(topic().setPaused(true));
    await test.publish('t', 'during');
    const late = new TestConsumer(await create({}, 'late'));
    const consumer = new TestConsumer(channel);
    expect([await drain(consumer), await drain(late)]).toEqual([['before'], []]);
    await test.until(topic().setPaused(false));
    expect([await drain(consumer), await drain(late)]).toEqual([['during'], ['during']]);
  });

  it('discards only what is held back on an NSQ empty, and everything on the console’s', async () => {
    const channel = await create();
    await test.publish('t', 'released');
    await test.until(topic().setPaused(true));
    await test.publish('t', 'held');
    await test.until(topic().discardHeld());
    await test.until(topic().setPaused(false));
    await test.publish('t', 'after');
    expect(channel.depth).toBe(2);
    expect(values(await next(new TestConsumer(channel)))).toEqual(['released', 'after']);

    await test.until(topic().empty());
    expect([channel.depth, channel.counts.inFlight, test.values('t')]).toEqual([0, 0, []]);
  });

  it('lets an ephemeral channel take only what it finished from the backlog', async () => {
    await test.publish('t', 'a', 'b', 'c');
    const tail = new TestConsumer(await create({}, 'tail#ephemeral'), 2);
    (await next(tail))[0].finish();
    tail.subscription.close();
    expect(topic().channels.size).toBe(0);
    expect(await drain(new TestConsumer(await create()))).toEqual(['b', 'c']);
  });

  it('deletes an ephemeral topic with its last channel', async () => {
    const consumer = new TestConsumer(await (await test.topic('t#ephemeral')).channels.ensure('c#ephemeral'));
    await test.publish('t#ephemeral', 'a');
    expect(await drain(consumer)).toEqual(['a']);
    consumer.subscription.close();
    await test.clock.advance(0);
    expect(test.broker.topics.get('t#ephemeral')).toBeUndefined();
  });
});

describe('dead letters', () => {
  it('backs off after timeouts, dies at the limit, and comes back to that channel alone', async () => {
    const channel = await create({ maxAttempts: 2, backoffMs: 5000 });
    const other = new TestConsumer(await create({}, 'other'));
    const consumer = new TestConsumer(channel, 10, 1000);
    await test.publish('t', 'a', 'b');
    await drain(other);
    expect(await next(consumer, 3000)).toHaveLength(2);
    expect(await next(consumer, 5000)).toHaveLength(2);
    await test.shutDown();
    await test.start();

    const restored = test.channel('t', 'c');
    const page = await listHeld(restored, { which: 'dead', limit: 1 });
    expect(page).toMatchObject({
      total: 2,
      messages: [{ attempts: 2, lastCause: 'timedOut', valueBytes: 1 }],
    });
    expect(await listHeld(restored, { which: 'dead', limit: 1, after: page.next })).toMatchObject({
      messages: [{ offset: 1 }],
      next: null,
    });
    expect(await test.until(discardHeld(restored, { which: 'dead', ids: [page.next] }))).toBe(1);
    expect(await test.until(requeueHeld(restored, { which: 'dead' }, 0))).toBe(1);
    expect(await next(new TestConsumer(restored))).toMatchObject([{ value: 'b', attempts: 1 }]);
    expect(test.channel('t', 'other').depth).toBe(0);
  });
});

describe('order, routing and replay', () => {
  it('holds a key through a delay and a restart while other keys flow', async () => {
    const consumer = new TestConsumer(await create({ order: 'key' }));
    await test.publish('t', keyed('a', 'a1'), keyed('a', 'a2'), keyed('b', 'b1'), keyed('b', 'b2'));
    const [a1, b1] = await next(consumer);
    a1.requeue(5000);
    b1.finish();
    expect(await drain(consumer)).toEqual(['b2']);
    test.kill();
    await test.start();
    const channel = test.channel('t', 'c');
    expect((await listHeld(channel, { which: 'blocked', limit: 9 })).messages).toMatchObject([
      { offset: 0, blocking: 1 },
    ]);
    const after = new TestConsumer(channel);
    expect(await drain(after)).toEqual([]);
    await test.clock.advance(5000);
    expect(await drain(after)).toEqual(['a1', 'a2']);
  });

  it.each(['inFlight', 'deferred', 'ready'])(
    'discards only the blocker of a key, when it is %s',
    async (state) => {
      const channel = await create({ order: 'key' });
      const consumer = new TestConsumer(channel);
      await test.publish('t', keyed('a', 'a1'), keyed('a', 'a2'), keyed('a', 'a3'));
      const [a1] = await next(consumer);
      await test.until(channel.setPaused(true));
      if (state !== 'inFlight') a1.requeue(state === 'deferred' ? 60_000 : 0);
      expect(channel.counts[state]).toBe(1);
      expect(await test.until(discardHeld(channel, { which: 'blocked' }))).toBe(1);
      await test.until(channel.setPaused(false));
      expect(await drain(consumer)).toEqual(['a2', 'a3']);
    },
  );

  it('requeues the blocker of a key, however often, for one more delivery', async () => {
    const channel = await create({ order: 'key' });
    const consumer = new TestConsumer(channel);
    await test.publish('t', keyed('a', 'a1'), keyed('a', 'a2'));
    (await next(consumer))[0].requeue(60_000);
    await test.until(channel.setPaused(true));
    for (const delayMs of [0, 0, 60_000, 0])
      expect(await test.until(requeueHeld(channel, { which: 'blocked' }, delayMs))).toBe(1);
    await test.until(channel.setPaused(false));
    expect(await drain(consumer)).toEqual(['a1', 'a2']);
  });

  it('delivers one at a time when ordered by partition', async () => {
    const consumer = new TestConsumer(await create({ order: 'partition' }));
    await test.publish('t', '1', '2');
    const [first, ...others] = await next(consumer);
    expect(others).toEqual([]);
    first.requeue();
    expect(await drain(consumer)).toEqual(['1', '2']);
  });

  it('keeps keys in order when partitions are added', async () => {
    const channel = await create({ order: 'key' });
    const keys = ['a', 'b', 'c', 'd', 'e', 'f'];
    await test.publish('t', ...keys.map((key) => keyed(key, 'before')));
    await test.until(topic().grow(4));
    await test.publish('t', ...keys.map((key) => keyed(key, 'after')));
    expect(channel.explainStall()).toMatch(/Partitions were added/);
    expect(await drain(new TestConsumer(channel))).toEqual([
      ...keys.map(() => 'before'),
      ...keys.map(() => 'after'),
    ]);
  });

  it('takes only the keys that match its route', async () => {
    const channel = await create({ route: 'orders.*.eu' });
    await test.publish('t', keyed('orders.new.eu', 'yes'), keyed('orders.new.us', 'no'), 'keyless');
    expect(await drain(new TestConsumer(channel))).toEqual(['yes']);
    expect(channel.depth).toBe(0);
  });

  it('rewinds to a time, with a preview that changes nothing', async () => {
    const channel = await create();
    const consumer = new TestConsumer(channel);
    await test.publish('t', 'old');
    await drain(consumer);
    const to = { timestampMs: Math.floor(test.clock.now()) };
    await test.publish('t', 'new');
    await drain(consumer);
    expect(await channel.rewind(to, true)).toEqual([{ partition: 0, before: 2, after: 1 }]);
    expect(await drain(consumer)).toEqual([]);
    await test.until(channel.rewind(to, false));
    expect(await drain(consumer)).toEqual(['new']);
    expect(await drain(new TestConsumer(await create({ from: 'earliest' }, 'replay')))).toEqual([
      'old',
      'new',
    ]);
  });
});

describe('when all channels together hold too much', () => {
  it('those that hold many stop reading until there is room, and the others go on', async () => {
    const [first, second, third, healthy] = await test.until(
      Promise.all([...'abcd'].map((name) => topic().channels.ensure(name))),
    );
    for (const { counts } of [first, second, third]) counts.dead = 1_500_000;
    await test.clock.advance(1000);
    const [stopped, going] = [first, healthy].map((channel) => new TestConsumer(channel));
    await test.publish('t', 'new');
    expect([await drain(stopped), await drain(going)]).toEqual([[], ['new']]);
    expect(first.explainStall()).toMatch(/^All channels together/);
    first.counts.dead = 2000;
    second.counts.dead = third.counts.dead = 0;
    expect(values(await next(stopped, 1100))).toEqual(['new']);
  });
});

describe('adding partitions', () => {
  it('does not stall an ordered channel whose route passes over the last older message', async () => {
    const channel = await create({ order: 'key', route: 'mine' });
    await test.publish('t', keyed('other', 'passed over'));
    await test.until(topic().grow(2));
    await test.publish('t', keyed('mine', 'wanted'));
    expect(values(await next(new TestConsumer(channel), 200))).toEqual(['wanted']);
  });

  it('places no key anew until the growth is durable', async () => {
    await test.publish('t', 'before');
    void topic().grow(2);
    while (topic().partitions.length < 2) await test.clock.advance(1);
    void topic().publisher.publish([{ value: Buffer.from('after'), partition: 0 }]);
    topic().publisher.appendOpenBatches();
    expect(test.partition('t').endOffset).toBe(1);
    await test.clock.advance(100);
    expect(test.values('t')).toEqual(['before', 'after']);
  });

  it('is refused beyond the limit on channels times partitions', async () => {
    for (let index = 0; index < 21; index++) await create({}, `c${index}`);
    await expect(topic().grow(10_000)).rejects.toMatchObject({ code: 'limit_reached' });
  });
});
