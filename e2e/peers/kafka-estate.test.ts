/** What a platform team would use Kafka's shell tools for: done in a browser, and confirmed by those tools. */
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { selfSignedCertificate } from '../clients/support/certificate';
import {
  button,
  choose,
  confirm,
  dialog,
  field,
  link,
  openTab,
  rows,
  submit,
  visit,
} from '../journeys/support/console';
import { findChromium } from '../support/chromium.js';
import { sluiceBin, startSluice } from '../support/sluice';
import { accessibilityProblems, expectPage, screenshot } from './support/browser';
import { clusterApi, soon } from './support/cluster-contract';
import { FILE_SINK, startConnect, startRegistry } from './support/companions';
import { hangTransaction } from './support/hanging-transaction';
import { startKafka } from './support/kafka-cluster';
import { sparePorts } from './support/ports';
import { background, kafkaTool, run } from './support/processes';

/** Streams groups need these in Kafka 4.1. */
const EARLY_ACCESS = { 'unstable.api.versions.enable': true, 'unstable.feature.versions.enable': true };

let kafka, connect, registry, client, sluice, api, browser, page;

beforeAll(async () => {
  [kafka, registry] = await Promise.all([
    startKafka({ secured: true, racks: ['a', 'b', 'b'], settings: EARLY_ACCESS }),
    startRegistry(),
  ]);
  connect = await startConnect(kafka.brokers);
  client = new Kafka({ brokers: kafka.brokers, logLevel: logLevel.NOTHING, retry: { retries: 10 } });
  sluice = await startSluice({
    args: ['--kafka', kafka.brokers[0], '--connect-url', connect.url, '--schema-registry-url', registry.url],
  });
  api = clusterApi(sluice, 'kafka');
  await soon(async () => expect((await api.call('node.list')).nodes.filter(({ up }) => up)).toHaveLength(3));
  browser = await chromium.launch({ executablePath: findChromium() });
  page = await (
    await browser.newContext({ viewport: { width: 1440, height: 900 }, reducedMotion: 'reduce' })
  ).newPage();
}, 400_000);
afterAll(() =>
  Promise.all([browser?.close(), sluice?.stop(), connect?.stop(), registry?.stop(), kafka?.stop()]),
);

const TOOLS = 'org.apache.kafka.tools';
const toolArgs = (main, args) =>
  kafkaTool(main, ['--bootstrap-server', kafka.brokers[0], ...args.split(' ')]);
const tool = (main, args) => run('java', toolArgs(main, args));
const configs = (args) => tool('kafka.admin.ConfigCommand', `--describe ${args}`);
const open = (path) => visit(page, `${sluice.url}/clusters/kafka/${path}`);
const create = (name, more) => api.call('topic.create', { body: { name, ...more } });
const restOf = async (service, path) => (await fetch(`${service.url}/${path}`)).json();
const previewed = (text) => expectPage(dialog(page)).toContainText(text);

async function inspect(name) {
  expect(await accessibilityProblems(page)).toEqual([]);
  await screenshot(page, `estate-${name}`);
}

async function send(topic, messages, options = {}) {
  const producer = client.producer({ createPartitioner: Partitioners.DefaultPartitioner, ...options });
  await producer.connect();
  await producer.send({ topic, messages: messages.map((value) => ({ value })) });
  await producer.disconnect();
}

