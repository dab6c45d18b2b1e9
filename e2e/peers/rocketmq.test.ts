import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { button, dialog, field, goTo, heading, link, rows, submit, visit } from '../journeys/support/console';
import { startSluice } from '../support/sluice';
import { accessibilityProblems, expectPage, openPage, screenshot } from './support/browser';
import { clusterApi, clusterContract, soon } from './support/cluster-contract';
import { rocketKeys, startRocket } from './support/rocketmq-cluster';

let rocket, sluice, api;

beforeAll(async () => {
  rocket = await startRocket({ masters: ['broker-a', 'broker-b'] });
  sluice = await startSluice({ args: ['--broker', '--rocketmq', rocket.nameServer] });
  api = clusterApi(sluice, 'rocketmq');
  await soon(async () => expect((await api.call('cluster.get')).totals.nodesUp).toBe(2));
}, 300_000);
afterAll(() => Promise.all([sluice?.stop(), rocket?.stop()]));

const create = (name, partitions) => api.call('topic.create', { body: { name, partitions } });

function consumer(...args) {
  const client = rocket.client(...args);
  onTestFinished(client.stop);
  return client;
}

const groupIs = (group, expected, timeout?) =>
  soon(async () => {
    const detail = await api.call('group.get', { group });
    expect(detail).toMatchObject(expected);
    return detail;
  }, timeout);

describe('the contract', () =>
  clusterContract(() => api, { channels: false, log: false, empties: false, names: { separator: '-' } }));

it('reads all three compressions, finds by key, tag and both ids, and creates no group', async () => {
  const topic = 'packed';
  await create(topic, 4);
  const producers = ['ZLIB', 'LZ4', 'ZSTD'].map((compression) =>
    rocket.client('produce', topic, compression, 2, 20_000),
  );
  await Promise.all(producers.map(({ ended }) => ended));
  const { messages, complete } = await api.call('message.browse', {
    topic,
    query: { from: 'earliest', header: 'TAGS=odd', text: 'ééé' },
  });
  expect([messages.map(({ value }) => value).sort(), complete]).toEqual([
    ['LZ4', 'ZLIB', 'ZSTD'].map((name) => `${name} 1 ${'é'.repeat(10_000)}`),
    true,
  ]);

  const [key, , id, offsetId] = producers[1].lines.at(-1).split(' ');
  const find = async (key) =>
    (await api.call('message.find', { topic, query: { key } })).messages
      .map(({ value }) => value.split(' ')[0])
      .sort();
  expect([await find(key), await find(id), await find(offsetId), await find('nobody')]).toEqual([
    ['LZ4', 'ZLIB', 'ZSTD'],
    ['LZ4'],
    ['LZ4'],
    [],
  ]);
  expect((await api.call('group.list')).groups).toEqual([]);
});

it('publishes a key to the queue that the Java client gives it', async () => {
  const topic = 'keyed';
  await create(topic, 7);
  await rocket.client('produce', topic, 'ZLIB', 20, 2).ended;
  const { messages: theirs } = await api.call('message.browse', { topic });
  const { messages: ours } = await api.call('message.publish', {
    topic,
    body: { messages: theirs.map(({ key }) => ({ key, value: 'again' })) },
  });
  expect(theirs).toHaveLength(20);
  expect(ours.map(({ partition }) => partition)).toEqual(theirs.map(({ partition }) => partition));
});

