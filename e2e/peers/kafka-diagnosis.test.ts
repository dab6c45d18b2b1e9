/** What Sluice may claim of real Kafka. The waits of a minute and more are in the drills. */
import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { button, dialog, rows, submit, visit } from '../journeys/support/console';
import { startSluice } from '../support/sluice';
import { accessibilityProblems, expectPage, openPage, screenshot } from './support/browser';
import { clusterApi, soon } from './support/cluster-contract';
import { kafkaHas, login, startKafka } from './support/kafka-cluster';
import { background, kafkaTool } from './support/processes';

let kafka, client, sluice, api;

beforeAll(async () => {
  kafka = await startKafka({ secured: true, racks: ['a', 'b', 'b'] });
  client = new Kafka({ brokers: kafka.brokers, logLevel: logLevel.NOTHING, retry: { retries: 10 } });
  const settings = {
    brokers: kafka.saslBrokers,
    tls: { ca: kafka.tls.ca },
    sasl: { mechanism: 'PLAIN', ...login },
  };
  sluice = await startSluice({ config: { clusters: [{ id: 'kafka', kafka: settings }] } });
  api = clusterApi(sluice, 'kafka');
  await soon(async () => expect((await api.call('node.list')).nodes.filter(({ up }) => up)).toHaveLength(3));
}, 400_000);
afterAll(() => Promise.all([sluice?.stop(), kafka?.stop()]));

const create = (name, more) => api.call('topic.create', { body: { name, ...more } });
const group = (id) => api.call('group.get', { group: id });

it('does not call the only controller safe to stop, and counts the racks in', async () => {
  await create('spread', { partitions: 3 });
  await soon(async () =>
    expect(await api.call('node.list')).toMatchObject({
      quorum: { leader: 1, voters: [{ id: 1, up: true }] },
      nodes: [
        { rack: 'a', controller: 'active', safeToStop: false },
        { rack: 'b', controller: null, safeToStop: true },
        { rack: 'b', controller: null, safeToStop: true },
      ],
    }),
  );
  expect((await api.call('node.get', { node: 2 })).ifStopped.rack).toEqual({
    name: 'b',
    nodes: [2, 3],
    safeToStop: false,
  });

  const page = await openPage(sluice);
  await visit(page, '/clusters/kafka/nodes');
  await expectPage(rows(page, 'Controllers')).toContainText('Active');
  await screenshot(page, 'nodes');
  await visit(page, '/clusters/kafka/nodes/1');
  await expectPage(page.getByText('It is the only controller')).toBeVisible();
  expect(await accessibilityProblems(page)).toEqual([]);
  await screenshot(page, 'node');
});

it('counts a partition with no commit, in the lag and in a reset, and lets an operator skip its first message', async () => {
  const [topic, id] = ['fresh', 'fresh-readers'];
  await create(topic, { partitions: 2 });
  const messages = Array.from({ length: 40 }, (_, index) => ({ partition: index % 2, value: `${index}` }));
  await api.call('message.publish', { topic, body: { messages } });
  const consumer = client.consumer({ groupId: id, maxWaitTimeInMs: 200 });
  onTestFinished(() => consumer.disconnect());
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({
    eachBatchAutoResolve: false,
    eachBatch: async ({ batch, pause, resolveOffset }) =>
      void (batch.partition === 1 ? pause() : resolveOffset(batch.lastOffset())),
  });
  await soon(async () =>
    expect(await group(id)).toMatchObject({
      lag: 20,
      partitions: [{ committed: '20' }, { committed: null, lag: 20, next: '0' }],
    }),
  );
  await consumer.disconnect();
  await soon(async () => expect(await group(id)).toMatchObject({ clientCount: 0, lag: 20 }));
  expect(await api.preview('group.reset', { group: id, body: { to: 'latest' } })).toMatchObject({
    skipped: 20,
    partitions: [{ before: '20' }, { before: null, after: '20' }],
  });

  const page = await openPage(sluice);
  await visit(page, `/clusters/kafka/groups/${id}`);
  await button(page, 'Skip one message of partition 1').click();
  await expectPage(dialog(page)).toContainText('It skips 1 message.');
  await screenshot(page, 'skip');
  await submit(page, 'Skip message');
  expect((await group(id)).partitions).toMatchObject([{ committed: '20' }, { committed: '1', lag: 19 }]);
});

