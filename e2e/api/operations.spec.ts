import { apiPath } from '../../lib/model/api/client';
import { checkedApi, expect, kafkaOf, nsqReader, numbered, openEvents, test } from './support';

test('each action on a topic or channel shows in the very next read, and in the audit trail', async ({
  sluice,
}) => {
  const api = checkedApi(sluice);
  const topic = 'life';
  const channel = 'work';
  await api('topic.create', { body: { name: topic, partitions: 2, config: { 'retention.ms': '60000' } } });
  await api('channel.create', { topic, body: { name: channel, maxAttempts: 5 } });
  await api('message.publish', { topic, body: numbered(10) });
  await api('message.publish', { topic, body: { messages: [{ value: 'later', delayMs: 600_000 }] } });
  await api('topic.configure', { topic, body: { config: { 'retention.ms': '120000' } } });
  await api('topic.grow', { topic, body: { total: 3 } });
  await api('topic.pause', { topic });
  const detail = await api('topic.get', { topic });
  expect(detail).toMatchObject({
    paused: true,
    partitionCount: 3,
    messages: 11,
    channels: [{ name: channel }],
  });
  expect(detail.config).toContainEqual(expect.objectContaining({ name: 'retention.ms', value: '120000' }));
  await api('topic.resume', { topic });

  const reader = await nsqReader(sluice, topic, channel, () => {});
  await expect
    .poll(() => api('channel.get', { topic, channel }))
    .toMatchObject({ inFlight: 1, clientCount: 1 });
  await api('channel.pause', { topic, channel });
  expect((await api('channel.held', { topic, channel })).messages).toMatchObject([
    { attempts: 1, value: expect.stringMatching(/^m\d/) },
  ]);
  expect(await api('channel.requeue', { topic, channel, body: { which: 'inFlight' } })).toEqual({
    requeued: 1,
  });
  reader.close();

  expect(await api('topic.empty', { topic, dryRun: true })).toMatchObject({
    messages: 11,
    consumers: [{ name: channel, unread: 11 }],
  });
  expect((await api('topic.get', { topic })).messages).toBe(11);
  await api('topic.empty', { topic, reason: 'bad deploy' });
  expect(await api('channel.get', { topic, channel })).toMatchObject({ depth: 0, deferred: 0 });
  const { marks } = await api('history.get', {
    query: { kind: 'topic', name: topic, to: new Date(Date.now() + 1000).toISOString() },
  });
  expect(marks.map(({ label }) => label)).toContain('topic.empty life');
  await api('topic.delete', { topic });
  await expect(api('topic.get', { topic })).rejects.toMatchObject({ status: 404 });

  const { entries } = await api('audit.list', { query: { search: topic } });
  expect(entries.slice(0, 2)).toMatchObject([
    { action: 'topic.delete' },
    { action: 'topic.empty', user: 'local', reason: 'bad deploy', before: { messages: 11 } },
  ]);
  expect(entries.find(({ action }) => action === 'topic.configure')).toMatchObject({
    before: { 'retention.ms': '60000' },
    after: { 'retention.ms': '120000' },
  });
});

test("an action over NSQ's own HTTP API is audited too", async ({ sluice }) => {
  await fetch(`http://${sluice.addresses.nsqHttp}/topic/create?topic=by-wire`, { method: 'POST' });
  await expect
    .poll(async () => (await checkedApi(sluice)('audit.list', { query: { search: 'by-wire' } })).entries)
    .toMatchObject([{ via: 'nsq', action: 'topic.create' }]);
});

test('topics are searched, sorted and paged', async ({ sluice }) => {
  const api = checkedApi(sluice);
  for (const partitions of [1, 3, 2])
    await api('topic.create', { body: { name: `List-${partitions}`, partitions } });
  const query = { search: 'list-', sort: '-partitionCount', limit: 2 };
  const first = await api('topic.list', { query });
  const second = await api('topic.list', { query: { ...query, cursor: first.next } });
  expect([...first.topics, ...second.topics].map(({ name }) => name)).toEqual(['List-3', 'List-2', 'List-1']);
  expect([first.total, second.next]).toEqual([3, null]);
  expect((await api('name.search', { query: { text: 'list-2' } })).results).toEqual([
    { kind: 'topic', name: 'List-2', cluster: 'local' },
  ]);
});