it('names the message that blocks an ordered consumer, and skips it from the page while the consumer runs', async () => {
  const [topic, group] = ['ordered', 'ledger'];
  await create(topic, 1);
  await api.publish(topic, 'one', 'two', 'poison', 'four');
  const { lines } = consumer('ordered', topic, group, 'poison');
  await groupIs(
    group,
    { verdict: 'stuck', lag: 2, clientCount: 1, stuckOn: { topic, partition: 0, offset: '2' } },
    120_000,
  );

  const page = await openPage(sluice);
  await visit(page, '/clusters/rocketmq');
  await screenshot(page, 'rocket-overview');
  await link(page, group).first().click();
  await expectPage(heading(page)).toHaveText(group);
  await link(page, 'Open the message').click();
  await expectPage(page.getByRole('region', { name: 'Partition 0, offset 2' })).toContainText('poison');
  await screenshot(page, 'rocket-message');
  await page.goBack();
  await page.getByRole('button', { name: /^Skip/ }).first().click();
  await expectPage(dialog(page)).toContainText(/skips 1 message/);
  await screenshot(page, 'rocket-skip');
  await dialog(page)
    .getByRole('button', { name: /^(Reset offsets|Skip)/ })
    .click();
  await soon(() => expect(lines).toContain('ordered four'));
  await groupIs(group, { lag: 0 });
  expect(await accessibilityProblems(page)).toEqual([]);
  await goTo(page, 'Brokers');
  await expectPage(rows(page, 'Nodes')).toHaveCount(2);
  await screenshot(page, 'rocket-brokers');
  await goTo(page, 'Flow');
  await page.getByTestId(`rf__node-group ${group}`).click();
  await expectPage(page.getByRole('region', { name: 'Selection' })).toContainText(/Upstream.*ordered/);
  await screenshot(page, 'rocket-flow');
});

it('shows a group’s dead letters as its own, and replays them to that group alone, once', async () => {
  const topic = 'mails';
  await create(topic, 2);
  await api.publish(topic, 'fine', 'bad', 'bad');
  const [failing, bystander] = [
    consumer('concurrent', topic, 'sender', 'bad'),
    consumer('concurrent', topic, 'archive', 'none'),
  ];
  await groupIs('sender', { dead: 2 });
  await groupIs('archive', { dead: 0, lag: 0 });
  await failing.stop();
  const mended = consumer('concurrent', topic, 'sender', 'none');

  const page = await openPage(sluice);
  await visit(page, '/clusters/rocketmq/groups/sender');
  await button(page, 'Replay').click();
  await field(page, 'At most').fill('1');
  await expectPage(dialog(page)).toContainText('This delivers 1 dead letter again');
  await screenshot(page, 'rocket-replay');
  await submit(page, 'Replay');
  const call = { group: 'sender', body: {} };
  const { seen } = await api.preview('group.replayDead', call);
  expect([
    await api.call('group.replayDead', { ...call, seen }),
    await api.call('group.replayDead', { ...call, seen }),
  ]).toEqual([{ replayed: 1 }, { replayed: 0 }]);
  await soon(() => expect(mended.lines).toEqual(['started', 'mails bad', 'mails bad']));
  expect(bystander.lines).toHaveLength(4);
  await groupIs('sender', { dead: 0 });
  await screenshot(page, 'rocket-group');

  await visit(page, '/clusters/rocketmq/topics/keyed?tab=messages&view=lookUp&id=order-3');
  await expectPage(rows(page, 'Messages found')).toHaveCount(2);
  await screenshot(page, 'rocket-look-up');
  expect(await accessibilityProblems(page)).toEqual([]);
});

it('pauses a group, and rewinds it after a preview', async () => {
  const [topic, group] = ['paused', 'patient'];
  await create(topic, 2);
  await api.publish(topic, 'a', 'b');
  const { lines } = consumer('concurrent', topic, group, 'none');
  await soon(() => expect(lines).toHaveLength(3));
  await soon(async () => {
    const { partitions } = await api.call('group.get', { group });
    expect(partitions.filter((row) => row.topic === topic).map(({ committed }) => committed)).toEqual([
      '1',
      '1',
    ]);
  });
  await api.call('group.pause', { group });
  await api.publish(topic, 'c', 'd');
  await groupIs(group, { verdict: 'paused', lag: 2 });
  expect(lines).toHaveLength(3);
  const reset = { group, body: { to: 'earliest', topic } };
  const { replayed, seen } = await api.preview('group.reset', reset);
  expect(replayed).toBe(2);
  await api.call('group.reset', { ...reset, seen });
  await api.call('group.resume', { group });
  await soon(() =>
    expect(lines.slice(3).sort()).toEqual(['a', 'b', 'c', 'd'].map((body) => `paused ${body}`)),
  );
});

