import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { checkedApi, expect, kafkaOf, nsqReader, numbered, restart, sampleGroupRate, test } from './support';

test('stuck clients are reported with their message and their age, and the alerts clear when they recover', async ({
  launch,
}) => {
  const notices = [];
  const webhook = createServer(async (request, response) => {
    const { status, finding } = await json(request);
    notices.push(`${status} ${finding.rule} ${finding.subject}`);
    response.end();
  });
  await once(webhook.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${webhook.address().port}`;
  const sluice = await launch({
    args: ['--headless'],
    config: { alerts: { webhooks: { team: { url, minSeverity: 'critical' } } } },
  });
  const api = checkedApi(sluice);
  const topic = 'orders';
  await api('topic.create', { body: { name: topic } });

  let repaired = false;
  let release;
  const reader = await nsqReader(sluice, topic, 'billing', (message) => {
    if (repaired || message.body.toString() !== 'm2') message.finish();
    else release = () => message.finish();
  });
  const consumer = kafkaOf(sluice).consumer({ groupId: 'shipping', maxWaitTimeInMs: 200 });
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({
    autoCommitThreshold: 1,
    eachMessage: async ({ message, heartbeat }) => {
      while (!repaired && message.value.toString() === 'm2')
        await Promise.all([heartbeat(), new Promise((done) => setTimeout(done, 200))]);
    },
  });
  await api('message.publish', { topic, body: numbered(5) });

  const told = (status) =>
    ['channel orders/billing', 'group shipping'].map((subject) => `${status} consumer_stuck ${subject}`);
  await expect.poll(() => notices.toSorted(), { timeout: 75_000, intervals: [500] }).toEqual(told('firing'));
  const poison = await api('message.get', { topic, partition: 0, offset: 2 });
  const askedAtMs = Date.now();
  const { consumers } = await api('consumer.list');
  for (const { verdict, stuckOn, age } of consumers) {
    expect([verdict, stuckOn, age.basis]).toEqual(['stuck', { topic, partition: 0, offset: '2' }, 'exact']);
    expect(Date.parse(poison.timestamp) + age.ms).toBeGreaterThan(askedAtMs - 5000);
    expect(Date.parse(poison.timestamp) + age.ms).toBeLessThanOrEqual(Date.now());
  }
  expect(
    await api('group.reset', { group: 'shipping', dryRun: true, body: { to: 'shift', by: 1 } }),
  ).toMatchObject({ pauses: true, activeMembers: [] });

  const metrics = await (await fetch(`${sluice.url}/metrics`)).text();
  expect(metrics).toContain('sluice_group_lag{cluster="local",topic="orders",group="shipping"} 3\n');
  expect(metrics).toContain('sluice_channel_depth{cluster="local",topic="orders",channel="billing"} 2\n');
  const promtool = spawnSync('promtool', ['check', 'metrics'], { input: metrics, encoding: 'utf8' });
  if (promtool.error)
    test.info().annotations.push({ type: 'skipped', description: 'promtool is not on PATH' });
  else expect([promtool.status, promtool.stderr]).toEqual([0, '']);

  repaired = true;
  release();
  await expect
    .poll(() => notices.slice(2).toSorted(), { timeout: 30_000, intervals: [500] })
    .toEqual(told('resolved'));
  reader.close();
  await consumer.disconnect();

  await restart(sluice);
  expect((await api('history.get', { query: { kind: 'group', name: 'shipping' } })).series.backlog).toContain(
    3,
  );
});

test('sample traffic runs real clients, shows dead letters and a blocked key, and stops', async ({
  launch,
}) => {
  const sluice = await launch({ args: ['--headless', '--demo'] });
  const api = checkedApi(sluice);
  const patiently = { timeout: 60_000 };
  await expect
    .poll(async () => (await api('channel.get', { topic: 'demo.emails', channel: 'sender' })).dead, patiently)
    .toBeGreaterThan(0);
  await expect
    .poll(
      async () => (await api('channel.get', { topic: 'demo.payments', channel: 'ledger' })).blocked,
      patiently,
    )
    .toBeGreaterThan(0);
  await expect.poll(() => sampleGroupRate(sluice), patiently).toBeGreaterThan(0);
  await api('sampleTraffic.stop');
  expect((await api('cluster.get')).sampleTraffic).toBe(false);
  await expect
    .poll(async () =>
      (await api('consumer.list', { query: { kind: 'channel' } })).consumers.map(
        ({ clientCount }) => clientCount,
      ),
    )
    .toEqual([0, 0, 0, 0]);
});
