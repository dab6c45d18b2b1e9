import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { kafkaCluster } from '@/lib/clusters/kafka/kafka-cluster';
import {
  button,
  choose,
  confirm,
  dialog,
  fact,
  field,
  goTo,
  link,
  openTab,
  rows,
  submit,
  visit,
} from '../journeys/support/console';
import { startSluice } from '../support/sluice';
import { accessibilityProblems, expectPage, openPage } from './support/browser';
import { clusterApi, clusterContract, soon } from './support/cluster-contract';
import { kafkaHas, login, startKafka } from './support/kafka-cluster';
import { kafkaTool, run } from './support/processes';
import { kcat } from './support/tools';

const mechanism = kafkaHas.scram ? 'SCRAM-SHA-512' : 'PLAIN';
let kafka, client, sluice, api;

beforeAll(async () => {
  kafka = await startKafka({ secured: true });
  client = new Kafka({ brokers: kafka.brokers, logLevel: logLevel.NOTHING, retry: { retries: 10 } });
  // Everything below goes through SASL over TLS.
  const settings = {
    brokers: kafka.saslBrokers,
    tls: { ca: kafka.tls.ca },
    sasl: { mechanism, ...login },
  };
  sluice = await startSluice({ config: { broker: true, clusters: [{ id: 'kafka', kafka: settings }] } });
  api = clusterApi(sluice, 'kafka');
  await soon(async () => expect((await api.call('node.list')).nodes.filter(({ up }) => up)).toHaveLength(3));
}, 400_000);
afterAll(() => Promise.all([sluice?.stop(), kafka?.stop()]));

const create = (name, more) => api.call('topic.create', { body: { name, ...more } });
const values = async (topic) =>
  (await api.call('message.browse', { topic, query: { from: 'earliest' } })).messages.map(
    ({ value }) => value,
  );
/** Brokers name a new leader before it serves. An end offset is known only once it does. */
const untilServed = (topic, expected) =>
  soon(async () => {
    const { partitions } = await api.call('topic.get', { topic });
    expect(partitions).toMatchObject(expected);
    expect(partitions.map(({ endOffset }) => endOffset)).not.toContain(null);
  });
const sampledAtMs = async () => Date.parse((await api.call('cluster.get')).sampledAt);
const javaTool = (mainClass, args) => run('java', kafkaTool(mainClass, args));
const groupsTool = (...args) =>
  javaTool('org.apache.kafka.tools.consumer.group.ConsumerGroupCommand', [
    '--bootstrap-server',
    kafka.brokers[0],
    ...args,
  ]);

async function join(groupId, topic, eachMessage) {
  const consumer = client.consumer({ groupId, maxWaitTimeInMs: 200 });
  onTestFinished(() => consumer.disconnect());
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({ eachMessage });
  return consumer;
}

describe('the contract', () =>
  clusterContract(() => api, { channels: false, log: true, checksConfig: kafkaHas.configChecks }));

it('takes writes on every partition as soon as it is created', async () => {
  // Without the API in between, the write follows more closely.
  const cluster = kafkaCluster({ brokers: kafka.brokers });
  onTestFinished(() => cluster.close());
  const topic = 'wide';
  await cluster.topics.create({ name: topic, partitions: 3 });
  for (const total of [3, 30, 60]) {
    if (total > 3) await cluster.partitions.grow(topic, total);
    const messages = Array.from({ length: total }, (_, partition) => ({
      partition,
      value: Buffer.from('a'),
    }));
    expect(await cluster.topics.publish(topic, messages)).toHaveLength(total);
  }
  await cluster.topics.delete(topic);
});