it('copies to another kind of cluster and back', async () => {
  const local = clusterApi(sluice, 'local');
  await Promise.all([local.call('topic.create', { body: { name: 'keyed' } }), create('returned', 2)]);
  for (const [from, destination] of [
    [api, { cluster: 'local', topic: 'keyed' }],
    [local, { cluster: 'rocketmq', topic: 'returned' }],
  ]) {
    const { id } = await from.call('job.copy', { topic: 'keyed', body: { destination } });
    await soon(async () =>
      expect(await from.call('job.get', { job: id })).toMatchObject({ state: 'done', copied: 40 }),
    );
  }
  expect(
    (await api.call('message.browse', { topic: 'returned', query: { key: 'order-3', header: 'TAGS=odd' } }))
      .messages,
  ).toHaveLength(1);
});

it('keeps a dead broker listed, with what it held unknown, and goes on when it is back', async () => {
  await rocket.kill('broker-b');
  await soon(async () =>
    expect((await api.call('finding.list')).findings).toContainEqual(
      expect.objectContaining({ rule: 'node_down', subject: 'node broker-b' }),
    ),
  );
  expect(await api.call('topic.get', { topic: 'keyed' })).toMatchObject({ messages: null, offline: 3 });
  expect((await api.call('message.browse', { topic: 'keyed' })).complete).toBe(false);
  await Promise.all([rocket.start('broker-b'), rocket.kill('names').then(() => rocket.start('names'))]);
  await soon(
    async () =>
      expect(await api.call('topic.get', { topic: 'keyed' })).toMatchObject({ messages: 40, offline: 0 }),
    120_000,
  );
});

it('is added in the browser, with TLS and signed requests', async () => {
  const signed = await startRocket({ signed: true });
  onTestFinished(signed.stop);
  const page = await openPage(sluice);
  await visit(page, '/clusters');
  await button(page, 'Add a cluster').click();
  await field(page, 'Kind').selectOption('RocketMQ');
  await field(page, 'Name').fill('Signed');
  await field(page, 'Name servers').fill(signed.nameServer);
  await field(page, 'Use TLS').first().check();
  await field(page, 'Certificate authority').fill(signed.certificate);
  await field(page, 'Name in its certificate').fill('localhost');
  await field(page, 'Access key').fill(rocketKeys.accessKey);
  await field(page, 'Secret key').fill('wrong');
  await button(page, 'Test connection').click();
  await expectPage(dialog(page)).toContainText('refused the signature');
  await field(page, 'Secret key').fill(rocketKeys.secretKey);
  await button(page, 'Test connection').click();
  await submit(page, 'Save');
  const added = clusterApi(sluice, 'signed');
  await added.call('topic.create', { body: { name: 'secured' } });
  await added.publish('secured', 'hello');
  expect((await added.call('message.browse', { topic: 'secured' })).messages).toMatchObject([
    { value: 'hello' },
  ]);
});

it('masks a masked topic’s dead letters, and lets nobody probe it through the index', async () => {
  const guarded = await startSluice({
    args: ['--headless', '--rocketmq', rocket.nameServer],
    config: { masking: [{ topics: ['keyed', 'mails'], fields: ['card'] }] },
  });
  onTestFinished(() => guarded.stop());
  const staff = clusterApi(
    { api: guarded.apiWith(await guarded.bearer('staff', [{ role: 'reader' }])) },
    'rocketmq',
  );
  await expect(
    staff.call('message.find', { topic: 'keyed', query: { key: 'order-3' } }),
  ).rejects.toMatchObject({ status: 403 });
  const { messages } = await staff.call('message.browse', { topic: '%DLQ%sender' });
  expect(messages.map(({ value }) => value === 'bad')).toEqual([false, false]);
});

it('shows a role that is limited to a topic the groups that read it, retries and all', async () => {
  const guarded = await startSluice({ args: ['--headless', '--rocketmq', rocket.nameServer] });
  onTestFinished(() => guarded.stop());
  const grants = [{ role: 'operator', topics: ['mails'] }];
  const team = clusterApi({ api: guarded.apiWith(await guarded.bearer('team', grants)) }, 'rocketmq');
  expect((await team.call('group.list')).groups.map(({ id }) => id).sort()).toEqual(['archive', 'sender']);
  await team.preview('group.replayDead', { group: 'sender', body: {} });
});
