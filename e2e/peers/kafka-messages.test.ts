/** Reading, resending, counting and copying on a real Kafka, with what real clients and serializers wrote. */
import { join } from 'node:path';
import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { apiPath } from '@/lib/model/api/client';
import { button, choose, dialog, field, rows, submit, visit } from '../journeys/support/console';
import { searchFor, stageOrders } from '../journeys/support/messages';
import { eventsOf } from '../support/events';
import { startSluice } from '../support/sluice';
import { expectPage, openPage } from './support/browser';
import { clusterApi, soon } from './support/cluster-contract';
import { startKafka } from './support/kafka-cluster';
import { kafkaTool, run } from './support/processes';
import { startRegistry } from './support/registry-stand-in';
import { confluentSerializers, kcat, pythonPath } from './support/tools';

const cluster = 'kafka';
let kafka, client, producer, registry, sluice, api;

beforeAll(async () => {
  [kafka, registry] = await Promise.all([startKafka({ size: 1 }), startRegistry()]);
  client = new Kafka({ brokers: kafka.brokers, logLevel: logLevel.NOTHING, retry: { retries: 10 } });
  producer = client.producer({ createPartitioner: Partitioners.DefaultPartitioner });
  await producer.connect();
  const attached = { id: cluster, kafka: { brokers: kafka.brokers }, schemaRegistry: { url: registry.url } };
  sluice = await startSluice({ config: { broker: true, clusters: [attached] } });
  api = clusterApi(sluice, cluster);
  await soon(() => api.call('node.list'));
});
afterAll(() => Promise.all([producer?.disconnect(), sluice?.stop(), kafka?.stop(), registry?.close()]));

const create = (name, partitions = 1, config = {}) =>
  api.call('topic.create', { body: { name, partitions, config } });
const send = (topic, messages) => producer.send({ topic, messages });
const all = async (topic, query) =>
  (await api.call('message.browse', { topic, query: { from: 'earliest', limit: 1000, ...query } })).messages;
const events = (name, topic, query) => eventsOf(sluice, name, { cluster, topic, query });
const download = (topic, query) => fetch(sluice.url + apiPath('message.export', { cluster, topic, query }));
const copy = (topic, to, more) =>
  api.call('job.copy', { topic, body: { destination: { cluster, topic: to }, ...more } });
const ended = (job, state = 'done') =>
  soon(async () => {
    const latest = await api.call('job.get', { job: job.id });
    expect(latest.state).toBe(state);
    return latest;
  });

describe('what Confluent’s serializers wrote', () => {
  const serializers = {
    Python: () =>
      run('python3', ['e2e/peers/python/serializers.py', registry.url], {
        env: { PYTHONPATH: pythonPath() },
      }),
    JavaScript: () => run(process.execPath, [join(confluentSerializers(), 'serialize.cjs'), registry.url]),
  };

  it.each(Object.keys(serializers))(
    'in %s is read, and its JSON encodes to the same bytes',
    async (language) => {
      const written = (await serializers[language]())
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      const topics = new Set(written.map(({ topic }) => topic));
      expect(topics.size).toBe(5);
      for (const topic of topics) {
        const cases = written.filter((each) => each.topic === topic);
        await create(topic);
        await send(
          topic,
          cases.map(({ hex }) => ({ value: Buffer.from(hex, 'hex') })),
        );
        const originals = await all(topic);
        expect(originals.map(({ decoded }) => decoded.problem)).toEqual(cases.map(() => null));

        const resends = originals.flatMap(({ value, decoded }, index) =>
          [decoded.json, cases[index].standardJson].filter(Boolean).map((json) => ({ json, value })),
        );
        const body = {
          encoder: originals[0].decoded.encoder,
          messages: resends.map(({ json }) => ({ value: json })),
        };
        await api.call('message.publish', { topic, body });
        const resent = await all(topic, { from: `${cases.length}` });
        expect(resent).toHaveLength(resends.length);
        resent.forEach(({ value, decoded }, index) =>
          expect(value, `${resends[index].json}\n${decoded.json}`).toEqual(resends[index].value),
        );
      }
    },
  );

  it('is not exported undecoded while the registry fails', async () => {
    await create('unknown');
    await send('unknown', [{ value: Buffer.from('000000000102', 'hex') }]);
    registry.status = 500;
    onTestFinished(() => void (registry.status = 200));
    const response = await download('unknown', { format: 'csv' });
    expect([response.status, await response.text()]).toEqual([503, expect.stringContaining('status 500')]);
  });
});

