import { Kafka, logLevel } from 'kafkajs';
import nsq from 'nsqjs';
import { apiPath } from '../../lib/model/api/client';
import { endpoints } from '../../lib/model/api/endpoints';
import { eventsOf } from '../support/events';
import { expect, nsqReader, restart, test } from './support';

const cluster = 'local';
const topic = 'payments';
const card = '4111111111111234';
const email = 'ada@example.com';
const secrets = /411111|ada@example|hunter2/;
const payment = {
  key: email,
  value: JSON.stringify({ order: 'o-7', card, customer: { email } }),
  headers: [{ name: 'authorization', value: 'hunter2' }],
};
const masking = [
  { topics: ['pay*'], fields: ['card'], show: 'last4' },
  { topics: ['pay*'], fields: ['key', 'customer.email'], show: 'hash' },
  { topics: ['pay*'], fields: ['headers.authorization'] },
];

async function staged(launch, config = { masking }) {
  const sluice = await launch({ args: ['--headless'], config });
  for (const name of [topic, 'payments.retry', 'open'])
    await sluice.api.call('topic.create', { cluster, body: { name, partitions: 1 } });
  await sluice.api.call('channel.create', { cluster, topic, body: { name: 'billing' } });
  const publish = (messages = [payment, { value: `card=${card}` }]) =>
    sluice.api.call('message.publish', { cluster, topic, body: { messages } });
  await publish();
  return { sluice, publish, staff: await sluice.bearer('staff', [{ role: 'operator' }]) };
}

const browse = async (api, query = {}, name = topic) =>
  (await api.call('message.browse', { cluster, topic: name, query: { from: 'earliest', ...query } }))
    .messages;

test('no endpoint gives away a masked field', async ({ launch }) => {
  const { sluice, publish, staff } = await staged(launch);
  const consumer = await nsqReader(sluice, topic, 'billing', () => {});
  const destination = { cluster, topic: 'open' };
  // What an admin searched for is in the trail and in the list of jobs.
  await browse(sluice.api, { text: card });
  const job = await sluice.api.call('job.copy', {
    cluster,
    topic,
    body: { destination: { cluster, topic: 'payments.retry' }, selection: { key: email } },
  });

  /** Calls that show payloads, each of which must show an admin a secret. */
  const reads = {
    'message.browse': [{}, { decoder: 'text' }, { decoder: 'json' }, { decoder: 'msgpack' }, { text: 'o-7' }],
    'message.search': [{}, { text: '[0-9]+', regex: true }, { filter: 'value.card != ""' }],
    'message.get': [{}],
    'message.tail': [{}, { text: 'o-7' }],
    'message.export': [{ format: 'jsonl' }, { format: 'csv' }],
    'message.aggregate': [
      { by: 'value.card' },
      { by: 'key' },
      { by: 'headers.authorization' },
      { by: 'value' },
    ],
    'message.fields': [{}],
    'message.follow': [{ text: 'o-7' }],
    'channel.held': [{ which: 'inFlight' }],
    'job.copy': [{}],
    'mask.try': [],
    // The bundled broker has none of these. The tests on real peers cover them.
    'connector.failures': [],
    'queue.peek': [],
    'queue.rotate': [],
    'message.find': [],
  };
  async function answerOf(name, query, headers) {
    const { method, path, events } = endpoints[name];
    const params = { cluster, topic, channel: 'billing', partition: 0, offset: 0, node: 1, job: job.id };
    const names = Array.from(path.matchAll(/\{(\w+)\}/g), ([, param]) => [param, params[param] ?? 'none']);
    const isCopy = name === 'job.copy';
    const url =
      sluice.url + apiPath(name, { ...Object.fromEntries(names), query, dryRun: isCopy || undefined });
    const body = isCopy ? JSON.stringify({ destination }) : undefined;
    const response = await fetch(url, { method, headers, body, redirect: 'manual' });
    if (!events || !response.ok) return response.text();
    let text = '';
    for await (const piece of response.body.pipeThrough(new TextDecoderStream())) {
      if (name === 'message.tail' && text === '') await publish([payment]);
      text += piece;
      if (name === 'message.tail' && /event: messages\n.*\n\n/.test(text)) break;
    }
    return text;
  }

  for (const [name, { method, payloads }] of Object.entries(endpoints)) {
    if (payloads === 'shown') expect(reads, `Add ${name} to this test.`).toHaveProperty([name]);
    else if (method !== 'GET' || name === 'live.watch') continue;
    for (const query of reads[name] ?? [{}]) {
      const call = `${name} ${JSON.stringify(query)}`;
      expect(await answerOf(name, query, staff), call).not.toMatch(secrets);
      const proof = name === 'message.fields' ? 'value.card' : secrets;
      if (payloads === 'shown') expect(await answerOf(name, query, {}), call).toMatch(proof);
    }
  }
  expect(await answerOf('mask.try', {}, staff)).toContain('forbidden');
  consumer.close();
});

