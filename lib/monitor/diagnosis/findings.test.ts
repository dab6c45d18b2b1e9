import { expect, test } from 'vitest';
import { headline } from './headline';
import { crossedThreshold } from './rules/threshold';
import { replay } from '../testing/replay';
import {
  channelOf,
  commitOf,
  groupOf,
  nodeOf,
  partitionOf,
  snapshotOf,
  topicOf,
} from '@/lib/model/testing/snapshots';
import { Timeline } from '../history/timeline';

const GIB = 1024 ** 3;
const withChannel = (changes) => ({
  topics: [topicOf('t', [partitionOf(0, 0)], { channels: [channelOf('c', 1, changes)] })],
});
const withRates = (second, rates) => ({
  topics: [
    topicOf(
      't',
      rates.map((rate, id) => partitionOf(id, rate * second)),
    ),
  ],
});
const withDisk = (freeBytes) => ({ nodes: [nodeOf(1, { disk: { freeBytes, totalBytes: 100 * GIB } })] });
const withGeneration = (generation) => ({
  topics: [topicOf('t', [partitionOf(0, 0)])],
  groups: [groupOf('g', 1, [commitOf('t', 0, 0)], { generation })],
});

/** Its member shows a sample before the generation that it brings. */
const jobTwiceAMinute = (s) => ({
  topics: [topicOf('t', [partitionOf(0, 0)])],
  groups: [
    groupOf('g', Number(s % 30 < 5), [commitOf('t', 0, 0)], {
      generation: Math.ceil(s / 30),
      state: s % 30 === 0 ? 'PreparingRebalance' : s % 30 < 5 ? 'Stable' : 'Empty',
    }),
  ],
});

const outage = {
  nodes: [nodeOf(1), nodeOf(2), nodeOf(3, { up: false })],
  topics: [
    topicOf('lone', [partitionOf(0, null, { leader: null, replicas: [3], isr: [3] })]),
    topicOf('pair', [partitionOf(0, 5, { replicas: [1, 3], isr: [1] })]),
    topicOf('triple', [partitionOf(0, 5, { isr: [1, 2] })]),
  ],
};

test.each([
  ['a disk that is nearly full', () => withDisk(5 * GIB), ['disk_filling']],
  ['a disk that fills fast', (s) => withDisk(50 * GIB - s * 0.05 * GIB), ['disk_filling']],
  ['a disk that fills slowly', (s) => withDisk(50 * GIB - s * 1000), []],
  ['a retry storm', (s) => withChannel({ requeued: s * 50, finished: s }), ['retry_storm']],
  [
    'a blocked key',
    (s) =>
      withChannel({
        depth: 20,
        blocked: 20,
        finished: s * 15,
        oldest: { partition: 0, offset: 1, timestampMs: 0 },
      }),
    ['key_blocked'],
  ],
  ['a few retries', (s) => withChannel({ requeued: s * 2, finished: s * 100 }), []],
  ['growing dead letters', (s) => withChannel({ dead: s }), ['dead_letters_growing']],
  ['old dead letters', () => withChannel({ dead: 500 }), []],
  ['a rebalance loop', (s) => withGeneration(Math.floor(s / 15)), ['rebalance_loop']],
  ['a job that joins and leaves', jobTwiceAMinute, []],
  ['the rebalances of one deploy', (s) => withGeneration(Math.min(10, Math.floor(s / 2))), []],
  ['a hot partition', (s) => withRates(s, [10, 900, 10]), ['hot_partition']],
  ['even partitions', (s) => withRates(s, [300, 350, 280]), []],
  ['skew in a trickle', (s) => withRates(s, [0, 9, 0]), []],
])('%s', (_, clusterAt, rules) => {
  expect(Object.keys(replay(400, clusterAt).firstFound)).toEqual(rules);
});

test('a rebalance loop counts from its first rebalance, though a sample falls within the one that proves it', () => {
  const loop = (state) => (s) => ({
    ...withGeneration(0),
    groups: [groupOf('g', 1, [commitOf('t', 0, 0)], { generation: Math.floor(s / 10), state: state(s) })],
  });
  const caught = loop((s) => (s % 10 === 9 ? 'PreparingRebalance' : 'Stable'));
  expect(replay(400, caught).firstFound).toEqual({ rebalance_loop: 160 });
});

