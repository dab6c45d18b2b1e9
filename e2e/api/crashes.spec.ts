import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import kafkajs from 'kafkajs';
import { kafkaSender, nsqReader, nsqSender, storedValues } from '../support/load';
import { expect, test } from './support';

// `npm run test:crashes` raises the count.
const ROUNDS = Number(process.env.CRASH_ROUNDS ?? 4);
const cluster = 'local';

/** Publishes until the broker dies. A value counts only once it is acknowledged. */
async function keepSending(send, nextValues, acknowledged) {
  for (;;) {
    const values = nextValues();
    if (
      !(await send(values).then(
        () => true,
        () => false,
      ))
    )
      return;
    for (const value of values) acknowledged.add(value);
  }
}

test(`${ROUNDS} rounds of kill -9 under NSQ and Kafka load lose nothing`, async ({ launch }) => {
  test.setTimeout(120_000 + ROUNDS * 20_000);
  const sluice = await launch({ args: ['--headless'] });
  const topic = 'load';
  await sluice.api.call('topic.create', {
    cluster,
    body: { name: topic, partitions: 6, config: { 'segment.bytes': '100000' } },
  });
  await sluice.api.call('channel.create', { cluster, topic, body: { name: 'workers' } });
  const acknowledged = { nsq: new Set(), kafka: new Set() };
  const delivered = new Set();
  let sent = 0;
  const nextValues = () => Array.from({ length: 10 }, () => `message ${sent++}`);

  for (let round = 0; round < ROUNDS; round++) {
    const kafka = new kafkajs.Kafka({
      brokers: sluice.addresses.kafka,
      logLevel: kafkajs.logLevel.NOTHING,
      retry: { retries: 0 },
      requestTimeout: 5000,
    });
    const producer = await kafkaSender(kafka, topic);
    const before = [acknowledged.nsq.size, acknowledged.kafka.size];
    const reader = nsqReader(sluice.addresses.nsq, topic, delivered);
    const senders = await Promise.all([1, 2, 3].map(() => nsqSender(sluice.addresses.nsq, topic)));
    const sending = [
      ...senders.map(({ send }) => keepSending(send, nextValues, acknowledged.nsq)),
      keepSending(producer.send, nextValues, acknowledged.kafka),
    ];
    await expect
      .poll(() => acknowledged.nsq.size > before[0] && acknowledged.kafka.size > before[1])
      .toBe(true);
    await sleep((round * 137) % 400);
    await sluice.kill('SIGKILL');
    await Promise.all(sending);
    reader.close();
    await producer.close();
    await sluice.start();
  }

  const all = [...acknowledged.nsq, ...acknowledged.kafka];
  const reader = nsqReader(sluice.addresses.nsq, topic, delivered);
  await expect.poll(() => all.filter((value) => !delivered.has(value)).length, { timeout: 60_000 }).toBe(0);
  reader.close();
  const stored = await storedValues(sluice, topic);
  const distinct = new Set(stored);
  expect([all.filter((value) => !distinct.has(value)), stored.length]).toEqual([[], distinct.size]);
  console.log(
    `${acknowledged.nsq.size} NSQ and ${acknowledged.kafka.size} Kafka messages were acknowledged.`,
  );
});

test('when the broker’s thread dies, the console says so and starts it again', async ({ launch }) => {
  const directory = mkdtempSync(join(tmpdir(), 'sluice-fault-'));
  const [preload, trigger] = ['fault.cjs', 'trigger'].map((name) => join(directory, name));
  writeFileSync(
    preload,
    `const fs = require('node:fs');
     if (!require('node:worker_threads').isMainThread) setInterval(() => {
       if (!fs.existsSync(${JSON.stringify(trigger)})) return;
       fs.rmSync(${JSON.stringify(trigger)});
       throw new Error('A planted fault.');
     }, 20).unref();`,
  );
  const { api } = await launch({ args: ['--headless'], env: { NODE_OPTIONS: `--require ${preload}` } });
  await api.call('topic.create', { cluster, body: { name: 'kept' } });
  const publish = () =>
    api.call('message.publish', { cluster, topic: 'kept', body: { messages: [{ value: 'a' }] } });
  await publish();

  writeFileSync(trigger, '');
  const events = async () =>
    (await api.call('event.list', { cluster })).events.map(({ message }) => message).join();
  await expect.poll(events).toMatch(/thread died.*A planted fault/);
  expect((await publish()).messages).toEqual([{ partition: 0, offset: '1' }]);
  rmSync(directory, { recursive: true });
});