it('applies an armed skip once the members have stopped, and not before', async () => {
  const [topic, id] = ['armed', 'armed-readers'];
  await create(topic, { partitions: 1 });
  await api.call('message.publish', { topic, body: { messages: [{ value: 'poison' }, { value: 'fine' }] } });
  const consumer = client.consumer({ groupId: id, maxWaitTimeInMs: 200 });
  onTestFinished(() => consumer.disconnect());
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({ eachBatchAutoResolve: false, eachBatch: async ({ pause }) => void pause() });
  await soon(async () =>
    expect(await group(id)).toMatchObject({ clientCount: 1, partitions: [{ next: '0' }] }),
  );

  const page = await openPage(sluice);
  await visit(page, `/clusters/kafka/groups/${id}`);
  await button(page, 'Skip one message of partition 0').click();
  await expectPage(dialog(page)).toContainText('1 active member');
  await screenshot(page, 'arm');
  await submit(page, 'Arm it');
  await expectPage(page.getByText('A reset is armed.')).toBeVisible();
  expect((await group(id)).partitions).toMatchObject([{ committed: null }]);
  await consumer.disconnect();
  await expectPage(page.getByText('The armed reset was applied.')).toBeVisible();
  await soon(async () => expect((await group(id)).partitions).toMatchObject([{ committed: '1' }]));
});

it('draws a transactional producer on the flow map', async () => {
  await create('ledger');
  const producer = client.producer({
    transactionalId: 'bookkeeper',
    createPartitioner: Partitioners.DefaultPartitioner,
  });
  onTestFinished(() => producer.disconnect());
  await producer.connect();
  const transaction = await soon(() => producer.transaction());
  await transaction.send({ topic: 'ledger', messages: [{ value: 'entry' }] });
  await soon(async () =>
    expect((await api.call('flow.get')).edges).toContainEqual({
      from: 'producer bookkeeper',
      to: 'topic ledger',
      rate: null,
      inferred: null,
    }),
  );
  await transaction.commit();
});

it('names the message behind a transaction’s marker as the next one', async () => {
  const topic = 'marked';
  await create(topic);
  const producer = client.producer({
    transactionalId: 'marker',
    createPartitioner: Partitioners.DefaultPartitioner,
  });
  onTestFinished(() => producer.disconnect());
  await producer.connect();
  for (const value of ['read', 'poison']) {
    const transaction = await soon(() => producer.transaction());
    await transaction.send({ topic, messages: [{ value }] });
    await transaction.commit();
  }
  const admin = client.admin();
  await admin.setOffsets({ groupId: 'marked', topic, partitions: [{ partition: 0, offset: '1' }] });
  await admin.disconnect();
  await soon(async () =>
    expect((await group('marked')).partitions).toMatchObject([{ committed: '1', next: '2' }]),
  );
});

it.runIf(kafkaHas.newGroupProtocol)(
  'keeps every group listed when one reads a topic that Sluice may not describe',
  async () => {
    await create('secret');
    const rule = {
      principal: `User:${login.username}`,
      operation: 'describe',
      permission: 'deny',
      resourceType: 'topic',
      resourceName: 'secret',
    };
    const args = ['--bootstrap-server', kafka.brokers[0], '--topic', 'secret', '--group', 'curious'];
    background(
      'java',
      kafkaTool('org.apache.kafka.tools.consumer.ConsoleConsumer', [
        ...args,
        '--consumer-property',
        'group.protocol=consumer',
      ]),
    );
    await soon(async () => expect((await group('curious')).partitions[0].owner).not.toBe(null));
    const admin = client.admin();
    // Enough to put some on each coordinator.
    for (let index = 0; index < 6; index++)
      await admin.setOffsets({
        groupId: `plain-${index}`,
        topic: 'spread',
        partitions: [{ partition: 0, offset: '0' }],
      });
    await admin.disconnect();

    await api.call('acl.create', { body: rule });
    onTestFinished(() => api.call('acl.delete', { body: rule }));
    await soon(async () =>
      expect((await api.call('finding.list')).findings).toContainEqual(
        expect.objectContaining({ rule: 'incomplete_view', message: expect.stringContaining('curious') }),
      ),
    );
    expect(await group('curious')).toMatchObject({
      verdict: 'unknown',
      state: 'Stable',
      clientCount: null,
      lag: null,
    });
    const { groups } = await api.call('group.list', { query: { search: 'plain-' } });
    expect(groups.map(({ lag }) => lag)).toEqual(Array(6).fill(0));
  },
);

it('keeps the groups of a dead coordinator listed, and says that the quorum went with it', async () => {
  const listed = async () => (await api.call('group.list', { query: { search: 'plain-' } })).groups;
  const before = await listed();
  await kafka.kill(1);
  await soon(async () =>
    expect((await api.call('finding.list')).findings.slice(0, 2)).toMatchObject([
      { rule: 'node_down', severity: 'critical', message: expect.stringContaining('no majority') },
      { rule: 'quorum_lost', cause: 'node 1' },
    ]),
  );
  const after = await listed();
  expect(after).toHaveLength(before.length);
  if (before.length > 0)
    expect(after).toContainEqual(expect.objectContaining({ state: 'Unknown', health: 'unknown', lag: null }));
  expect((await api.call('cluster.get')).totals.backlog).toBe(null);
});