it('shows the lag that Kafka’s own tool shows, with its age, and resets a group only once it is idle', async () => {
  const [topic, group] = ['lagging', 'dc-1/billing.v2'];
  await create(topic, { partitions: 2 });
  await api.publish(topic, 'a', 'b', 'c', 'd');
  const consumer = await join(group, topic, async () => {});
  await soon(async () =>
    expect(await api.call('group.get', { group })).toMatchObject({
      lag: 0,
      state: 'Stable',
      partitions: [{ committed: '2' }, { committed: '2' }],
    }),
  );
  await expect(api.call('group.reset', { group, body: { to: 'earliest' } })).rejects.toThrow(/kafkajs/);
  await consumer.disconnect();

  const publishingAtMs = Date.now();
  await api.publish(topic, 'e', 'f', 'g');
  const publishedAtMs = Date.now();
  const lines = (await groupsTool('--describe', '--group', group))
    .split('\n')
    .filter((line) => line.startsWith(group));
  const theirs = lines
    .map((row) => row.split(/\s+/))
    .map(([, , partition, committed, endOffset, lag]) => ({
      partition: +partition,
      committed,
      endOffset,
      lag: +lag,
    }));
  // The time of an unread record may come a sample later than its offset.
  await soon(async () =>
    expect(await api.call('group.get', { group })).toMatchObject({ lag: 3, age: { basis: 'exact' } }),
  );
  const [earliestMs, shown, latestMs] = [
    await sampledAtMs(),
    await api.call('group.get', { group }),
    await sampledAtMs(),
  ];
  expect(shown.partitions).toMatchObject(theirs.sort((a, b) => a.partition - b.partition));
  expect(shown.age.ms).toBeGreaterThanOrEqual(earliestMs - publishedAtMs);
  expect(shown.age.ms).toBeLessThanOrEqual(latestMs - publishingAtMs);

  const { undo } = await api.call('group.reset', { group, body: { to: 'earliest' } });
  expect((await api.call('group.get', { group })).lag).toBe(7);
  await api.call('group.reset', { group, body: undo });
  expect((await api.call('group.get', { group })).lag).toBe(3);
  await api.call('group.delete', { group });
  await expect(api.call('group.get', { group })).rejects.toMatchObject({ code: 'not_found' });
});

it.runIf(kafkaHas.newGroupProtocol)('shows a group of the new protocol with its member', async () => {
  await create('modern');
  const args = [
    '--topic',
    'modern',
    '--group',
    'modern',
    '--consumer-property',
    'group.protocol=consumer',
    '--max-messages',
    '1',
  ];
  const reading = javaTool('org.apache.kafka.tools.consumer.ConsoleConsumer', [
    '--bootstrap-server',
    kafka.brokers[0],
    '--from-beginning',
    ...args,
  ]);
  await soon(async () => {
    const { members, partitions, protocol } = await api.call('group.get', { group: 'modern' });
    expect([protocol, partitions[0].owner]).toEqual(['uniform', members[0].id]);
  });
  await api.publish('modern', 'last');
  expect(await reading).toContain('last');
});

it('hides aborted records, and counts no marker as lag', async () => {
  const topic = 'transactional';
  await create(topic);
  const producer = client.producer({
    transactionalId: 'tx',
    idempotent: true,
    maxInFlightRequests: 1,
    createPartitioner: Partitioners.DefaultPartitioner,
  });
  onTestFinished(() => producer.disconnect());
  await producer.connect();
  for (const [value, end] of [
    ['one', 'commit'],
    ['aborted', 'abort'],
    ['two', 'commit'],
  ]) {
    const transaction = await soon(() => producer.transaction());
    await transaction.send({ topic, messages: [{ value }] });
    await transaction[end]();
  }
  await soon(async () => expect(await values(topic)).toEqual(['one', 'two']));
  await groupsTool('--group', 'exact', '--topic', topic, '--reset-offsets', '--to-offset', '5', '--execute');
  await soon(async () =>
    expect(await api.call('group.get', { group: 'exact' })).toMatchObject({ lag: 0, verdict: 'caught_up' }),
  );
});

it('reads every codec, and says why a compacted topic cannot be emptied', async () => {
  await create('codecs', { config: { 'cleanup.policy': 'compact' } });
  const codecs = ['gzip', 'snappy', 'lz4', 'zstd'];
  for (const codec of codecs) {
    await run(kcat(), ['-P', '-b', kafka.brokers[0], '-t', 'codecs', '-z', codec, '-k', codec], {
      input: `${codec.repeat(200)}\n`,
    });
  }
  expect(await values('codecs')).toEqual(codecs.map((codec) => codec.repeat(200)));
  await expect(api.call('topic.empty', { topic: 'codecs' })).rejects.toThrow(/cleanup.policy/);
});