it('creates a sink, keeps its secret through an edit, and skips only the message that it fails on', async () => {
  const file = join(connect.directory, 'out');
  const target = { connect: 'default', connector: 'to-file' };
  await create('events', { partitions: 1 });
  await send('events', ['1', '2', 'card4242', '3']);
  await open('connectors');
  await button(page, 'Create connector').click();
  await field(dialog(page), 'Name').fill('to-file');
  await field(dialog(page), 'Plugin').selectOption(FILE_SINK);
  await button(dialog(page), 'Next').click();
  await field(dialog(page), 'topics').fill('events');
  await field(dialog(page), 'file').fill(file);
  await previewed('It starts at once.');
  await inspect('connector-form');
  await button(dialog(page), 'JSON').click();
  const config = JSON.parse(await field(dialog(page), 'Settings').inputValue());
  await field(dialog(page), 'Settings').fill(JSON.stringify({ ...config, 'db.password': 'hunter2' }));
  await previewed('db.password[hidden]');
  await submit(page, 'Create connector');

  await expectPage(
    page.getByText(/failed on offset 2 of events, partition 0: JsonParseException/),
  ).toBeVisible();
  await expectPage(page.getByRole('region', { name: 'Failures' })).toContainText('card4242');
  await inspect('connector');
  const { findings } = await api.call('finding.list');
  expect(findings.map(({ rule }) => rule)).toEqual(['connector_failed']);
  const flow = await api.call('flow.get', { query: { focus: 'topic events' } });
  expect(flow.nodes).toMatchObject([
    { name: 'to-file', trouble: { rule: 'connector_failed' } },
    { name: 'events' },
  ]);
  expect(JSON.stringify([findings, await api.call('connector.list')])).not.toContain('card4242');
  await sluice.api.call('mask.save', { name: 'cards', body: { topics: ['events'], fields: ['card'] } });
  const reader = clusterApi(
    { api: sluice.apiWith(await sluice.bearer('reader', [{ role: 'reader' }])) },
    'kafka',
  );
  const [sink] = (await api.call('connector.list')).connectors;
  expect(
    JSON.stringify(await reader.call('connector.failures', { connect: sink.connect, connector: sink.name })),
  ).toMatch(/^(?!.*card4242).*JsonParseException/);
  await sluice.api.call('mask.delete', { name: 'cards' });
  await button(page, 'Skip the message').click();
  await previewed('never delivers offset 2');
  await button(dialog(page), 'Skip message').click();
  await expectPage(dialog(page)).toBeHidden({ timeout: 90_000 });
  await soon(() => expect(readFileSync(file, 'utf8')).toBe('1\n2\n3\n'));

  await button(page, 'Edit').click();
  await button(dialog(page), 'JSON').click();
  const edited = JSON.parse(await field(dialog(page), 'Settings').inputValue());
  await field(dialog(page), 'Settings').fill(JSON.stringify({ ...edited, 'tasks.max': 2 }));
  await expectPage(dialog(page).getByRole('list', { name: 'Changes' })).toHaveText('tasks.max2');
  await submit(page, 'Save');
  expect(await restOf(connect, 'connectors/to-file/config')).toEqual({
    ...config,
    name: 'to-file',
    'db.password': 'hunter2',
    'tasks.max': '2',
  });
  expect(
    JSON.stringify([await api.call('connector.config', target), await sluice.api.call('audit.list', {})]),
  ).not.toContain('hunter2');

  await choose(page, 'Stop');
  await expectPage(page.getByText('Stopped to-file.')).toBeVisible();
  await expectPage(button(page, 'Resume')).toBeVisible();
  await button(page, 'Reset offsets').click();
  await dialog(page).getByLabel('Forget them all').check();
  await previewed('starts over');
  await confirm(page, 'Reset offsets', 'to-file');
  await button(page, 'Resume').click();
  await open('connectors');
  await expectPage(rows(page, 'Connectors')).toContainText('Failed');
  await inspect('connectors');
  await api.call('connector.delete', target);
  expect(await restOf(connect, 'connectors')).toEqual([]);
});

