import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Collector } from './collector';
import { HistoryStore } from '../history/history-store';
import { renderMetrics } from './prometheus';
import { groupOf, snapshotOf, topicOf } from '@/lib/model/testing/snapshots';
import { temporaryDirectory } from '@/lib/support/testing/temporary-directory';

async function collect(snapshot, directory = temporaryDirectory()) {
  const history = await HistoryStore.open(directory);
  const collector = new Collector({ snapshot }, { history, ownRules: () => [], onError: expect.fail });
  onTestFinished(() => collector.close());
  return collector;
}

test('readers share one sample, and a read after an action gets one that began after it', async () => {
  const answers = [[], [topicOf('new', [])]];
  const snapshot = vi.fn(async () => snapshotOf(Date.now(), { topics: answers.shift() }));
  const collector = await collect(snapshot);
  collector.invalidate();
  await Promise.all(Array.from({ length: 50 }, () => collector.settle()));
  await collector.settle({ eager: true });
  expect([snapshot.mock.calls.length, [...collector.view.topics.keys()]]).toEqual([2, ['new']]);
});

test('a topic that was made again while Sluice was down starts with empty charts', async () => {
  const directory = temporaryDirectory();
  for (const id of ['first', 'second']) {
    const topics = [topicOf('kept', [], { id: 'same' }), topicOf('remade', [], { id })];
    const collector = await collect(async () => snapshotOf(Date.now(), { topics }), directory);
    await collector.settle();
    await collector.close();
  }
  const { memory } = await HistoryStore.open(directory);
  expect(Object.keys(memory.deletions.value)).toEqual(['topic remade']);
});

test('a cluster that falls silent keeps its figures, marked stale, and recovers by itself', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  let down = false;
  const collector = await collect(async () => {
    if (down) throw new Error('Connection refused');
    return snapshotOf(Date.now(), { topics: [topicOf('t', [])] });
  });
  await collector.settle();
  down = true;
  collector.invalidate();
  await collector.settle();
  vi.advanceTimersByTime(10_000);
  expect(collector.findings).toMatchObject([
    { rule: 'cluster_unreachable', message: 'Connection refused', advice: 'Sluice keeps trying.' },
  ]);
  expect(collector.requireView().topics.size).toBe(1);
  expect(renderMetrics([{ id: 'k', collector }])).not.toContain('sluice_topic');
  down = false;
  await vi.waitFor(() => expect(collector.findings).toEqual([]), { timeout: 20_000 });
});

test('a large cluster is sampled seldom while nobody looks, without going stale, and at once when someone does', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const groups = Array.from({ length: 4000 }, (_, index) => groupOf(`g${index}`, 0, []));
  const snapshot = vi.fn(async () => snapshotOf(Date.now(), { groups }));
  const collector = await collect(snapshot);
  await once(collector, 'sample');
  vi.advanceTimersByTime(20_000);
  await once(collector, 'sample');
  const rested = snapshot.mock.calls.length;
  await sleep(2500);
  vi.advanceTimersByTime(9000);
  expect([snapshot.mock.calls.length, collector.stale]).toEqual([rested, false]);
  await Promise.all([once(collector, 'sample'), collector.settle({ attended: true })]);
  await once(collector, 'sample');
  expect(snapshot.mock.calls.length).toBe(rested + 2);
});

test('any group id stays inside its Prometheus label', async () => {
  const collector = await collect(async () =>
    snapshotOf(Date.now(), { groups: [groupOf('a"} 1\n\\', 2, [])] }),
  );
  await collector.settle();
  expect(renderMetrics([{ id: 'k', collector }])).toContain(
    'sluice_group_members{cluster="k",group="a\\"} 1\\n\\\\"} 2\n',
  );
});

test('the usual wait of a consumer outlives a restart', async () => {
  const directory = temporaryDirectory();
  const snapshot = async () => snapshotOf(Date.now(), { groups: [groupOf('g', 1, [])] });
  const before = await collect(snapshot, directory);
  await before.settle();
  before.view.groups.get('g').recallUsualWait(120_000);
  before.invalidate();
  await before.settle();
  await before.close();

  const collector = await collect(snapshot, directory);
  await collector.settle();
  expect(collector.view.groups.get('g').usualWaitMs).toBe(120_000);
});

test('a small cluster that allows it is read afresh, even after a slow sample', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const groups = [];
  const snapshot = async () => {
    vi.advanceTimersByTime(200);
    return snapshotOf(Date.now(), { groups: [...groups], sampling: { onDemand: true, minIntervalMs: 0 } });
  };
  const collector = await collect(snapshot);
  await collector.settle();
  groups.push(groupOf('committed-just-now', 0, []));
  await collector.settle({ eager: true });
  expect([...collector.view.groups.keys()]).toEqual(['committed-just-now']);
});