it('reports a stuck group to a webhook, and clears it when the group moves again', async () => {
  const [topic, group] = ['poisoned', 'stuck-billing'];
  const received = [];
  const hook = createServer(async (request, response) => {
    received.push(await text(request));
    response.end();
  }).listen(0, '127.0.0.1');
  await once(hook, 'listening');
  onTestFinished(() => void hook.close());
  await api.call('webhook.save', { name: 'pager', body: { url: `http://127.0.0.1:${hook.address().port}` } });
  onTestFinished(() => api.call('webhook.delete', { name: 'pager' }));
  await create(topic);
  let isPoisoned = true;
  await api.publish(topic, 'fine');
  const consumer = await join(group, topic, async ({ message, heartbeat }) => {
    while (isPoisoned && message.value.toString() === 'poison') await Promise.all([heartbeat(), sleep(500)]);
  });
  onTestFinished(() => void (isPoisoned = false));
  await soon(async () => expect((await api.call('group.get', { group })).lag).toBe(0));
  await api.publish(topic, 'poison', 'next');
  const alerts = () => received.filter((body) => body.includes(group));
  // A group counts as stuck after 40 s.
  await soon(() => expect(alerts()).toHaveLength(1), 120_000);
  expect(await api.call('group.get', { group })).toMatchObject({
    verdict: 'stuck',
    stuckOn: { offset: '1' },
  });
  isPoisoned = false;
  await soon(() => expect(alerts()).toHaveLength(2));
  await consumer.disconnect();
});

it('takes over a topic from the bundled broker, with its partitions and its group’s place', async () => {
  const [topic, group] = ['moved', 'moved-readers'];
  const local = clusterApi(sluice, 'local');
  for (const each of [local, api]) await each.call('topic.create', { body: { name: topic, partitions: 2 } });
  await local.publish(topic, 'a', 'b', 'c', 'd');
  const admin = new Kafka({ brokers: sluice.addresses.kafka, logLevel: logLevel.NOTHING }).admin();
  await admin.setOffsets({
    groupId: group,
    topic,
    partitions: [0, 1].map((partition) => ({ partition, offset: '1' })),
  });
  await admin.disconnect();
  await soon(() => local.call('group.get', { group }));

  const body = {
    destination: { cluster: 'kafka', topic },
    keepPartitions: true,
    keepTimestamps: true,
    moveGroups: true,
  };
  const { id } = await local.call('job.copy', { topic, body });
  await soon(async () =>
    expect(await local.call('job.get', { job: id })).toMatchObject({
      state: 'done',
      copied: 4,
      movedGroups: [group],
    }),
  );
  const [before, after] = await Promise.all(
    [local, api].map((each) => each.call('message.browse', { topic })),
  );
  expect(after.messages).toEqual(before.messages);
  await soon(async () => expect((await api.call('group.get', { group })).lag).toBe(2));
});

it('lets an operator run a topic in the browser', async () => {
  const page = await openPage(sluice);
  await visit(page, '/clusters');
  await link(page.locator('main'), 'kafka').click();
  await page.waitForURL('**/clusters/kafka');
  await goTo(page, 'Topics');
  await button(page, 'Create topic').click();
  await field(page, 'Name').fill('browsed');
  await submit(page, 'Create topic');
  await expectPage(fact(page, 'Partitions')).toHaveText('1');
  await expectPage(button(page, 'Pause topic')).toHaveCount(0);

  await openTab(page, 'Live tail');
  await expectPage(page.getByText('Listening')).toBeVisible();
  await button(page, 'Publish').click();
  await field(page, 'Value').fill('{"id":73314510714175488}');
  await submit(page, 'Publish');
  await expectPage(rows(page, 'Live messages')).toContainText('73314510714175488');

  await openTab(page, 'Partitions');
  await button(page, 'Reassign partition 0').click();
  await field(page, 'Nodes').fill('2, 1');
  await submit(page, 'Reassign');
  await untilServed('browsed', [{ replicas: [2, 1] }]);
  await choose(page, 'Empty topic');
  await expectPage(dialog(page)).toContainText('drops 1 message');
  await confirm(page, 'Empty topic', 'browsed');
  expect(await values('browsed')).toEqual([]);

  await visit(page, '/clusters/kafka/nodes/1');
  expect(await accessibilityProblems(page)).toEqual([]);
});

