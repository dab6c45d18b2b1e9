import { describe, expect, test } from 'vitest';
import { headline } from './headline';
import { replay } from '../testing/replay';
import { channelOf, commitOf, groupOf, partitionOf, topicOf } from '@/lib/model/testing/snapshots';

const every = (period, size) => (second) => (second > 0 && second % period === 0 ? size : 0);
const switchAt = (moment, before, after) => (second) => (second < moment ? before : after);
const at = (value, second) => (typeof value === 'function' ? value(second) : value);
const ALL = Infinity;

/** `arrive` and `handle` are messages a second, or functions of the second. `finds` is all that may ever be reported. */
const shapes = [
  { name: 'idle', arrive: 0, handle: ALL, verdict: 'caught_up' },
  { name: 'idle and unattended', arrive: 0, handle: 0, clients: 0, verdict: 'caught_up' },
  { name: 'steady', arrive: 100, handle: ALL, verdict: 'caught_up' },
  { name: 'steady with a small lag', start: 200, arrive: 100, handle: 100, verdict: 'caught_up' },
  { name: 'steady and half a minute behind', start: 3000, arrive: 100, handle: 100, verdict: 'keeping_pace' },
  {
    name: 'a tiny lag that creeps up',
    start: 50,
    arrive: (s) => 1000 + (s % 3 === 0),
    handle: 1000,
    verdict: 'caught_up',
  },
  { name: 'a trickle', arrive: every(90, 1), handle: every(3, 1), verdict: 'caught_up' },
  { name: 'bursty', arrive: every(45, 10_000), handle: 500, seconds: 310, verdict: 'caught_up' },
  {
    name: 'a wave within capacity',
    arrive: (s) => Math.round(100 + 80 * Math.sin(s / 8)),
    handle: 130,
    verdict: 'caught_up',
  },
  { name: 'commits every 5 s', arrive: 100, handle: every(5, ALL), seconds: 304, verdict: 'caught_up' },
  { name: 'commits every 30 s', arrive: 100, handle: every(30, ALL), seconds: 329, verdict: 'keeping_pace' },
  {
    name: 'one slow message at a time',
    arrive: every(20, 1),
    start: 1,
    handle: every(20, 1),
    verdict: 'caught_up',
  },
  {
    name: 'restarted in a deploy',
    arrive: 100,
    handle: (s) => (s >= 100 && s < 120 ? 0 : 1000),
    clients: (s) => Number(s < 100 || s >= 120),
    verdict: 'caught_up',
  },
  {
    name: 'commits without being a member',
    arrive: 100,
    handle: every(5, ALL),
    clients: 0,
    seconds: 304,
    verdict: 'caught_up',
  },
  { name: 'works off a backlog', start: 1_000_000, arrive: 100, handle: 600, verdict: 'draining' },
  {
    name: 'works off one large burst',
    arrive: (s) => (s === 100 ? 500_000 : 10),
    handle: 500,
    verdict: 'draining',
  },
  {
    name: 'works off a backlog in batches',
    start: 1_000_000,
    arrive: 100,
    handle: every(30, 20_000),
    seconds: 325,
    verdict: 'draining',
  },
  { name: 'paused', arrive: 100, handle: 0, paused: true, verdict: 'paused', finds: ['paused_backlog'] },
  {
    name: 'too slow',
    arrive: 100,
    handle: 60,
    verdict: 'falling_behind',
    finds: ['consumer_falling_behind'],
  },
  {
    name: 'slightly too slow',
    arrive: 1000,
    handle: 950,
    verdict: 'falling_behind',
    finds: ['consumer_falling_behind'],
  },
  {
    name: 'too slow, in batches',
    arrive: 100,
    handle: every(20, 1000),
    verdict: 'falling_behind',
    finds: ['consumer_falling_behind'],
  },
  {
    name: 'a huge lag that dips once',
    start: 1_000_000,
    arrive: 100,
    handle: (s) => (s === 280 ? 150 : 50),
    verdict: 'falling_behind',
    finds: ['consumer_falling_behind'],
  },
  {
    name: 'a huge lag that stands still',
    start: 1_000_000,
    arrive: 100,
    handle: 100,
    verdict: 'falling_behind',
    finds: ['consumer_falling_behind'],
  },
  {
    name: 'too slow, then scaled up',
    arrive: 100,
    handle: switchAt(250, 50, 250),
    verdict: 'draining',
    finds: ['consumer_falling_behind'],
  },
  { name: 'hangs', arrive: 100, handle: switchAt(200, ALL, 0), verdict: 'stuck', finds: ['consumer_stuck'] },
  {
    name: 'hangs on the only message',
    arrive: (s) => Number(s === 200),
    handle: 0,
    verdict: 'stuck',
    finds: ['consumer_stuck'],
  },
  {
    name: 'crashes again and again',
    start: 50,
    arrive: 0,
    handle: 0,
    clients: (s) => Number(s % 10 < 5),
    verdict: 'stuck',
    finds: ['consumer_stuck'],
  },
  {
    name: 'hangs, then recovers',
    arrive: 100,
    handle: (s) => (s >= 100 && s < 200 ? 0 : ALL),
    verdict: 'caught_up',
    finds: ['consumer_stuck'],
  },
  {
    name: 'never attended',
    arrive: 100,
    handle: 0,
    clients: 0,
    verdict: 'no_consumers',
    finds: ['no_consumers'],
  },
  {
    name: 'its clients leave',
    arrive: 100,
    handle: switchAt(200, ALL, 0),
    clients: switchAt(200, 1, 0),
    verdict: 'no_consumers',
    finds: ['no_consumers'],
  },
];