it('takes several Connect clusters in the form, and calls the connectors of a silent one unknown', async () => {
  const [nowhere] = await sparePorts(1);
  await visit(page, `${sluice.url}/clusters`);
  await button(page, 'Add a cluster').first().click();
  await field(dialog(page), 'Name').fill('second');
  await field(dialog(page), 'Brokers').fill(kafka.brokers[0]);
  await dialog(page).getByText('Kafka Connect', { exact: true }).click();
  await field(dialog(page), 'Connect URL').fill(connect.url);
  await field(dialog(page), 'Connect user name').fill('console');
  await field(dialog(page), 'Connect password').fill('hunter2');
  await field(dialog(page), 'Connect 2 URL').fill(connect.url);
  await field(dialog(page), 'Connect 2 name').fill('cdc');
  await inspect('connect-form');
  await dialog(page).locator('[type=submit]').click();
  await previewed('It may list 0 connectors.');
  await dialog(page).locator('[type=submit]').click();
  await expectPage(dialog(page)).toBeHidden();
  const second = clusterApi(sluice, 'second');
  expect((await second.call('connector.list')).connectClusters).toEqual(['default', 'cdc']);
  const { entry, secrets } = await second.call('cluster.settings');
  expect([secrets, JSON.stringify(entry).includes('hunter2')]).toEqual([['connect.0.password'], false]);

  await second.call('cluster.edit', {
    body: { ...entry, connect: [{ url: `http://127.0.0.1:${nowhere}` }] },
  });
  await visit(page, `${sluice.url}/clusters/second/connectors`);
  await expectPage(page.getByText('The connectors are unknown')).toBeVisible();
  await second.call('cluster.remove');
});