it.runIf(kafkaHas.acls)('lets an operator change access rules in the browser', async () => {
  const page = await openPage(sluice);
  await visit(page, '/clusters/kafka');
  await goTo(page, 'ACLs');
  await button(page, 'Create ACL').click();
  await field(page, 'Principal').fill('User:billing');
  await field(page, 'Name').fill('invoices');
  await submit(page, 'Create ACL');
  await expectPage(rows(page, 'ACLs')).toContainText('invoices');
  expect(await accessibilityProblems(page)).toEqual([]);
  await button(page, 'Delete this ACL of User:billing').click();
  await submit(page, 'Delete ACL');
  expect((await api.call('acl.list')).acls).toEqual([]);
  const { entries } = await sluice.api.call('audit.list', { query: { limit: 1 } });
  expect(entries).toMatchObject([
    { action: 'acl.delete', target: { principal: 'User:billing', resource: 'invoices' } },
  ]);
});

it.skipIf(kafkaHas.acls)(
  'says that a cluster without an authorizer has no access rules to list',
  async () => {
    await expect(api.call('acl.list')).rejects.toMatchObject({ code: 'unsupported' });
  },
);

it('shows brokers’ settings without their secrets, and their disks', async () => {
  const { config } = await api.call('node.config', { node: 2 });
  expect(config).toContainEqual(expect.objectContaining({ name: 'node.id', value: '2', overridden: true }));
  await soon(async () => {
    const { storedBytes, disk } = await api.call('node.get', { node: 2 });
    expect(storedBytes).toBeTypeOf('number');
    expect(disk).toEqual(
      kafkaHas.diskSizes ? expect.objectContaining({ totalBytes: expect.any(Number) }) : null,
    );
  });
  expect(JSON.stringify([config, await api.call('cluster.list')]) + sluice.output()).not.toContain(
    login.password,
  );
});

it('moves a partition, and shows its progress on the way', async () => {
  const topic = 'moving';
  await create(topic, { replicas: 1, config: { 'min.insync.replicas': '1' } });
  await api.publish(topic, 'a');
  const from = (await api.call('topic.get', { topic })).partitions[0].leader;
  const to = from === 2 ? 3 : 2;
  kafka.process(to).kill('SIGSTOP');
  onTestFinished(() => void kafka.process(to).kill('SIGCONT'));
  // A frozen broker blocks no page, and no action.
  await soon(async () => expect((await api.call('node.get', { node: to })).up).toBe(false));
  await soon(() =>
    api.call('partition.reassign', { topic, body: { partitions: [{ partition: 0, replicas: [to] }] } }),
  );
  await soon(async () =>
    expect((await api.call('reassignment.list')).reassignments).toMatchObject([
      { topic, adding: [to], removing: [from], progress: 0 },
    ]),
  );

  kafka.process(to).kill('SIGCONT');
  await untilServed(topic, [{ replicas: [to], leader: to }]);
  expect(await values(topic)).toEqual(['a']);
});

it.runIf(kafkaHas.acls)(
  'creates, lists and deletes access rules, and passes on what they refuse',
  async () => {
    await create('guarded');
    const rule = {
      principal: `User:${login.username}`,
      operation: 'describe',
      resourceType: 'topic',
      resourceName: 'guarded',
    };
    await api.call('acl.create', { body: rule });
    expect((await api.call('acl.list')).acls).toEqual([
      { ...rule, host: '*', permission: 'allow', pattern: 'literal' },
    ]);
    await expect(api.publish('guarded', 'a')).rejects.toMatchObject({ code: 'forbidden' });
    expect((await api.call('topic.get', { topic: 'guarded' })).configProblem).toContain(
      'AUTHORIZATION_FAILED',
    );
    await api.call('acl.delete', { body: rule });
    expect((await api.call('acl.list')).acls).toEqual([]);
  },
);

