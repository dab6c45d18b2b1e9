import { expect, test } from 'vitest';
import { channelOf, nodeOf, partitionOf, snapshotOf, topicOf } from '@/lib/model/testing/snapshots';
import { temporaryDirectory } from '@/lib/support/testing/temporary-directory';
import { ClusterView } from '../collecting/cluster-view';
import { FindingBook } from '../diagnosis/findings';
import { recoveryOf } from '../diagnosis/recovery';
import { HistoryStore } from '../history/history-store';
import { accountOf, measureRates } from './account';
import { ChangeLog } from './change-log';
import { episodesShown } from './incident-log';

const START_MS = Date.parse('2027-01-08T02:10:00Z');

/** Samples a channel once a second. Each client finishes up to 20 messages a second. */
async function watch(seconds, at) {
  const directory = temporaryDirectory();
  const history = await HistoryStore.open(directory);
  const [view, book, recentChanges] = [new ClusterView(), new FindingBook(), new ChangeLog()];
  let [published, finished, before] = [0, 0, []];
  for (let second = 0; second <= seconds; second++) {
    const { rate = 40, clients = 4, retentionMs = 86_400_000, ...cluster } = at(second);
    published += rate;
    finished = Math.min(published, finished + 20 * clients);
    const channels = [channelOf('billing', clients, { depth: published - finished, finished })];
    const topics = [topicOf('orders', [partitionOf(0, published)], { channels, retentionMs })];
    const atMs = START_MS + second * 1000;
    view.update(snapshotOf(atMs, { topics, ...cluster }), {
      atMs,
      elapsedMs: second && 1000,
      broken: !second,
    });
    book.review(view, []);
    recentChanges.follow(view, before, []);
    before = topics;
    await history.record(view.everything(), atMs, atMs);
    const watched = {
      view,
      findings: book.findings,
      recentChanges,
      recoveryOf: (each) => recoveryOf(each, view),
    };
    for (const ended of history.incidents.review(watched, atMs))
      history.incidents.noteRates(ended, await measureRates(ended, history, atMs));
  }
  await history.save(view.atMs);
  const reopened = await HistoryStore.open(directory);
  const { episodes } = reopened.incidents;
  return { episodes, incident: await accountOf('local', episodes, reopened) };
}

const during = (second, from, to) => second >= from && second < to;

test('an incident outlives its finding and a restart, and says that the consumers moved', async () => {
  const { incident } = await watch(600, (second) => ({
    clients: during(second, 240, 400) ? (second < 245 ? 3 : 1) : 4,
    retentionMs: second < 200 ? 86_400_000 : 172_800_000,
  }));
  expect(incident).toMatchObject({
    finding: { rule: 'consumer_falling_behind', recovery: 'It is keeping up again.' },
    until: expect.any(String),
    summary: 'Consumers fell from 4 to 1 at 02:14 UTC; publishing was steady.',
  });
  expect(incident.changes.map(({ message }) => message)).toEqual([
    'The retention of topic orders went from 1d 0h to 2d 0h.',
    '1 client left channel orders/billing, which then had 3.',
    '2 clients left channel orders/billing, which then had 1.',
    '3 clients joined channel orders/billing, which then had 4.',
  ]);
});

test('a surge is laid to publishing, and not to a deploy that had been made good', async () => {
  const { incident } = await watch(600, (second) => ({
    clients: during(second, 100, 110) ? 3 : 4,
    rate: during(second, 240, 360) ? 120 : 40,
  }));
  expect(incident.summary).toBe('Publishing rose from 40 to 120 a second.');
});

test('trouble from the first sample on is not called steady', async () => {
  const { incident } = await watch(200, (second) => ({ clients: second < 60 ? 0 : 4 }));
  expect(incident.summary).toBe('There is too little history to tell whether publishing changed.');
});

test('a finding that is back within a minute is the same episode, and a later one is another', async () => {
  const isDown = (second) => [10, 40, 200].some((from) => during(second, from, from + 15));
  const { episodes } = await watch(240, (second) => ({
    nodes: [nodeOf(1), nodeOf(2), nodeOf(3), nodeOf(4, { up: !isDown(second) })],
  }));
  const spans = episodes.map(({ sinceMs, lastSeenMs }) =>
    [sinceMs, lastSeenMs].map((atMs) => (atMs - START_MS) / 1000),
  );
  expect(spans).toEqual([
    [10, 55],
    [200, 215],
  ]);
  expect(episodes[0].incident).not.toBe(episodes[1].incident);
});

test('a viewer of other topics sees none of it', async () => {
  const { episodes } = await watch(60, () => ({ clients: 0 }));
  expect(episodesShown(episodes, (topic) => topic === 'orders')).toHaveLength(1);
  expect(episodesShown(episodes, (topic) => topic !== 'orders')).toEqual([]);
});