test('a consumer is not absent for the time in which its cluster did not answer', () => {
  const away = (s) => (s > 10 && s < 70 ? null : withChannel({ depth: 5, clients: [] }));
  const { firstFound, findings } = replay(100, away);
  expect(firstFound).toEqual({ no_consumers: 90 });
  expect(findings[0].since).toBe(new Date(0).toISOString());
});

test('what piles up around an outage of the cluster is no trend', () => {
  const depthAt = (s) => (s < 68 ? 0 : s < 85 ? 8 : s < 112 ? 40 : 0);
  const around = (s) =>
    s >= 72 && s < 106 ? null : withChannel({ depth: depthAt(s), finished: 3 * s - depthAt(s) });
  expect(replay(200, around).firstFound).toEqual({});
});

test('nor is what a node brings back with it', () => {
  const depthAt = (s) => (s < 60 ? 0 : s < 90 ? 20 : s < 125 ? 250 : 0);
  const around = (s) =>
    withChannel({ depth: depthAt(s), finished: 5 * s, silentNodes: s >= 60 && s < 90 ? ['b'] : [] });
  expect(replay(200, around).firstFound).toEqual({});
});

test('a commit that an outage swallowed makes no group stuck, and a stuck one stays so', () => {
  const outageAt = (from, committedAt) => (s) =>
    s >= from && s < from + 20
      ? null
      : {
          topics: [topicOf('t', [partitionOf(0, 4 * s)])],
          groups: [groupOf('g', 1, [commitOf('t', 0, 4 * committedAt(s))])],
        };
  const missingOne = (s) => (s >= 480 && s < 600 ? 360 : s - (s % 120));
  expect(replay(700, outageAt(470, missingOne)).firstFound).toEqual({});
  const hanging = (s) => Math.min(s, 30);
  expect(replay(121, outageAt(100, hanging)).findings).toMatchObject([{ rule: 'consumer_stuck' }]);
});

test('a lost node is named first, and then what it costs', () => {
  const { view, findings } = replay(1, () => outage);
  expect(findings.map(({ rule }) => rule)).toEqual([
    'node_down',
    'partitions_offline',
    'below_min_isr',
    'under_replicated',
  ]);
  expect(findings[2].message).toBe(
    '1 partition of pair is below the minimum of in-sync replicas, and refusing writes. Missing: node 3.',
  );
  expect(headline(view, findings)).toBe('Node 3 is down, with 3 other findings.');
  expect(view.topics.get('lone').row()).toMatchObject({ health: 'critical', messages: null, offline: 1 });
  expect(view.nodes.get('2').row().safeToStop).toBe(false);
});

test('the first burst into a new topic counts', () => {
  expect(replay(5, (s) => (s < 5 ? {} : withRates(1, [700]))).view.totals.inRate).toBe(700);
});

test('a counter reset is a gap, never a negative rate', () => {
  const rateAt = (seconds) => replay(seconds, (s) => withRates(s % 20, [10])).view.topics.get('t').inRate;
  expect([19, 20, 21].map(rateAt)).toEqual([10, null, 10]);
});

test("an operator's threshold fires after its time, on the names that it matches", () => {
  const rule = {
    kind: 'channel',
    metric: 'deferred',
    when: 'above',
    value: 10,
    forSeconds: 30,
    severity: 'critical',
  };
  const run = (match) =>
    replay(60, (s) => withChannel({ deferred: s }), [
      (view) => crossedThreshold(view, 'many', { ...rule, match }),
    ]);
  expect(run('t/*').firstFound).toEqual({ threshold: 41 });
  expect(run('other/*').firstFound).toEqual({});
});

test('elections and ISR changes are read off two snapshots where the cluster reports none', () => {
  const before = snapshotOf(0, { topics: [topicOf('t', [partitionOf(0, 0)])] });
  const after = snapshotOf(1000, {
    nodes: [nodeOf(1, { up: false }), nodeOf(2), nodeOf(3)],
    topics: [topicOf('t', [partitionOf(0, 0, { leader: 2, isr: [2, 3] })])],
  });
  expect(new Timeline().follow(before, after).map(({ kind, node }) => `${kind} ${node}`)).toEqual([
    'nodeDown 1',
    'election 2',
    'isrShrink 1',
  ]);
});

test('a topic with fewer replicas than its minimum refuses writes, and is reported', () => {
  const topics = [topicOf('t', [partitionOf(0, 0, { replicas: [1], isr: [1] })])];
  expect(replay(1, () => ({ topics })).findings).toMatchObject([
    { rule: 'below_min_isr', message: expect.stringContaining('fewer replicas than its minimum') },
  ]);
});
