/** Data directories as released versions left them. Never edit one: a new format gets a fixture of its own. */
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { expect, test } from './support';
import { ask } from '../../bench/kafka-load';
import { Metadata } from '../../lib/wire/kafka/schemas/cluster';
import { InitProducerId } from '../../lib/wire/kafka/schemas/log';

const TOKEN = 'sluice_2fsAWygnTUJA1rP-JSWR1BSockKl3oL7GPFtjIv5rqs';

async function open(launch, fixture) {
  const sluice = await launch({ args: ['--headless'] });
  await sluice.kill();
  rmSync(sluice.dataDirectory, { recursive: true });
  cpSync(`e2e/fixtures/${fixture}`, sluice.dataDirectory, { recursive: true });
  await sluice.start();
  const client = sluice.apiWith({ authorization: `Bearer ${TOKEN}` });
  const call = (name, target = {}) => client.call(name, { cluster: 'local', ...target });
  const messages = async (topic, partition) =>
    (await call('message.browse', { topic, query: { from: 'earliest', partition } })).messages;
  return { sluice, call, messages };
}

test('a directory of format 1, left by kill -9 with a node stopped, opens whole', async ({ launch }) => {
  const { sluice, call, messages } = await open(launch, 'format-1');
  const topic = 'orders';

  expect((await call('topic.list')).topics.map(({ name }) => name)).toEqual([
    'copies',
    'fleeting',
    'orders',
    'prices',
  ]);
  expect(await messages(topic, 0)).toMatchObject([
    {
      key: 'a',
      value: 'finished',
      headers: [
        { name: 'h', value: '1' },
        { name: 'h', value: null },
      ],
    },
    { key: 'b', value: 'dead' },
    { key: 'c', value: 'deferred' },
    { key: 'c', value: 'blocked' },
    { key: 'd', value: null },
  ]);
  expect((await messages(topic, 1)).map(({ value }) => value)).toEqual([
    'x'.repeat(2000),
    'y'.repeat(1000),
    { base64: '/wA=' },
  ]);
  expect(await messages('prices', 0)).toMatchObject([{ offset: '1', key: 'tea', value: '2' }]);
  expect(await call('channel.get', { topic, channel: 'billing' })).toMatchObject({
    depth: 2,
    deferred: 1,
    dead: 1,
    blocked: 1,
  });
  expect(await call('channel.get', { topic, channel: 'shipping' })).toMatchObject({ paused: true, depth: 8 });
  expect((await call('group.get', { group: 'readers' })).partitions).toMatchObject([
    { committed: '5' },
    { committed: '2' },
  ]);

  expect(await call('job.get', { job: 'first-copy' })).toMatchObject({ state: 'done', copied: 1 });
  expect((await call('alert.list')).rules).toMatchObject([{ name: 'deep', value: 1000 }]);
  expect((await call('audit.list')).entries).toContainEqual(
    expect.objectContaining({ action: 'node.stop', reason: 'A new disk' }),
  );
  await call('login.password', { body: { name: 'admin', password: 'a-fixture-password' } });

  expect((await call('node.list')).nodes.map(({ up }) => up)).toEqual([true, true, false]);
  await call('node.start', { node: 3 });
  await expect.poll(async () => (await call('topic.get', { topic })).underReplicated).toBe(0);

  // The migration is saved: the next start reads format 2, and an older version is turned away.
  await sluice.restart('SIGKILL');
  expect(JSON.parse(readFileSync(`${sluice.dataDirectory}/sluice.json`, 'utf8')).format).toBe(2);
  expect(await call('channel.get', { topic, channel: 'billing' })).toMatchObject({ depth: 2, dead: 1 });
});

test('a directory of format 2, left by kill -9 amid a transaction and a move, opens whole', async ({
  launch,
}) => {
  const { sluice, call, messages } = await open(launch, 'format-2');
  const values = async () => (await messages('ledger', 0)).map(({ value }) => value);
  // A new producer aborts the open transaction, unless its timeout has done so.
  await ask(sluice.addresses.kafka[0], InitProducerId, {
    transactionalId: 'teller',
    transactionTimeoutMs: 1000,
  });
  await expect.poll(values).toEqual(['committed', 'plain']);
  expect((await call('group.get', { group: 'copier' })).partitions).toMatchObject([{ committed: '3' }]);
  expect(await call('channel.get', { topic: 'orders', channel: 'billing' })).toMatchObject({
    depth: 2,
    dead: 1,
  });
  expect(JSON.stringify(await call('subject.get', { subject: 'ledger-value' }))).toContain('Entry');

  await call('node.start', { node: 3 });
  await expect
    .poll(
      async () =>
        (await ask(sluice.addresses.kafka[0], Metadata, { topics: [{ name: 'ledger' }] })).topics[0]
          .partitions,
    )
    .toMatchObject([{ replicas: [3, 2] }]);
  expect(await values()).toEqual(['committed', 'plain']);
});