it.each([
  ['consistent_random', 'crc32'],
  ['murmur2_random', 'murmur2'],
  ['fnv1a_random', 'fnv1a'],
])(
  'a key that kcat placed with %s keeps its partition in a publish, an import and a copy',
  async (setting, partitioner) => {
    const [topic, copied] = [`keys-${partitioner}`, `keys-${partitioner}-copy`];
    await Promise.all([create(topic, 6), create(copied, 6)]);
    const keys = Array.from({ length: 60 }, (_, index) => `customer-é${index}`);
    const input = keys.map((key) => `${key},kcat\n`).join('');
    await run(
      kcat(),
      ['-P', '-b', kafka.brokers[0], '-t', topic, '-K', ',', '-X', `topic.partitioner=${setting}`],
      { input },
    );

    const { partitioning } = await api.call('message.publish', {
      topic,
      body: { messages: keys.map((key) => ({ key, value: null })) },
    });
    expect(partitioning).toMatchObject({ partitioner, reason: expect.stringContaining('60 of 60') });
    await api.call('message.import', { topic, body: new Blob([`key,value\n${input}`]) });
    await ended(await copy(topic, copied));
    const messages = [...(await all(topic)), ...(await all(copied))];
    expect([
      messages.length,
      new Set(messages.map(({ key, partition }) => `${key} ${partition}`)).size,
    ]).toEqual([360, 60]);
  },
);

it('an open transaction makes a search, a count, an export and a copy say that they are not whole', async () => {
  await Promise.all([create('held'), create('held-copy')]);
  await send('held', [{ value: 'before' }]);
  const transactional = client.producer({
    transactionalId: 'open',
    idempotent: true,
    createPartitioner: Partitioners.DefaultPartitioner,
  });
  await transactional.connect();
  onTestFinished(() => transactional.disconnect());
  const transaction = await transactional.transaction();
  await transaction.send({ topic: 'held', messages: [{ value: 'undecided' }] });
  await send('held', [{ value: 'behind' }]);

  const incomplete = {
    complete: false,
    problems: [expect.stringContaining('open transaction holds back up to 2')],
  };
  expect((await events('message.search', 'held', { text: 'behind' })).done).toMatchObject([
    { matched: 0, ...incomplete },
  ]);
  expect((await events('message.aggregate', 'held')).done).toMatchObject([{ matched: 1, ...incomplete }]);
  await expect(api.call('message.get', { topic: 'held', partition: 0, offset: 2 })).rejects.toThrow(
    'open transaction',
  );
  expect((await download('held')).status).toBe(409);
  expect(await (await download('held', { skipOpenTransactions: true })).text()).toMatch(
    /^[^\n]*"before"[^\n]*\n$/,
  );
  expect(await ended(await copy('held', 'held-copy'))).toMatchObject({
    copied: 1,
    problems: incomplete.problems,
  });

  await transaction.abort();
  expect(
    (
      await soon(async () => {
        const page = await api.call('message.browse', { topic: 'held' });
        expect(page.complete).toBe(true);
        return page.messages;
      })
    ).map(({ value }) => value),
  ).toEqual(['behind', 'before']);
});

it('a window of time holds its messages, whatever their order', async () => {
  await Promise.all([create('late'), create('late-copy')]);
  const at = (minute) => Date.parse(new Date().toDateString()) - 86_400_000 + minute * 60_000;
  await send(
    'late',
    [10, 20, 50, 30, 15, 40].map((minute) => ({ value: `${minute}`, timestamp: `${at(minute)}` })),
  );
  const [from, until] = [18, 45].map((minute) => new Date(at(minute)).toISOString());
  const values = (messages) => messages.map(({ value }) => value).join();
  expect(values(await all('late', { from, until }))).toBe('20,30,40');
  expect(values(await all('late', { from: until, until: from, direction: 'backward' }))).toBe('40,30,20');
  expect(
    values(
      (await (await download('late', { from, until })).text())
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ),
  ).toBe('20,30,40');
  await ended(await copy('late', 'late-copy', { selection: { from, until } }));
  expect(values(await all('late-copy'))).toBe('20,30,40');
});