test('filters and counts see only the masks, and a copy keeps them unless its destination does', async ({
  launch,
}) => {
  const { sluice, staff } = await staged(launch);
  const api = sluice.apiWith(staff);
  const [shown, withheld] = await browse(api);
  expect(shown).toMatchObject({ masked: true, headers: [{ name: 'authorization', value: '[masked]' }] });
  expect(JSON.parse(shown.value)).toEqual({ order: 'o-7', card: '****1234', customer: { email: shown.key } });
  expect(withheld.value).toContain('withheld');
  expect(await browse(api, { key: shown.key })).toHaveLength(1);
  for (const probe of [
    { text: '41111' },
    { text: '^4|"4', regex: true },
    { key: email },
    { header: 'authorization=hunter2' },
    { filter: 'value.card.startsWith("4")' },
    { text: '41111', decoder: 'binary' },
  ])
    expect(await browse(api, probe), JSON.stringify(probe)).toEqual([]);
  const { done } = await eventsOf(
    sluice,
    'message.aggregate',
    { cluster, topic, query: { of: 'value.card' } },
    staff,
  );
  expect(JSON.stringify(done)).not.toMatch(secrets);

  const routed = { name: 'probe', route: 'ada@example.*', from: 'earliest' };
  await expect(api.call('channel.create', { cluster, topic, body: routed })).rejects.toThrow('are masked');

  async function copied(to) {
    const call = { cluster, topic, body: { destination: { cluster, topic: to } } };
    const { summary } = await api.call('job.copy', { ...call, dryRun: true });
    await api.call('job.copy', call);
    await expect.poll(() => browse(sluice.api, {}, to)).toHaveLength(2);
    return { summary, value: (await browse(sluice.api, {}, to))[0].value };
  }
  expect(await copied('open')).toEqual({
    summary: expect.stringContaining('gets masked JSON'),
    value: shown.value,
  });
  expect((await copied('payments.retry')).value).toBe(payment.value);

  await restart(sluice);
  expect((await browse(api))[0].key).toBe(shown.key);
});

test('unmasking takes the right and a reason, and reads are audited once', async ({ launch }) => {
  const { sluice, staff } = await staged(launch);
  const api = sluice.apiWith(await sluice.bearer('fraud', [{ role: 'reader', unmask: true }]));
  await expect(browse(sluice.apiWith(staff), { unmask: 'please' })).rejects.toMatchObject({ status: 403 });
  const query = { from: 'earliest', limit: 1 };
  const first = await api.call('message.browse', { cluster, topic, query });
  await api.call('message.browse', { cluster, topic, query: { ...query, cursor: first.next } });
  expect(first.messages[0].masked).toBe(true);
  expect((await browse(api, { unmask: 'Case 12', text: card }))[0].value).toBe(payment.value);
  await api.call('message.get', { cluster, topic, partition: 0, offset: '1' });

  const { entries } = await sluice.api.call('audit.list', { query: { search: 'fraud message.' } });
  expect(entries).toMatchObject([
    {
      action: 'message.get',
      user: expect.stringContaining('fraud'),
      target: { topic, partition: '0', offset: '1' },
    },
    { action: 'message.browse', reason: 'Case 12', after: { unmasked: true, text: '[masked]' } },
    { action: 'message.browse', reason: null, after: { from: 'earliest' } },
  ]);
});

test('a new rule shuts a token out of the topic on the broker’s ports, but lets it publish', async ({
  launch,
}) => {
  const { sluice, staff } = await staged(launch, { brokerClients: 'tokens' });
  const billing = await sluice.bearer('billing', [{ role: 'operator', unmask: true }]);
  const kafkaAs = (username, { authorization }) =>
    new Kafka({
      brokers: sluice.addresses.kafka,
      sasl: { mechanism: 'plain', username, password: authorization.slice(7) },
      logLevel: logLevel.NOTHING,
    });
  async function overKafka(name, headers) {
    const consumer = kafkaAs(name, headers).consumer({
      groupId: name,
      retry: { retries: 0 },
      maxWaitTimeInMs: 100,
    });
    await consumer.subscribe({ topic, fromBeginning: true });
    const outcome = await new Promise((resolve) => {
      consumer.on(consumer.events.CRASH, ({ payload }) => resolve(payload.error.message));
      void consumer.run({ eachMessage: async ({ message }) => resolve(String(message.value)) });
    });
    await consumer.disconnect();
    return outcome;
  }
  const subscribe = ({ authorization }) =>
    new nsq.Reader(topic, 'billing', {
      nsqdTCPAddresses: [sluice.addresses.nsq],
      authSecret: authorization.slice(7),
    });
  const next = (reader, event) => new Promise((resolve) => reader.on('error', () => {}).once(event, resolve));

  const early = subscribe(staff);
  early.connect();
  await next(early, 'message');
  const cutOff = next(early, 'nsqd_closed');
  await sluice.api.call('mask.save', { name: 'cards', body: masking[0] });
  await cutOff;
  early.close();
  const late = subscribe(staff);
  late.connect();
  expect((await next(late, 'error')).message).toContain('E_UNAUTHORIZED');
  late.close();

  expect(await overKafka('staff', staff)).toMatch(/not authorized/i);
  expect(await overKafka('billing', billing)).toBe(payment.value);
  const producer = kafkaAs('staff', staff).producer();
  await producer.connect();
  await producer.send({ topic, messages: [{ value: '{}' }] });
  await producer.disconnect();
});
