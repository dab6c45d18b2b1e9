import { AssignerProtocol } from 'kafkajs';
import { beforeEach, expect, test } from 'vitest';
import { FakeClock } from '../testing/fake-clock';
import { EMPTY_ASSIGNMENT } from '@/lib/wire/kafka/consumer-protocol';
import { GATHERING_MS, ClassicGroup } from './classic-group';
import { MAX_MEMBERS } from './group';

const SESSION_MS = 10_000;
const REBALANCE_MS = 30_000;

let clock, group;
beforeEach(() => {
  clock = new FakeClock();
  group = new ClassicGroup(clock);
});

const protocols = (names, topics = ['orders']) =>
  names.map((name) => ({ name, metadata: AssignerProtocol.MemberMetadata.encode({ version: 0, topics }) }));
const terms = (changes?) => ({
  memberId: '',
  instanceId: null,
  clientId: 'client',
  clientHost: '127.0.0.1',
  sessionTimeoutMs: SESSION_MS,
  rebalanceTimeoutMs: REBALANCE_MS,
  protocolType: 'consumer',
  protocols: protocols(['range']),
  ...changes,
});
const ref = ({ memberId, generation }, instanceId = null) => ({ memberId, generation, instanceId });
const rejoin = ({ memberId }, changes?) => group.join(terms({ memberId, ...changes }));

/** As leader, assigns each member its own id. */
function sync(joined) {
  const assignments = joined.members.map(({ memberId }) => ({ memberId, assignment: Buffer.from(memberId) }));
  return group.sync({ ...ref(joined), protocolType: null, protocolName: null, assignments });
}

async function joinTogether(...requests) {
  const joining = Promise.all(requests.map((changes) => group.join(terms(changes))));
  await clock.advance(GATHERING_MS);
  return joining;
}

async function stableGroup(...requests) {
  const members = await joinTogether(...requests);
  await Promise.all(members.map(sync));
  return members;
}

async function keepAlive(member, durationMs) {
  for (let passed = 0; passed < durationMs; passed += 1000) {
    try {
      group.heartbeat(ref(member));
    } catch (error) {
      expect(error.code).toBe('rebalance_in_progress');
    }
    await clock.advance(1000);
  }
}

test('members that start together share one generation, and only the leader learns of the others', async () => {
  const [leader, follower] = await joinTogether({}, {});
  expect([leader, follower]).toMatchObject([
    { generation: 1, leaderId: leader.memberId, members: [{}, {}] },
    { generation: 1, leaderId: leader.memberId, members: [] },
  ]);
  const assignments = await Promise.all([sync(follower), sync(leader)]);
  expect(assignments.map(String)).toEqual([follower.memberId, leader.memberId]);
  expect(group.state).toBe('Stable');
});

test('the protocol is the favourite among those that all members know', async () => {
  const offers = [
    ['rare', 'range', 'sticky'],
    ['sticky', 'range'],
    ['sticky', 'range'],
  ];
  const [joined] = await joinTogether(...offers.map((names) => ({ protocols: protocols(names) })));
  expect(joined.protocolName).toBe('sticky');
  await expect(group.join(terms({ protocols: protocols(['rare']) }))).rejects.toThrow(
    'inconsistent_protocol',
  );
  await expect(group.join(terms({ protocolType: 'connect' }))).rejects.toThrow('inconsistent_protocol');
});

test('heartbeats fail while a rebalance is prepared, and commits while it completes', async () => {
  const [first] = await stableGroup({});
  const second = group.join(terms());
  expect(() => group.heartbeat(ref(first))).toThrow('rebalance_in_progress');
  group.checkCommit(ref(first));

  const [again] = await Promise.all([rejoin(first), second]);
  group.heartbeat(ref(again));
  expect(() => group.checkCommit(ref(again))).toThrow('rebalance_in_progress');
  expect(() => group.checkCommit(ref(first))).toThrow('illegal_generation');
  expect(() => group.checkCommit(ref({ memberId: '', generation: -1 }))).toThrow('unknown_member');
});

test('a silent member is removed when its session ends', async () => {
  const [alive, silent] = await stableGroup({}, {});
  await keepAlive(alive, SESSION_MS);
  expect(() => group.heartbeat(ref(silent))).toThrow('unknown_member');
  expect(await rejoin(alive)).toMatchObject({ generation: 2, members: [{ memberId: alive.memberId }] });
});

test('a member that beats but never rejoins is left behind, and those who wait outlive their sessions', async () => {
  const [stuck] = await stableGroup({});
  const waiting = group.join(terms());
  await keepAlive(stuck, REBALANCE_MS);
  const joined = await waiting;
  expect(joined.members).toMatchObject([{ memberId: joined.memberId }]);
});

test('a leader that never assigns is removed', async () => {
  const [leader, follower] = await joinTogether({}, {});
  const syncing = sync(follower).catch((error) => error.code);
  await keepAlive(leader, REBALANCE_MS);
  expect(await syncing).toBe('rebalance_in_progress');
  expect(await rejoin(follower)).toMatchObject({ leaderId: follower.memberId });
});

test('a follower that joins again unchanged causes no rebalance; with another subscription it does', async () => {
  const [, follower] = await stableGroup({}, {});
  expect(await rejoin(follower)).toEqual(follower);
  void rejoin(follower, { protocols: protocols(['range'], ['other']) });
  expect(group.state).toBe('PreparingRebalance');
});

test('a restarted static member keeps its assignment, and its former self is fenced', async () => {
  const [old] = await stableGroup({ instanceId: 'a' }, { instanceId: 'b' });
  const restarted = await group.join(terms({ instanceId: 'a' }));
  expect(restarted).toMatchObject({ generation: 1, replacedLeaderId: old.memberId });
  expect(String(await sync(restarted))).toBe(old.memberId);
  expect(() => group.heartbeat(ref(old, 'a'))).toThrow('fenced_instance');
});

test('a static member that comes back with other topics causes a rebalance', async () => {
  await stableGroup({ instanceId: 'a' });
  expect(
    await group.join(terms({ instanceId: 'a', protocols: protocols(['range'], ['other']) })),
  ).toMatchObject({ generation: 2 });
});

test('the group is empty once the last member leaves, even if named by its instance id alone', async () => {
  await stableGroup({ instanceId: 'a' });
  group.leave({ memberId: '', instanceId: 'a' });
  expect(group).toMatchObject({ state: 'Empty', isVacant: true });
});

test('reserved ids are bounded, and lapse', async () => {
  const [memberId] = Array.from({ length: MAX_MEMBERS }, () => group.reserveId(terms()));
  expect(() => group.reserveId(terms())).toThrow('group_full');
  await clock.advance(SESSION_MS);
  await expect(rejoin({ memberId })).rejects.toThrow('unknown_member');
  expect(group.isVacant).toBe(true);
});

test('a pause takes every assignment away until the resume', async () => {
  const [member] = await stableGroup({});
  group.setPaused(true);
  expect(await sync(await rejoin(member))).toBe(EMPTY_ASSIGNMENT);
  group.setPaused(false);
  expect(() => group.heartbeat(ref({ ...member, generation: 2 }))).toThrow('rebalance_in_progress');
  expect(String(await sync(await rejoin(member)))).toBe(member.memberId);
});