it('a copy that fails on one large message names it, repeats nothing, and can skip it', async () => {
  await Promise.all([create('mixed'), create('strict', 3, { 'max.message.bytes': '20000' })]);
  const messages = Array.from({ length: 250 }, (_, index) => ({
    key: `${index}`,
    value: 'x'.repeat(index === 120 ? 50_000 : 10),
  }));
  await send('mixed', messages);
  const job = await copy('mixed', 'strict');
  const first = await ended(job, 'failed');
  expect(first).toMatchObject({
    refused: { partition: 0, offset: '120' },
    copied: (await all('strict')).length,
  });
  await api.call('job.resume', { job: job.id });
  expect((await ended(job, 'failed')).copied).toBe((await all('strict')).length);
  await api.call('job.resume', { job: job.id, query: { skip: 'message' } });
  expect(await ended(job)).toMatchObject({ copied: 249, skipped: 1, possiblyRepeated: 0 });
  const keys = (await all('strict')).map(({ key }) => key);
  expect([keys.length, new Set(keys).size]).toEqual([249, 249]);
});

it('the explorer works in a browser, and follows an id to another cluster', async () => {
  await stageOrders(sluice, cluster, send);
  await sluice.api.call('topic.create', { cluster: 'local', body: { name: 'mail' } });
  await sluice.api.call('message.publish', {
    cluster: 'local',
    topic: 'mail',
    body: { messages: [{ value: 'sent order-42' }] },
  });
  const page = await openPage(sluice);
  await visit(page, '/clusters/kafka/topics/orders?tab=messages');
  await searchFor(page, 'Malmö');
  await expectPage(page.getByText('Counted all: 20 matches.')).toBeVisible();
  await button(page, 'Group by').click();
  await button(page, 'key').click();
  await expectPage(rows(page, 'Messages by key').first()).toContainText(/^hot10/);
  await button(page, 'Replay these 10').click();
  await field(page, 'To topic').fill('shipments');
  await expectPage(dialog(page)).toContainText('This copies 10 messages');
  await submit(page, 'Start replay');
  await expectPage(page.getByText('Copied 10 messages from orders')).toBeVisible();

  await visit(
    page,
    '/clusters/kafka/topics/orders?tab=messages&view=follow&text=order-42&also=kafka/shipments&also=local/mail',
  );
  await expectPage(page.getByRole('list', { name: 'Timeline' }).getByRole('listitem')).toHaveText([
    /^orders/,
    /^mail/,
    /^shipments/,
  ]);
  await visit(page, '/clusters/kafka/topics/orders?tab=messages&view=profile');
  await expectPage(rows(page, 'Messages by partition')).toHaveCount(3);
  const saving = page.waitForEvent('download');
  await choose(page, 'Export for a spreadsheet', 'Replay or export');
  expect((await saving).suggestedFilename()).toBe('orders.xlsx');
});

it('a search under a quota waits, says so, and reads everything', async () => {
  await create('throttled', 3);
  for (let round = 0; round < 20; round++)
    await send('throttled', Array(100).fill({ value: 'x'.repeat(8000) }));
  const quota = (...change) =>
    run(
      'java',
      kafkaTool('kafka.admin.ConfigCommand', [
        '--bootstrap-server',
        kafka.brokers[0],
        '--alter',
        '--entity-type',
        'clients',
        '--entity-default',
        ...change,
      ]),
    );
  await quota('--add-config', 'consumer_byte_rate=1048576');
  const { progress, done } = await events('message.search', 'throttled', {
    from: 'earliest',
    text: 'absent',
  });
  expect(done).toMatchObject([{ scanned: 2000, complete: true, problems: [] }]);
  expect(progress.map(({ waiting }) => waiting)).toContain('A quota of the cluster is slowing the reading.');
});