it('reaches Connect through a proxy that demands TLS and a login', async () => {
  const { certificate, key } = selfSignedCertificate();
  const proxy = createServer({ cert: certificate, key }, (incoming, response) => {
    if (incoming.headers.authorization !== `Basic ${btoa('console:hunter2')}`)
      return void response.writeHead(401).end();
    incoming.pipe(
      request(connect.url + incoming.url, { method: incoming.method }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
      ),
    );
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  onTestFinished(() => void proxy.close());
  const failureOf = async (more) => {
    const guarded = {
      url: `https://127.0.0.1:${proxy.address().port}`,
      username: 'console',
      password: 'hunter2',
      tls: { ca: certificate, serverName: 'localhost' },
      ...more,
    };
    const { parts } = await sluice.api.preview('cluster.add', {
      body: { id: 'tried', kafka: { brokers: kafka.brokers }, connect: [guarded] },
    });
    return parts.at(-1).steps.find(({ outcome }) => outcome === 'failed')?.step ?? 'passed';
  };
  expect([
    await failureOf({}),
    await failureOf({ password: 'wrong' }),
    await failureOf({ tls: undefined }),
  ]).toEqual(['passed', 'login', 'tls']);
});

it('keeps references, and checks Protobuf and JSON schemas', async () => {
  const money = JSON.stringify({ type: 'record', name: 'Money', fields: [{ name: 'cents', type: 'long' }] });
  await api.call('subject.register', { subject: 'money', body: { schema: money } });
  const references = [{ name: 'Money', subject: 'money', version: 1 }];
  const price = JSON.stringify({ type: 'record', name: 'Price', fields: [{ name: 'net', type: 'Money' }] });
  await api.call('subject.register', { subject: 'price', body: { schema: price, references } });
  expect((await api.call('subject.get', { subject: 'price' })).references).toEqual(references);
  expect((await api.preview('subject.delete', { subject: 'money' })).referencedBy).toEqual([
    { subject: 'price', version: 1 },
  ]);

  const proto = (fields) => `syntax = "proto3"; message M { ${fields} }`;
  const json = (type) => JSON.stringify({ type: 'object', properties: { id: { type } } });
  for (const [type, first, fitting, breaking] of [
    ['PROTOBUF', proto('int32 id = 1;'), proto('int32 id = 1; string note = 2;'), proto('string id = 1;')],
    ['JSON', json('integer'), json('number'), json('string')],
  ]) {
    await api.call('subject.register', { subject: type, body: { type, schema: first } });
    await api.call('subject.setCompatibility', { subject: type, body: { level: 'BACKWARD' } });
    const check = (schema) => api.preview('subject.register', { subject: type, body: { type, schema } });
    expect([type, await check(fitting), await check(breaking)]).toMatchObject([
      type,
      { compatible: true },
      { compatible: false, summary: expect.stringContaining('does not fit version 1') },
    ]);
  }
});

it('explains an incompatible schema, and tells which topics still need one', async () => {
  const subject = 'people-value';
  const schemaOf = (...more) =>
    JSON.stringify({ type: 'record', name: 'Person', fields: [{ name: 'name', type: 'string' }, ...more] });
  await Promise.all([create('people'), create('people-copy')]);
  const { id } = await api.call('subject.register', { subject, body: { schema: schemaOf() } });
  for (const topic of ['people', 'people-copy']) await send(topic, [Buffer.from([0, 0, 0, 0, id, 2, 65])]);
  await open('schemas');
  await expectPage(link(page, subject)).toBeVisible();
  await inspect('schemas');
  await link(page, subject).click();
  await choose(page, 'Change compatibility');
  await field(dialog(page), 'Level').selectOption('BACKWARD');
  await previewed('BACKWARD');
  await expectPage(dialog(page).getByRole('list', { name: 'Changes' })).toContainText('BACKWARD');
  await submit(page, 'Save');
  await button(page, 'New version').click();
  await field(dialog(page), 'Definition').fill(schemaOf({ name: 'age', type: 'int' }));
  await previewed('The new field "age" has no default');
  await inspect('schema-check');
  await field(dialog(page), 'Definition').fill(schemaOf({ name: 'age', type: 'int', default: 0 }));
  await previewed('It can be registered.');
  await submit(page, 'Register');
  expect(await restOf(registry, `subjects/${subject}/versions`)).toEqual([1, 2]);
  await open(`schemas/${subject}?against=1`);
  await expectPage(page.locator('ins')).toContainText('"age"');
  await inspect('subject');
  await choose(page, 'Delete subject');
  await previewed('Messages in people, people-copy still need it.');
  await open('topics/people?tab=schemas');
  await expectPage(rows(page, 'Schemas in use')).toContainText('1 latest is 2');
  await inspect('topic-schemas');
});

it('aborts a hanging transaction and an open one, and leaves the messages between them', async () => {
  await create('ledger', { partitions: 1 });
  await hangTransaction(kafka.brokers, 'late-writer', 'ledger');
  await send('ledger', ['plain']);
  const producer = client.producer({
    transactionalId: 'slow-writer',
    transactionTimeout: 600_000,
    createPartitioner: Partitioners.DefaultPartitioner,
  });
  onTestFinished(() => producer.disconnect());
  await producer.connect();
  await (await producer.transaction()).send({ topic: 'ledger', messages: [{ value: 'undecided' }] });
  await open('topics/ledger?tab=producers');
  await expectPage(rows(page, 'Producers').filter({ hasText: 'From offset' })).toHaveCount(2);
  await open('transactions');
  await expectPage(rows(page, 'Transactions').filter({ hasText: 'late-writer' })).toContainText('Hanging');
  await inspect('transactions');
  for (const [name, words] of [
    ['late-writer', 'No coordinator would ever end it'],
    ['slow-writer', 'It is not hanging'],
  ]) {
    await button(rows(page, 'Transactions').filter({ hasText: name }), 'Abort').click();
    await previewed(words);
    await confirm(page, 'Abort transaction', name);
  }
  await send('ledger', ['after']);
  const read =
    '--topic ledger --partition 0 --offset earliest --isolation-level read_committed --max-messages 2 --timeout-ms 20000';
  expect(await tool(`${TOOLS}.consumer.ConsoleConsumer`, read)).toBe('plain\nafter\n');
});

it('removes a static member, copies offsets, and forgets one topic', async () => {
  await create('jobs', { partitions: 1 });
  await send('jobs', ['a', 'b']);
  const properties = [
    'group.instance.id=box-1',
    'session.timeout.ms=600000',
    'auto.commit.interval.ms=200',
  ].map((each) => `--consumer-property ${each}`);
  const member = background(
    'java',
    toolArgs(
      `${TOOLS}.consumer.ConsoleConsumer`,
      `--topic jobs --group blue --from-beginning ${properties.join(' ')}`,
    ),
  );
  await soon(async () =>
    expect((await api.call('group.get', { group: 'blue' })).partitions[0].committed).toBe('2'),
  );
  await member.kill();
  await open('groups/blue');
  await button(page, 'Remove box-1').click();
  await previewed('hands on the 1 partition');
  await submit(page, 'Remove member');
  await choose(page, 'Copy offsets');
  await field(dialog(page), 'To the group').fill('green');
  await previewed('creates the group green');
  await submit(page, 'Copy offsets');
  await choose(page, 'Delete the offsets of one topic');
  await previewed('forgets its place');
  await confirm(page, 'Delete offsets', 'jobs');
  const described = await tool(`${TOOLS}.consumer.group.ConsumerGroupCommand`, '--describe --all-groups');
  expect(described).toMatch(/green\s+jobs\s+0\s+2\s/);
  expect(described).not.toMatch(/blue\s+jobs/);
});

it('lists a share group with its lag, and names it before its topic is deleted', async () => {
  await tool(`${TOOLS}.FeatureCommand`, 'upgrade --feature share.version=1');
  await create('tasks', { partitions: 1 });
  const member = background(
    'java',
    toolArgs(`${TOOLS}.consumer.ConsoleShareConsumer`, '--topic tasks --group sharers'),
  );
  await soon(async () => {
    await send('tasks', ['task']);
    expect(await api.call('group.get', { group: 'sharers' })).toMatchObject({
      type: 'share',
      clientCount: 1,
      partitions: [{ committed: expect.any(String) }],
    });
  }, 120_000);
  await member.kill();
  await send('tasks', Array(50).fill('task'));
  await soon(async () => {
    const [{ name, unread }] = (await api.preview('topic.delete', { topic: 'tasks' })).consumers;
    expect([name, unread >= 50]).toEqual(['sharers', true]);
  });
  await open('groups/sharers');
  await expectPage(page.getByText('share group', { exact: true })).toBeVisible();
});

it('lists a streams group with its lag', async () => {
  await tool(`${TOOLS}.FeatureCommand`, 'upgrade --feature streams.version=1');
  await Promise.all([create('words', { partitions: 1 }), create('counts', { partitions: 1 })]);
  const application = background(
    'java',
    kafkaTool('e2e/peers/java/CountWords.java', [
      kafka.brokers[0],
      join(connect.directory, 'state'),
      'streams',
    ]),
  );
  const words = async () => (await api.call('topic.get', { topic: 'words' })).groups;
  await send('words', ['a', 'b']);
  await soon(
    async () =>
      expect(await api.call('group.get', { group: 'count-words' })).toMatchObject({
        type: 'streams',
        clientCount: 1,
        partitions: expect.arrayContaining([expect.objectContaining({ topic: 'words', committed: '2' })]),
      }),
    120_000,
  );
  await application.kill();
  await send('words', ['c', 'd', 'e']);
  await soon(async () => expect(await words()).toMatchObject([{ id: 'count-words', lag: 3 }]));
});

it('changes a broker, a quota, a SCRAM user and ACLs', async () => {
  await open('nodes/2?setting=log.cleaner.backoff');
  await expectPage(rows(page, 'Log directories')).toContainText('node-2');
  await button(page, 'Change log.cleaner.backoff.ms').click();
  await field(dialog(page), 'Value').fill('20s');
  await previewed('15000→20000');
  await submit(page, 'Save');
  await open('nodes');
  await expectPage(rows(page, 'Where nodes differ').filter({ hasText: 'backoff' })).toContainText(
    '20000 on node 2',
  );

  await open('quotas');
  await button(page, 'Set quota').click();
  await field(dialog(page), 'User').fill('billing');
  await field(dialog(page), 'Produce').fill('2 MiB');
  await previewed('2097152');
  await submit(page, 'Save');
  await expectPage(rows(page, 'Quotas')).toContainText('User billing');
  await inspect('quotas');

  await open('scram-users');
  await button(page, 'Create user').click();
  await field(dialog(page), 'User').fill('billing');
  await field(dialog(page), 'Password').fill('pässword 1');
  await previewed('This lets billing log in');
  await submit(page, 'Save');
  await inspect('scram-users');

  await create('invoices');
  await open('topics/invoices');
  await openTab(page, 'Access');
  await button(page, 'Allow a client').click();
  await field(dialog(page), 'Principal').fill('User:billing');
  await field(dialog(page), 'Group').fill('billing');
  await previewed('This adds 2 rules.');
  await submit(page, 'Allow');
  await expectPage(rows(page, 'Who can read')).toContainText('User:billing');
  await inspect('access');

  const login = join(connect.directory, 'billing.properties');
  writeFileSync(
    login,
    `security.protocol=SASL_SSL\nsasl.mechanism=SCRAM-SHA-512\nssl.truststore.type=PEM\nssl.truststore.location=${kafka.tls.ca}\nsasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required username="billing" password="p\\u00e4ssword 1";`,
  );
  expect(
    await run(
      'java',
      kafkaTool(`${TOOLS}.TopicCommand`, [
        '--bootstrap-server',
        kafka.saslBrokers[0],
        '--command-config',
        login,
        '--list',
      ]),
    ),
  ).toContain('invoices');
  expect(await configs('--entity-type users')).toContain('producer_byte_rate=2097152');
  expect(await configs('--entity-type brokers --entity-name 2')).toContain('log.cleaner.backoff.ms=20000');
  expect(await tool(`${TOOLS}.AclCommand`, '--list --topic invoices')).toContain(
    'principal=User:billing, host=*, operation=READ',
  );
});

it('applies quotas and schemas from a file, and changes nothing the second time', async () => {
  const input =
    'quotas:\n  - { clientId: batch, limits: { consumer_byte_rate: 5000000 } }\nschemas:\n  - subject: pets-value\n    compatibility: FULL\n    schema: { type: record, name: Pet, fields: [{ name: name, type: string }] }\n';
  const cli = (...args) =>
    run(process.execPath, [sluiceBin, ...args, '--url', sluice.url, '--cluster', 'kafka'], { input });
  await cli('apply', '-', '--yes');
  await cli('plan', '-');
  expect(await restOf(registry, 'config/pets-value')).toMatchObject({ compatibilityLevel: 'FULL' });
  expect((await api.call('quota.list', { query: { search: 'batch' } })).quotas).toEqual([
    { clientId: 'batch', limits: { consumer_byte_rate: 5_000_000 } },
  ]);
});

it('deletes old messages, finds unused topics, and deletes several at once', async () => {
  for (const name of ['old-1', 'old-2', 'old-3']) await create(name, { partitions: 1 });
  await send('old-1', ['a', 'b', 'c']);
  await open('topics/old-1');
  await choose(page, 'Delete old messages');
  await button(dialog(page), 'Before an offset').click();
  await field(dialog(page), 'Offset').fill('2');
  await previewed('This deletes 2 messages');
  await confirm(page, 'Delete messages', 'old-1');
  expect(await tool(`${TOOLS}.GetOffsetShell`, '--topic old-1 --time earliest')).toBe('old-1:0:2\n');
  const beforeNow = { topic: 'old-1', body: { time: new Date().toISOString() } };
  await send('old-1', ['d']);
  await api.call('topic.deleteRecords', beforeNow);
  expect(await tool(`${TOOLS}.GetOffsetShell`, '--topic old-1 --time earliest')).toBe('old-1:0:3\n');

  await open('unused-topics');
  for (const name of ['old-2', 'old-3']) await field(page, `Select ${name}`).check();
  await expectPage(link(page, 'old-1')).toHaveCount(0);
  await expectPage(link(page, 'connect-offset')).toHaveCount(0);
  await inspect('unused');
  await button(page, 'Delete').click();
  await previewed('Deleting old-3');
  await inspect('bulk');
  await api.call('topic.delete', { topic: 'old-3' });
  await dialog(page).getByLabel('to confirm').fill('2 topics');
  await button(dialog(page), 'Delete').click();
  await previewed('Done for 1 of 2 topics.');
  await previewed('old-3 There is no topic');
  expect((await tool(`${TOOLS}.TopicCommand`, '--list')).match(/old-\d/g)).toEqual(['old-1']);
});

it('drains a broker under load and through a restart, loses nothing, and leaves no throttle', async () => {
  const job = async () => (await api.call('move.list')).jobs[0];
  const replicasOf = async (topic) =>
    (await api.call('topic.get', { topic })).partitions.map(({ replicas }) => replicas);
  const expectNoThrottle = async () =>
    expect(
      (
        await Promise.all([
          configs('--entity-type brokers'),
          configs('--entity-type topics --entity-name heavy'),
        ])
      ).join(),
    ).not.toContain('throttled');
  await expect(api.preview('move.start', { body: { goal: 'drain', node: 3 } })).rejects.toThrow(
    /needs 3 nodes/,
  );
  await connect.stop();
  for (const { name, replicas, internal } of (await api.call('topic.list', { query: { internal: true } }))
    .topics) {
    if (!internal) await api.call('topic.delete', { topic: name });
    else if (replicas === 3) {
      await api.call('move.start', { body: { goal: 'replicas', topic: name, replicas: 2 } });
      await soon(async () => expect(await job()).toMatchObject({ state: 'done', skipped: 0 }));
    }
  }
  await create('heavy', { partitions: 6, replicas: 2 });
  for (let round = 0; round < 24; round++) await send('heavy', Array(60).fill('x'.repeat(16_000)));

  const before = await replicasOf('heavy');
  await open('topics/heavy');
  await choose(page, 'Change replica count');
  await field(dialog(page), 'Replicas').fill('3');
  await field(dialog(page), 'Throttle').fill('0.01');
  await previewed('This changes 6 partitions');
  await submit(page, 'Start moving');
  await open('nodes');
  await soon(async () => expect((await api.call('reassignment.list')).reassignments).not.toEqual([]));
  expect(await configs('--entity-type topics --entity-name heavy')).toContain(
    'follower.replication.throttled.replicas',
  );
  await button(rows(page, 'Planned moves'), 'Cancel').click();
  await soon(async () => expect(await job()).toMatchObject({ state: 'cancelled', throttled: false }));
  await soon(async () =>
    expect((await replicasOf('heavy')).map((each) => each.toSorted())).toEqual(
      before.map((each) => each.toSorted()),
    ),
  );
  await expectNoThrottle();

  const acknowledged = [];
  let loading = true;
  const producer = client.producer({ createPartitioner: Partitioners.DefaultPartitioner });
  await producer.connect();
  const load = (async () => {
    for (let n = 0; loading; n++, await sleep(20))
      await producer.send({ topic: 'heavy', messages: [{ value: `n${n}` }] }).then(
        () => acknowledged.push(`n${n}`),
        () => {},
      );
  })();
  onTestFinished(() => void (loading = false));
  await open('nodes/3');
  await button(page, 'Drain').click();
  await field(dialog(page), 'Throttle').fill('1');
  await field(dialog(page), 'Batch').fill('20');
  await previewed('20 at a time');
  await inspect('drain');
  await submit(page, 'Start moving');
  await soon(async () => expect((await job()).throttled).toBe(true));
  await sluice.restart();
  await soon(
    async () => expect(await job()).toMatchObject({ state: 'done', skipped: 0, throttled: false }),
    150_000,
  );
  loading = false;
  await load.finally(() => producer.disconnect());
  await open('nodes');
  await inspect('moves');
  await expectNoThrottle();
  expect(await tool(`${TOOLS}.TopicCommand`, '--describe')).not.toMatch(/Replicas: [\d,]*3/);
  const stored = (await run('kcat', ['-C', '-e', '-q', '-b', kafka.brokers[0], '-t', 'heavy'])).split('\n');
  expect(stored.filter((value) => value.length === 16_000)).toHaveLength(24 * 60);
  expect(acknowledged.length).toBeGreaterThan(50);
  expect(new Set(acknowledged.filter((value) => !stored.includes(value)))).toEqual(new Set());

  await button(page, 'Balance').click();
  await previewed('preferred leader');
  await submit(page, 'Start moving');
  await soon(
    async () =>
      expect(await job()).toMatchObject({ request: { goal: 'balance' }, state: 'done', skipped: 0 }),
    120_000,
  );
  expect(await tool(`${TOOLS}.TopicCommand`, '--describe --topic heavy')).toMatch(/Replicas: [\d,]*3/);
}, 480_000);
