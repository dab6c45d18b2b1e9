import { describe, expect, test } from 'vitest';
import { commitOf, groupOf, nodeOf, partitionOf, topicOf } from '@/lib/model/testing/snapshots';
import { renderMetrics } from '../collecting/prometheus';
import { replay } from '../testing/replay';
import { headline } from './headline';

const rulesOf = ({ firstFound }) => Object.keys(firstFound);
const metricsOf = ({ view, findings }) =>
  renderMetrics([{ id: 'k', collector: { view, findings, snapshot: {} } }]);
const lastRead = (entry, lastTimestampMs) => ({ ...entry, lastTimestampMs });

describe('a partition with no commit', () => {
  /** Partition 0 is read to its end. Partition 1 holds 20 messages, the last of them written at `writtenAtMs`. */
  const found = (writtenAtMs) =>
    replay(60, () => ({
      topics: [topicOf('t', [partitionOf(0, 20), partitionOf(1, 20)])],
      groups: [
        groupOf('g', 1, [
          lastRead(commitOf('t', 0, 20), -9000),
          lastRead(commitOf('t', 1, null, writtenAtMs), writtenAtMs),
        ]),
      ],
    }));

  test('is stuck on its first message if the group has read others of the same age', () => {
    const { view, firstFound } = found(-9000);
    expect(firstFound).toEqual({ consumer_stuck: 40 });
    expect(view.groups.get('g').detail()).toMatchObject({
      verdict: 'stuck',
      lag: 20,
      backlogIsPartial: false,
      stuckOn: { topic: 't', partition: 1, offset: '0' },
      partitions: [
        { stuck: false, next: null },
        { stuck: true, next: '0', committed: null, lag: 20 },
      ],
    });
  });

  test('is unknown, and not caught up, if its messages may be from before the group', () => {
    const replayed = found(-3_600_000);
    expect(rulesOf(replayed)).toEqual([]);
    expect(replayed.view.groups.get('g').row()).toMatchObject({
      verdict: 'unknown',
      explanation: expect.stringContaining('no commit where t holds 20 messages'),
      backlogIsPartial: true,
      catchUpMs: null,
      age: null,
    });
  });

  test('that nobody has been given yet is listed, and counts what arrives', () => {
    const { view } = replay(20, (second) => ({
      topics: [topicOf('t', [partitionOf(0, 5), ...(second < 5 ? [] : [partitionOf(1, second - 5)])])],
      groups: [groupOf('g', 1, [commitOf('t', 0, 5)])],
    }));
    expect(view.groups.get('g').detail()).toMatchObject({
      lag: 15,
      partitions: [{}, { owner: null, lag: 15 }],
    });
  });

  test('is stuck once its reader has been replaced twice without a commit', () => {
    const { firstFound } = replay(60, (second) => {
      const group = groupOf('g', 1, [commitOf('t', 0, null)]);
      group.partitions[0].owner = `member-${Math.floor(second / 15)}`;
      return { topics: [topicOf('t', [partitionOf(0, second)])], groups: [group] };
    });
    expect(firstFound).toEqual({ consumer_stuck: 40 });
  });
});

test('a group that may be between two commits says so, offers the message, and pages nobody', () => {
  const replayed = replay(300, () => ({
    topics: [topicOf('t', [partitionOf(0, 50)])],
    groups: [groupOf('g', 1, [{ ...commitOf('t', 0, 7, -5000), nextOffset: 8 }])],
  }));
  expect(rulesOf(replayed)).toEqual([]);
  expect(replayed.view.groups.get('g').row()).toMatchObject({
    verdict: 'unknown',
    health: 'unknown',
    explanation: expect.stringContaining('has not committed for 5m 0s'),
    stuckOn: { offset: '8' },
  });
  expect(headline(replayed.view, [])).toBe('No trouble was found, but 1 consumer may be stuck.');
  expect(replayed.view.health).toBe('unknown');
});

describe('a group with two topics', () => {
  const watch = (commitsAt) =>
    replay(120, (second) => ({
      topics: ['a', 'b'].map((name) => topicOf(name, [partitionOf(0, 10 + second)])),
      groups: [commitsAt(second)],
    }));

  test('is not blamed for the one that it has left', () => {
    const replayed = watch((second) => {
      const group = groupOf('g', 1, [commitOf('a', 0, 3), commitOf('b', 0, 10 + second)]);
      group.partitions[0].owner = null;
      return group;
    });
    const { groups, topics } = replayed.view;
    expect(rulesOf(replayed)).toEqual([]);
    expect(groups.get('g').detail()).toMatchObject({
      verdict: 'caught_up',
      explanation: 'Nothing is waiting. It no longer reads a.',
      lag: 0,
      partitions: [{ abandoned: true, lag: 127, stuck: false }, { abandoned: false }],
    });
    expect(topics.get('a').row()).toMatchObject({ health: 'ok', backlog: null });
    expect(metricsOf(replayed)).not.toContain('sluice_group_lag{cluster="k",topic="a"');
  });

  test('that is stuck on one leaves the other healthy', () => {
    const { view } = watch((second) => groupOf('g', 1, [commitOf('a', 0, 3), commitOf('b', 0, 10 + second)]));
    const seenFrom = (name) => ({
      topicHealth: view.topics.get(name).health,
      ...view.groups.get('g').rowFor(view.topics.get(name)),
    });
    expect(seenFrom('a')).toMatchObject({ topicHealth: 'critical', health: 'critical', verdict: 'stuck' });
    expect(seenFrom('b')).toMatchObject({
      topicHealth: 'ok',
      health: 'ok',
      verdict: 'caught_up',
      stuckOn: null,
    });
  });
});