test('any group id survives a URL, and a reset can be previewed and undone', async ({ sluice }) => {
  const api = checkedApi(sluice);
  const topic = 'resets';
  await api('topic.create', { body: { name: topic } });
  await api('message.publish', { topic, body: numbered(10) });
  await Promise.all(
    ['dc-1/pending', '..', '.', '~.', '100%', '%2F', 'a b?#é'].map(async (group) => {
      const admin = kafkaOf(sluice).admin();
      await admin.connect();
      await admin.setOffsets({ groupId: group, topic, partitions: [{ partition: 0, offset: '4' }] });
      await admin.disconnect();
      expect(await api('group.get', { group })).toMatchObject({ id: group, lag: 6 });
    }),
  );

  await expect(api('group.reset', { group: 'typo', body: { to: 'earliest', topic } })).rejects.toMatchObject({
    status: 404,
  });
  const group = 'dc-1/pending';
  const lag = async () => (await api('group.get', { group })).lag;
  expect(await api('group.reset', { group, dryRun: true, body: { to: 'shift', by: 99 } })).toMatchObject({
    skipped: 6,
    partitions: [{ before: '4', after: '10', clamped: true }],
  });
  expect(await lag()).toBe(6);
  const { undo, replayed } = await api('group.reset', { group, body: { to: 'earliest' } });
  expect([replayed, await lag()]).toEqual([4, 10]);
  await api('group.reset', { group, body: undo });
  expect(await lag()).toBe(6);
  expect(
    (await api('message.browse', { topic, query: { from: `group:${group}`, limit: 1 } })).messages[0].value,
  ).toBe('m4');
  expect((await api('message.get', { topic, partition: 0, offset: 3 })).consumers).toContainEqual({
    kind: 'group',
    name: group,
    state: 'passed',
  });
  await api('group.delete', { group: '..' });
  expect((await api('group.list', { query: { topic } })).total).toBe(6);
});

test('a stopped node is previewed, reported and recovered from', async ({ launch }) => {
  const sluice = await launch({ args: ['--headless'] });
  const api = checkedApi(sluice);
  await api('topic.create', { body: { name: 'lone', partitions: 3, replicas: 1 } });
  await api('topic.create', { body: { name: 'safe', partitions: 3 } });
  expect(await api('node.stop', { node: 2, dryRun: true })).toMatchObject({
    leadersMoved: 1,
    offline: { count: 1 },
    belowMinimum: { count: 0 },
  });
  await api('node.stop', { node: 2 });

  expect((await api('finding.list')).findings.map(({ rule }) => rule)).toEqual([
    'node_down',
    'partitions_offline',
    'under_replicated',
  ]);
  const map = await api('partition.list', { query: { problems: true } });
  expect(map.partitions.map(({ state }) => state)).toEqual(['offline', ...Array(3).fill('underReplicated')]);
  expect((await api('placement.list')).topics.map(({ topic }) => topic)).toEqual(['lone', 'safe']);
  expect(await api('message.browse', { topic: 'lone' })).toMatchObject({
    complete: false,
    problems: [expect.stringContaining('Offline')],
  });
  expect((await api('event.list')).events.map(({ kind }) => kind)).toContain('election');
  expect(await api('node.get', { node: 2 })).toMatchObject({ up: false, health: 'critical' });

  await api('node.start', { node: 2 });
  await expect.poll(() => api('cluster.overview')).toMatchObject({ health: 'ok', findings: [] });
});

test('the live stream sends each watched answer, and then what changes', async ({ sluice }) => {
  const watch = [apiPath('topic.get', { cluster: 'local', topic: 'watched' }), apiPath('session.get', {})];
  const seen = [];
  for await (const { data } of await openEvents(sluice, 'live.watch', { query: { watch } })) {
    if (seen.length === 0) await checkedApi(sluice)('topic.create', { body: { name: 'watched' } });
    seen.push(...data.changes.map(({ path, status }) => [watch.indexOf(path), status]));
    if (seen.length >= 3) break;
  }
  expect(seen).toEqual([
    [0, 404],
    [1, 200],
    [0, 200],
  ]);
});