function run(kind, { start = 0, arrive, handle, clients = 1, paused = false, seconds = 300 }) {
  let end = start;
  let done = 0;
  return replay(seconds, (second) => {
    end += at(arrive, second);
    done = Math.min(end, done + at(handle, second));
    const channels =
      kind === 'channel'
        ? [channelOf('c', at(clients, second), { depth: end - done, finished: done, paused })]
        : [];
    const groups =
      kind === 'group' && second > 0
        ? [groupOf('g', at(clients, second), [commitOf('t', 0, done)], { paused })]
        : [];
    return { topics: [topicOf('t', [partitionOf(0, end)], { channels })], groups };
  });
}

describe.each(['channel', 'group'])('a %s', (kind) => {
  test.each(shapes)('$name is $verdict', ({ verdict, finds = [], ...shape }) => {
    const { view, firstFound } = run(kind, shape);
    expect(view.consumers[0].status.verdict).toBe(verdict);
    expect(Object.keys(firstFound)).toEqual(finds);
  });

  test('is reported stuck within a minute, with the time since when', () => {
    const { firstFound, findings } = run(kind, { arrive: 100, handle: switchAt(200, ALL, 0) });
    expect(firstFound.consumer_stuck - 200).toBeLessThan(45);
    expect(Date.parse(findings[0].since)).toBe(199_000);
  });

  test('that commits every two minutes is left alone once that is seen to be usual', () => {
    for (const seconds of [355, 470, 1190]) {
      const { view, findings } = run(kind, { arrive: 100, handle: every(120, ALL), seconds });
      expect([view.consumers[0].status.verdict, findings]).toEqual(['keeping_pace', []]);
    }
  });

  test('has a time to catch up while draining, and an estimated age where messages carry none', () => {
    const { status } = run(kind, { arrive: 100, handle: switchAt(200, 0, 200) }).view.consumers[0];
    expect(status.catchUpMs).toBe((status.backlog / 100) * 1000);
    expect(status.age.basis).toBe('estimated');
    expect(Math.abs(status.age.ms - (status.backlog / 100) * 1000)).toBeLessThan(1500);
  });

  test('gets a lower bound for an age beyond what was seen', () => {
    expect(run(kind, { start: 1e6, arrive: 1, handle: 0 }).view.consumers[0].status.age).toEqual({
      ms: expect.closeTo(300_000, -4),
      basis: 'atLeast',
    });
  });
});