describe('an open transaction', () => {
  const transaction = {
    ...{ producerId: '7', transactionalId: 'payments', startedAtMs: 0, startIsExact: true },
    ...{ timeoutMs: 600_000, hanging: false, partitions: [{ topic: 't', partition: 0, firstOffset: 5 }] },
  };
  const watch = (seconds, committedAt, endsAt = Infinity, changes = {}) =>
    replay(seconds, (second) => ({
      topics: [topicOf('t', [partitionOf(0, 25, second < endsAt ? { stableOffset: 5 } : {})])],
      groups: second > 0 ? [groupOf('g', 1, [commitOf('t', 0, committedAt(second))])] : [],
      transactions: second < endsAt ? [{ ...transaction, ...changes }] : [],
    }));

  test('is named with its age and its partitions, and the group is not called stuck', () => {
    const { view, findings } = watch(60, () => 5);
    expect(findings).toMatchObject([
      {
        rule: 'open_transaction',
        severity: 'critical',
        message:
          'The transaction "payments" has been open for 1m 0s, and holds t/0 from offset 5. It blocks the group g.',
        stuckOn: null,
      },
    ]);
    expect(view.groups.get('g').detail()).toMatchObject({
      verdict: 'blocked',
      lag: 20,
      stuckOn: null,
      partitions: [{ blocked: true }],
    });
  });

  test('leaves the group time to commit once it has ended', () => {
    expect(rulesOf(watch(120, (second) => (second < 65 ? 5 : 25), 60))).toEqual(['open_transaction']);
  });

  test('does not excuse a group that is stuck before it, nor trouble one that reads past it', () => {
    expect(rulesOf(watch(60, () => 2))).toEqual(['consumer_stuck']);
    expect(rulesOf(watch(60, () => 25))).toEqual([]);
  });

  test('that no coordinator knows is reported although it blocks nobody', () => {
    expect(watch(60, () => 25, Infinity, { hanging: true }).findings).toMatchObject([
      { severity: 'warning', advice: expect.stringContaining('never time out') },
    ]);
  });
});

describe('messages that expire unread', () => {
  const watch = (seconds, startAt, commitAt, topic = {}) =>
    replay(seconds, (second) => ({
      topics: [topicOf('t', [partitionOf(0, 100, { startOffset: startAt(second) })], topic)],
      groups: [groupOf('g', 1, [commitAt(second)])],
    }));
  const trimmed = (second) => (second < 5 ? 0 : 100);

  test('are still reported after the consumer has jumped ahead, and then no more', () => {
    const commitAt = (second) => commitOf('t', 0, second < 8 ? 10 : 100);
    expect(watch(30, trimmed, commitAt).findings).toMatchObject([
      {
        rule: 'messages_expired',
        severity: 'critical',
        message: '90 messages of t were deleted before the group had read them.',
      },
    ]);
    expect(watch(70, trimmed, commitAt).findings).toEqual([]);
  });

  test('are not a marker that was left, nor a commit that was read just before a purge', () => {
    expect(rulesOf(watch(20, trimmed, (second) => commitOf('t', 0, 99, second < 5 ? 'none' : null)))).toEqual(
      [],
    );
    expect(rulesOf(watch(20, trimmed, (second) => commitOf('t', 0, second < 6 ? 10 : 100)))).toEqual([]);
  });
});

test('a commit past the end of the log is not called caught up', () => {
  const { view } = replay(2, () => ({
    topics: [topicOf('t', [partitionOf(0, 10)])],
    groups: [groupOf('g', 1, [commitOf('t', 0, 15)])],
  }));
  expect(view.groups.get('g').status).toMatchObject({
    verdict: 'unknown',
    explanation: expect.stringContaining('past the end'),
  });
});

test('a group whose commits are refused for want of replicas points to the dead node, and offers no skip', () => {
  const { findings } = replay(60, (second) => ({
    nodes: [nodeOf(1), nodeOf(2, { up: false })],
    topics: [
      topicOf('t', [partitionOf(0, 50, { replicas: [1], isr: [1] })], { minInSyncReplicas: 1 }),
      topicOf('__consumer_offsets', [partitionOf(0, 0, { replicas: [1, 2], isr: [1] })], { internal: true }),
    ],
    groups: second > 0 ? [groupOf('g', 1, [commitOf('t', 0, 5)])] : [],
  }));
  expect(findings.find(({ rule }) => rule === 'consumer_stuck')).toMatchObject({
    cause: 'node 2',
    stuckOn: null,
  });
});
