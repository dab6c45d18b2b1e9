import fc from 'fast-check';
import { beforeEach, expect, it } from 'vitest';
import { readAll, TestBroker } from '../testing/test-broker';
import { assignors } from './assignors';
import { CONSUMER_SESSION_MS } from './consumer-group';
import { keysOf } from './consumer-member';

let test;
beforeEach(async () => {
  test = await new TestBroker({ nodes: 1 }).start();
  await create('t', 4);
});

const create = (name, partitions) => test.until(test.broker.topics.create({ name, partitions }, 'kafka'));
const group = () => test.broker.groups.all.get('g');

/** It takes on at once whatever it is told, and says so in its next heartbeat. */
function join(memberId, { instanceId = null, ...terms } = {}) {
  const member = {
    epoch: 0,
    owned: [],
    get partitions() {
      return member.owned.flatMap(({ partitions }) => partitions);
    },
    beat(more = {}) {
      const request = {
        memberId,
        instanceId,
        memberEpoch: member.epoch,
        owned: member.owned,
        terms: {},
        ...more,
      };
      const { memberEpoch, assignment } = test.broker.groups.consumerHeartbeat('g', request);
      Object.assign(member, { epoch: memberEpoch, owned: assignment ?? member.owned });
      return member;
    },
  };
  return member.beat({ terms: { topicNames: ['t'], rebalanceTimeoutMs: 10_000, ...terms } });
}
function settle(...members) {
  for (let round = 0; round < 4; round++) for (const member of members) member.beat();
  return members.map(({ partitions }) => partitions.length);
}

it('hands a partition on only once its owner has given it up', () => {
  const a = join('a');
  const b = join('b');
  expect([a.partitions, b.beat().partitions, group().state]).toEqual([[0, 1, 2, 3], [], 'Reconciling']);
  expect([a.beat().partitions.length, b.beat().partitions]).toEqual([2, []]);
  expect([...a.beat().partitions, ...b.beat().partitions].sort()).toEqual([0, 1, 2, 3]);
  expect(group().state).toBe('Stable');
});

it('expels a member that does not give up its partitions, or falls silent', async () => {
  const [a, b] = [join('a'), join('b')];
  a.beat();
  await test.clock.advance(10_000);
  expect(settle(b)).toEqual([4]);
  expect(() => a.beat()).toThrow('unknown_member');
  await test.clock.advance(CONSUMER_SESSION_MS);
  expect(group().state).toBe('Empty');
});

it('keeps a static member’s partitions for it while it restarts', () => {
  const [a, b] = [join('a', { instanceId: 'one' }), join('b')];
  settle(a, b);
  const { generation } = group();
  expect(() => join('twin', { instanceId: 'one' })).toThrow('unreleased_instance');
  a.beat({ memberEpoch: -2 });
  expect(settle(b)).toEqual([2]);
  expect([join('again', { instanceId: 'one' }).partitions, group().generation]).toEqual([
    a.partitions,
    generation,
  ]);
  expect(() => a.beat()).toThrow('fenced_instance');
});

it('follows the topics that a pattern matches as they come, grow and go', async () => {
  const a = join('a', {
    topicNames: [],
    pattern: { text: 'n.*', matches: (name) => name.startsWith('n'), mayRead: () => true },
  });
  await create('new', 1);
  expect(settle(a)).toEqual([1]);
  await test.until(test.broker.topics.get('new').grow(3));
  expect(settle(a)).toEqual([3]);
  await test.until(test.broker.topics.delete('new'));
  expect(settle(a)).toEqual([0]);
});

it('pauses, shows its owners, and refuses resets and stale commits', async () => {
  const { groups, topics } = test.broker;
  const a = join('a');
  expect([...groups.snapshots()][0].partitions.map(({ owner }) => owner)).toEqual(['a', 'a', 'a', 'a']);
  await expect(groups.setOffsets('g', [])).rejects.toThrow('active members');
  const pausing = groups.setPaused('g', true);
  await test.clock.advance(100);
  expect([group().paused, settle(a), group().paused]).toEqual([false, [0], true]);
  await test.until(pausing);
  await test.until(groups.setPaused('g', false));
  expect(settle(a)).toEqual([4]);
  const changes = [
    { topic: topics.get('t'), partition: 0, commit: { offset: 1, leaderEpoch: -1, metadata: '' } },
  ];
  await expect(
    groups.commit('g', { memberId: 'a', instanceId: null, generation: 1 }, changes),
  ).rejects.toThrow('stale_member_epoch');
});

it('never gives a partition to two members at once, and ends even', () => {
  const steps = fc.array(fc.tuple(fc.nat(4), fc.constantFrom('beat', 'beat', 'leave')), { maxLength: 60 });
  for (const history of fc.sample(steps, { seed: 1, numRuns: 200 })) {
    const members = new Map();
    for (const [id, step] of history) {
      if (!members.has(id)) members.set(id, join(`m${id}`));
      else if (step === 'beat') members.get(id).beat();
      else if (members.get(id).beat({ memberEpoch: -1 })) members.delete(id);
      const owned = [...members.values()].flatMap((member) => keysOf(member.owned));
      expect(new Set(owned).size).toBe(owned.length);
    }
    const loads = settle(...members.values());
    if (loads.length > 0)
      expect([loads.reduce((a, b) => a + b), Math.max(...loads) - Math.min(...loads) <= 1]).toEqual([
        4,
        true,
      ]);
    group()?.close();
  }
});

it('moves no more than a newcomer’s share, and splits topics alike by range', () => {
  const members = ['a', 'b', 'c', 'd'].map((rank) => ({ rank, target: new Set() }));
  const topics = (subscribers) =>
    ['x', 'y'].map((id) => ({ partitions: keysOf([{ id, partitions: [0, 1, 2, 3, 4, 5] }]), subscribers }));
  const before = assignors.get('uniform')(topics(members.slice(0, 3)));
  for (const [partition, member] of before) member.target.add(partition);
  const moved = [...assignors.get('uniform')(topics(members))].filter(
    ([partition, member]) => before.get(partition) !== member,
  );
  expect(moved.map(([, { rank }]) => rank)).toEqual(['d', 'd', 'd']);
  expect([...assignors.get('range')(topics(members)).values()].map(({ rank }) => rank).join('')).toBe(
    'aabbcdaabbcd',
  );
});

it('shows the commits in __consumer_offsets, within a bound, and in no list but Kafka’s', async () => {
  const { groups, topics, offsetsTopic, kafkaTopics } = test.broker;
  const commit = (offset) =>
    groups.applyTransactional([['g', topics.get('t').id, 0, { offset, leaderEpoch: -1, metadata: '' }]]);
  const stored = () =>
    readAll(offsetsTopic.topic.partition(0)).map(({ value }) => value && Number(value.readBigInt64BE(2)));
  commit(7);
  offsetsTopic.open();
  offsetsTopic.noteReader();
  await test.clock.advance(10);
  expect(stored()).toEqual([7]);
  for (let offset = 0; offset < 21_000; offset++) {
    commit(offset);
    if (offset % 500 === 0) await test.clock.advance(10);
  }
  await test.until(topics.delete('t'));
  expect([stored().length < 2000, stored().slice(-2)]).toEqual([true, [20_999, null]]);
  expect([[...topics], [...kafkaTopics]].map(({ length }) => length)).toEqual([0, 1]);
});