it('logs in every other way, and names what is wrong with a login', async () => {
  const tokenFor = (seconds) => {
    const now = Math.floor(Date.now() / 1000);
    const parts = [{ alg: 'none' }, { sub: 'console', iat: now - 7200, exp: now + seconds }];
    return `${parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.')}.`;
  };
  const provider = createServer((_, response) =>
    response.end(JSON.stringify({ access_token: tokenFor(3600) })),
  ).listen(0, '127.0.0.1');
  await once(provider, 'listening');
  onTestFinished(() => void provider.close());

  const secured = { brokers: kafka.saslBrokers, tls: { ca: kafka.tls.ca } };
  const oauth = {
    mechanism: 'OAUTHBEARER',
    tokenUrl: `http://127.0.0.1:${provider.address().port}`,
    clientId: 'a',
    clientSecret: 'b',
  };
  const attempts = {
    plain: [{ ...secured, sasl: { mechanism: 'PLAIN', ...login } }, null],
    oauth: [{ ...secured, sasl: oauth }, null],
    token: [
      { ...secured, sasl: { mechanism: 'OAUTHBEARER', token: tokenFor(-3600) } },
      /refused the credentials/,
    ],
    mutual: [{ brokers: kafka.mutualTlsBrokers, tls: kafka.tls }, null],
    password: [{ ...secured, sasl: { mechanism, ...login, password: 'wrong' } }, /refused the credentials/],
    mechanism: [{ ...secured, sasl: { mechanism: 'SCRAM-SHA-256', ...login } }, /mechanism/],
    noLogin: [secured, /login/],
    untrusted: [{ ...secured, tls: true }, /not trusted/],
    noTls: [{ brokers: kafka.saslBrokers }, /TLS/],
    noCertificate: [{ ...secured, brokers: kafka.mutualTlsBrokers }, /client certificate/],
    notKafka: [{ brokers: [`127.0.0.1:${provider.address().port}`] }, /check the port|Check the address/],
  };
  const clusters = Object.entries(attempts).map(([id, [kafka]]) => ({ id, kafka }));
  const other = await startSluice({ args: ['--headless'], config: { clusters } });
  onTestFinished(() => other.stop());
  for (const [cluster, [, problem]] of Object.entries(attempts)) {
    const expected = problem
      ? { problem: expect.stringMatching(problem) }
      : { problem: null, totals: { nodesUp: 3 } };
    await soon(
      async () =>
        expect(await other.api.call('cluster.get', { cluster })).toMatchObject({ id: cluster, ...expected }),
      120_000,
    );
  }
});

it('shows the minimum of in-sync replicas that Kafka holds a topic with fewer replicas to', async () => {
  const topic = 'lonely';
  await create(topic, { replicas: 1 });
  const minimum = await api.publish(topic, 'a').then(
    () => 1,
    (error) => (expect(error.code).toBe('not_enough_replicas'), 2),
  );
  await soon(async () => expect((await api.call('topic.get', { topic })).minInSyncReplicas).toBe(minimum));
});

it('sees the ISR shrink when a broker is killed, and return', async () => {
  const topic = 'failover';
  await create(topic, { partitions: 3 });
  await create('single', { partitions: 3, replicas: 1 });
  const isrSizes = async () =>
    (await api.call('topic.get', { topic })).partitions.map(({ isr }) => isr.length);
  await kafka.kill(3);
  await untilServed(
    topic,
    Array(3).fill({ isr: expect.toSatisfy((isr) => isr.toSorted().join() === '1,2') }),
  );
  await api.publish(topic, 'a', 'b', 'c');
  const { partitions } = await api.call('topic.get', { topic: 'single' });
  expect(partitions.filter(({ leader }) => leader === null)).toMatchObject([
    { replicas: [3], endOffset: null },
  ]);
  expect((await api.call('finding.list')).findings.map(({ rule }) => rule)).toContain('node_down');

  await kafka.start(3);
  await soon(async () => expect(await isrSizes()).toEqual([3, 3, 3]));
  if (!kafkaHas.elections) return;
  expect((await api.call('election.preferred')).moved).toBeGreaterThan(0);
  await soon(async () =>
    expect((await api.call('topic.get', { topic })).partitions.map(({ leader }) => leader).sort()).toEqual([
      1, 2, 3,
    ]),
  );
});