describe('a verdict', () => {
  /** Each verdict of a channel in turn, with its largest backlog. */
  const course = (seconds, arrive, handle) => {
    const verdicts = [];
    let [end, done] = [0, 0];
    const spy = ({ channels: [{ status }] }) => {
      if (verdicts.at(-1)?.[0] !== status.verdict) verdicts.push([status.verdict, 0]);
      verdicts.at(-1)[1] = Math.max(verdicts.at(-1)[1], status.backlog);
      return [];
    };
    const clusterAt = (second) => {
      end += arrive(second, end - done);
      done = Math.min(end, done + handle(second));
      const channels = [channelOf('c', 1, { depth: end - done, finished: done })];
      return { topics: [topicOf('t', [partitionOf(0, end)], { channels })] };
    };
    replay(seconds, clusterAt, [spy]);
    return verdicts;
  };

  test.each([0, 1, 2, 3, 4, 5])(
    'on a slow consumer stays through a wave and at a cap (phase %i)',
    (phase) => {
      const wobble = (second) => ((second * 7919) % 13) - 6;
      const arrive = (second, backlog) =>
        backlog >= 5000 ? 0 : Math.round(36 + 12 * Math.sin(second / 20 + phase)) + wobble(second);
      const verdicts = course(900, arrive, (second) => 25 + (wobble(second + 5) >> 1));
      const first = verdicts.findIndex(([verdict]) => verdict === 'falling_behind');
      expect(verdicts.slice(first)).toHaveLength(1);
      for (const [verdict, backlog] of verdicts)
        if (verdict === 'caught_up') expect(backlog).toBeLessThan(300);
    },
  );

  test('does not take what piled up during a hang for slowness', () => {
    const verdicts = course(
      400,
      () => 100,
      (second) => (second >= 100 && second < 200 ? 0 : 130),
    ).map(([verdict]) => verdict);
    expect(verdicts.slice(verdicts.indexOf('stuck'))).toEqual(['stuck', 'unknown', 'draining']);
  });
});

test('what a paused topic holds is backlog, and a finding once it keeps growing', () => {
  const paused = (heldAt) =>
    replay(59, (second) => ({
      topics: [topicOf('t', [], { paused: true, held: heldAt(second), channels: [channelOf('c', 1)] })],
    }));
  const still = paused(() => 3000);
  expect(still.view.channels[0].status).toMatchObject({ verdict: 'paused', backlog: 3000 });
  expect([still.view.totals.backlog, still.findings]).toEqual([3000, []]);
  expect(headline(still.view, [])).toBe('No trouble was found, but a pause holds back 3,000 messages.');
  expect(paused((second) => 3000 + second).findings).toMatchObject([
    { rule: 'paused_backlog', subject: 'topic t' },
  ]);
});

test('a job that runs every two minutes is reported only until it has run twice', () => {
  const running = (second) => second % 120 < 5;
  const shape = { arrive: 10, handle: (s) => (running(s) ? ALL : 0), clients: (s) => Number(running(s)) };
  for (const seconds of [230, 355, 1190]) expect(run('channel', { ...shape, seconds }).findings).toEqual([]);
  const stopped = {
    arrive: 10,
    handle: (s) => (s < 300 ? shape.handle(s) : 0),
    clients: (s) => (s < 300 ? shape.clients(s) : 0),
  };
  expect(run('channel', { ...stopped, seconds: 480 }).findings).toMatchObject([{ rule: 'no_consumers' }]);
});

describe('a group', () => {
  const watch = (partitions, commits, topic = {}) => {
    const { view, findings } = replay(120, (second) => ({
      topics: [topicOf('t', at(partitions, second), topic)],
      groups: second > 0 ? [groupOf('g', 1, at(commits, second))] : [],
    }));
    return { ...view.groups.get('g').detail(), findings };
  };

  test('with only a transaction marker left is caught up', () => {
    expect(watch([partitionOf(0, 11)], [commitOf('t', 0, 10, 'none')])).toMatchObject({
      verdict: 'caught_up',
      lag: 0,
      age: { ms: 0 },
      findings: [],
    });
  });

  test('counts no lag where it has no commit, and says that its total is partial', () => {
    const group = watch(
      [partitionOf(0, 1_234_234), partitionOf(1, 5)],
      [commitOf('t', 0, null), commitOf('t', 1, 5)],
    );
    expect(group).toMatchObject({
      lag: 0,
      backlogIsPartial: true,
      partitions: [{ committed: null, lag: null }, { lag: 0 }],
    });
  });

  test('never has a negative lag, and flags commits outside the log', () => {
    const group = watch(
      [partitionOf(0, 10), partitionOf(1, 100, { startOffset: 60 })],
      [commitOf('t', 0, 15), commitOf('t', 1, 20)],
    );
    expect(group.partitions).toMatchObject([
      { lag: 0, beyondEnd: true },
      { lag: 40, expired: 40 },
    ]);
  });

  test('is stuck on the one partition that does not move', () => {
    const group = watch(
      (s) => [partitionOf(0, s * 10), partitionOf(1, 7 + s)],
      (s) => [commitOf('t', 0, s * 10), commitOf('t', 1, 7, 1000)],
    );
    expect(group).toMatchObject({
      verdict: 'stuck',
      stuckOn: { topic: 't', partition: 1, offset: '7' },
      age: { ms: 119_000, basis: 'exact' },
    });
    expect(group.partitions.map(({ stuck }) => stuck)).toEqual([false, true]);
  });

  test('is not blamed for a paused topic', () => {
    expect(watch([partitionOf(0, 100)], [commitOf('t', 0, 5)], { paused: true })).toMatchObject({
      verdict: 'paused',
      findings: [],
    });
  });

  test('is warned before retention takes what it has not read', () => {
    const group = watch([partitionOf(0, 100)], [commitOf('t', 0, 5, 0)], { retentionMs: 130_000 });
    expect(group.expiresInMs).toBe(10_000);
    expect(group.findings.map(({ rule }) => rule)).toContain('retention_risk');
  });
});

