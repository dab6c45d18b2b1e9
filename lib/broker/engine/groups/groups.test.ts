import { beforeEach, expect, test, vi } from 'vitest';
import { Capacity } from '../capacity';
import { FakeClock } from '../testing/fake-clock';
import { Groups, PAUSE_WAIT_MS } from './groups';
import { GATHERING_MS } from './classic-group';

const outsider = { memberId: '', instanceId: null, generation: -1 };
const partitions = Array(2).fill({ startOffset: 0, highWatermark: 100 });

let clock, tables, saved, known, groups;

/** Keeps only what had been committed, as a crash would. */
function start() {
  tables = structuredClone(saved);
  const store = {
    table: (name) => (tables[name] ??= new Map()),
    writeAhead: async (rows) => {
      for (const [name, key, value] of rows) store.table(name)[value === null ? 'delete' : 'set'](key, value);
      await store.commit();
    },
    commit: async () => void (saved = structuredClone(tables)),
  };
  const topics = {
    get: (name) => known.find((topic) => topic.name === name),
    byId: (id) => known.find((topic) => topic.id === id),
  };
  groups = new Groups({ clock, store, topics, capacity: new Capacity() });
}

beforeEach(() => {
  clock = new FakeClock();
  saved = {};
  known = [
    { id: 'id-1', name: 'orders', durable: true, partitions, noteConsumer: vi.fn() },
    { id: 'id-2', name: 'ticks', durable: false, partitions, noteConsumer: vi.fn() },
  ];
  start();
});

const commit = (groupId, topic, offset) =>
  groups.commit(groupId, outsider, [
    { topic, partition: 0, commit: { offset, leaderEpoch: 3, metadata: '' } },
  ]);
const committed = () =>
  Object.fromEntries(
    [...groups.snapshots()].map(({ id, partitions }) => [
      id,
      partitions.map((row) => `${row.topic}@${row.committed}`),
    ]),
  );

test('an answered commit or pause survives a crash, except on a memory topic', async () => {
  await commit('a/b', known[1], 9);
  await commit('a/b', known[0], 5);
  await groups.setPaused('a/b', true);
  expect(known[0].noteConsumer).toHaveBeenCalled();
  start();
  expect(committed()).toEqual({ 'a/b': ['orders@5'] });
  expect([...groups.snapshots()][0].paused).toBe(true);
  await groups.delete('a/b');
  start();
  expect(committed()).toEqual({});
});

/** Takes the only member of group "a" through a rebalance, and gives its id. */
async function rebalance(memberId = '') {
  const joining = groups.join('a', {
    memberId,
    instanceId: null,
    clientId: 'billing',
    clientHost: '127.0.0.1',
    sessionTimeoutMs: 45_000,
    rebalanceTimeoutMs: 60_000,
    protocolType: 'consumer',
    protocols: [{ name: 'range', metadata: Buffer.alloc(0) }],
  });
  await clock.advance(GATHERING_MS);
  const joined = await joining;
  const assignments = [{ memberId: joined.memberId, assignment: Buffer.from('everything') }];
  await groups.membership('a').sync({ ...joined, instanceId: null, protocolType: null, assignments });
  return joined.memberId;
}

test('a pause is neither answered nor shown while a member reads on', async () => {
  const memberId = await rebalance();
  const answered = vi.fn();
  groups.setPaused('a', true).then(answered);
  await clock.advance(3000);
  expect([answered.mock.calls.length, [...groups.snapshots()][0].paused]).toEqual([0, false]);
  await expect(groups.setOffsets('a', [])).rejects.toThrow('active members');
  await rebalance(memberId);
  await clock.advance(1000);
  expect([answered.mock.calls.length, [...groups.snapshots()][0].paused]).toEqual([1, true]);
  const moved = groups.setOffsets('a', []);
  await clock.advance(1000);
  await expect(moved).resolves.toBeUndefined();
});

test('a pause names the member that keeps it waiting, and takes hold when that times out', async () => {
  await rebalance();
  const answer = groups.setPaused('a', true).catch((error) => error);
  await clock.advance(PAUSE_WAIT_MS + 1000);
  expect(await answer).toMatchObject({
    code: 'partial_failure',
    message: expect.stringContaining('billing on 127.0.0.1'),
  });
  await clock.advance(45_000);
  expect([...groups.snapshots()][0].paused).toBe(true);
});

test('a topic made again under the same name starts without commits', async () => {
  await commit('a', known[0], 5);
  known[0] = { ...known[0], id: 'id-3' };
  start();
  expect(committed()).toEqual({});
});

test('gives the lowest commit, and pulls back those beyond a cut', async () => {
  await commit('slow', known[0], 5);
  await commit('fast', known[0], 80);
  expect([0, 1].map((partition) => groups.lowestCommit('id-1', partition))).toEqual([5, 0]);
  groups.pullBack('id-1', 0, 50);
  expect(committed()).toEqual({ slow: ['orders@5'], fast: ['orders@50'] });
  Array.from(groups.forgettingTopic('id-1'));
  expect(groups.lowestCommit('id-1', 0)).toBeNull();
});

test('setting offsets changes all of them or none, and creates a group that is missing', async () => {
  await commit('a', known[0], 5);
  const to = (partition, offset) => ({ topic: 'orders', partition, offset });
  await expect(groups.setOffsets('a', [to(0, 1), to(2, 1)])).rejects.toThrow('no partition 2');
  expect(committed()).toEqual({ a: ['orders@5'] });
  await groups.setOffsets('a', [to(0, null), to(1, 7)]);
  await groups.setOffsets('moved', [to(0, 1)]);
  expect(committed()).toEqual({ a: ['orders@7'], moved: ['orders@1'] });
});

test('a group with neither members nor commits is dropped in time', async () => {
  await commit('kept', known[0], 5);
  await commit('dropped', known[0], -1);
  await clock.advance(10 * 60_000);
  expect(committed()).toEqual({ kept: ['orders@5'] });
});