describe('a group that commits seldom', () => {
  /** Ten messages arrive a second. `commits` gives the latest second that it has read, or null, at each second. */
  const stuckSeconds = (seconds, commits, createdAt = 0) => {
    const stuck = [];
    const spy = (view) => (view.consumers[0]?.status.verdict === 'stuck' && stuck.push(view.atMs / 1000), []);
    const commitAt = (read) =>
      read === null ? commitOf('t', 0, null) : commitOf('t', 0, 10_000 + read * 10, read * 1000);
    replay(
      seconds,
      (second) => ({
        topics: [topicOf('t', [partitionOf(0, 10_000 + second * 10)])],
        groups: second < createdAt ? [] : [groupOf('g', 1, [commitAt(commits(second))])],
      }),
      [spy],
    );
    return stuck;
  };
  const each = (period, first) => (second) => first + Math.floor((second - first) / period) * period;

  test('is never called stuck if its first commit is seen after 20 seconds', () => {
    expect(stuckSeconds(600, each(120, 20))).toEqual([]);
  });

  test('is never called stuck if it is watched from its start', () => {
    expect(stuckSeconds(600, (second) => (second < 60 ? null : each(60, 60)(second)))).toEqual([]);
  });

  test('is told from a new group that commits at once and then hangs', () => {
    expect(stuckSeconds(50, (second) => (second < 2 ? null : 2), 1)[0]).toBe(42);
  });

  test('is never called stuck wherever between two commits it is first seen', () => {
    for (const first of [1, 5, 30, 60, 119]) expect(stuckSeconds(600, each(120, first))).toEqual([]);
  });

  test('is called stuck without ever committing once its message has waited 15 minutes', () => {
    expect(stuckSeconds(900, () => -60)[0]).toBe(841);
  });

  test('is still found when it does stop', () => {
    expect(stuckSeconds(400, (second) => each(120, 20)(Math.min(second, 140)))[0]).toBeCloseTo(320, -1);
  });

  test('is left alone when its waits vary', () => {
    const moments = [-100, 20, 140, 160, 280, 300, 320, 440];
    expect(stuckSeconds(500, (second) => moments.findLast((moment) => moment <= second))).toEqual([]);
  });

  test('is told from a new group that reads old messages at once and then hangs', () => {
    expect(stuckSeconds(50, (second) => (second < 2 ? -600 : -1), 1).at(-1)).toBe(50);
  });

  test('is told from a group that hung once and then kept pace', () => {
    const commits = (second) => (second < 300 ? 0 : Math.min(second, 320));
    expect(stuckSeconds(365, commits).at(-1)).toBe(365);
  });
});

test('where finishes are not counted, emptying a channel is not taken for work', () => {
  const { view } = replay(12, (second) => ({
    topics: [
      topicOf('t', [], {
        published: 2000,
        channels: [channelOf('c', 0, { finished: null, depth: second < 10 ? 2000 : 3 })],
      }),
    ],
  }));
  expect(view.channels[0].status).toMatchObject({ outRate: 0, verdict: 'no_consumers' });
});

test('a group that goes out of sight with a node leaves the totals unknown, and all is not well', () => {
  const topics = [topicOf('t', [partitionOf(0, 3000)])];
  const { view } = replay(3, (second) =>
    second < 2
      ? { topics, groups: [groupOf('g', 1, [commitOf('t', 0, 0)])] }
      : {
          topics,
          groups: [groupOf('g', 0, [commitOf('t', 0, null)], { problem: 'No answer.' })],
          gaps: [{ source: 'Broker 2', reason: 'It did not answer.' }],
        },
  );
  expect(view.totals.backlog).toBe(null);
  expect(view.groups.get('g').row()).toMatchObject({
    verdict: 'unknown',
    health: 'unknown',
    lag: null,
    clientCount: null,
  });
  expect(headline(view, [])).toContain('did not answer');
});
