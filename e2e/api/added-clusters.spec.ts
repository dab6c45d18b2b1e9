import { once } from 'node:events';
import { createServer } from 'node:https';
import { selfSignedCertificate } from '../clients/support/certificate.js';
import { checkedApi, expect, numbered, openEvents, restart, test } from './support';

const headless = { args: ['--headless'] };
const entryFor = (other, more = {}) => ({ id: 'other', kafka: { brokers: other.addresses.kafka }, ...more });
const answering = (sluice) =>
  expect
    .poll(async () => (await sluice.api.call('cluster.get', { cluster: 'other' })).sampledAt)
    .not.toBeNull();

test('removing a cluster ends its tails and copies, and changes nothing on it', async ({ launch }) => {
  const [sluice, other] = await Promise.all([launch(headless), launch(headless)]);
  const [call, callOther] = [sluice, other].map(checkedApi);
  await callOther('topic.create', { body: { name: 'orders' } });
  await callOther('message.publish', { topic: 'orders', body: numbered(100) });
  await call('topic.create', { body: { name: 'copy' } });
  await call('cluster.add', { body: entryFor(other) });
  await answering(sluice);

  const target = { cluster: 'other', topic: 'orders' };
  const destination = { cluster: 'local', topic: 'copy' };
  await call('job.copy', { ...target, body: { id: 'slow', destination, ratePerSecond: 1 } });
  const tail = await fetch(`${sluice.url}/api/v1/clusters/other/topics/orders/tail`);
  expect((await call('cluster.remove', { cluster: 'other', dryRun: true })).summary).toContain(
    'cancels 1 copy',
  );
  await call('cluster.remove', { cluster: 'other' });
  expect(await tail.text()).toMatch(/event: failed\ndata: .*removed from this console/);
  await expect(call('topic.get', target)).rejects.toMatchObject({ status: 404 });
  expect((await callOther('topic.get', { topic: 'orders' })).messages).toBe(100);

  await restart(sluice);
  expect((await call('cluster.list')).clusters.map(({ id }) => id)).toEqual(['local']);
  await call('cluster.add', { body: entryFor(other) });
  expect((await call('job.get', { cluster: 'other', job: 'slow' })).state).toBe('cancelled');
});

test('an open page follows a cluster that was added after it', async ({ launch }) => {
  const [sluice, other] = await Promise.all([launch(headless), launch(headless)]);
  const updates = await openEvents(sluice, 'live.watch', { query: { watch: ['/api/v1/clusters/other'] } });
  expect((await updates.next()).value.data.changes[0].status).toBe(404);
  await sluice.api.call('cluster.add', { body: entryFor(other) });
  for await (const { data } of updates) if (data.changes[0]?.body.sampledAt) break;
});

test('an entry is checked, reads no file or variable, and keeps its secrets', async ({ launch }) => {
  const [sluice, other] = await Promise.all([
    launch({ ...headless, env: { HIDDEN: 'x' } }),
    launch(headless),
  ]);
  const call = checkedApi(sluice);
  const { brokers } = entryFor(other).kafka;
  const sasl = { mechanism: 'PLAIN', username: 'a', password: 'a-secret' };
  for (const [body, field] of [
    [{ id: 'LOCAL', kafka: { brokers } }, 'id'],
    [{ id: '../up', kafka: { brokers } }, 'id'],
    [{ id: 'a' }, 'body'],
    [{ id: 'a', kafka: { brokers: ['no-port'] } }, 'kafka.brokers.0'],
    [{ id: 'a', kafka: { brokers, tls: { ca: 'package.json' } } }, 'kafka.tls.ca'],
    [{ id: 'a', kafka: { brokers, sasl: { ...sasl, password: '${HIDDEN}' } } }, 'kafka.sasl.password'],
    [entryFor(other, { protobuf: { files: ['package.json'] } }), 'protobuf'],
  ])
    await expect(call('cluster.add', { body })).rejects.toMatchObject({ field });
  await expect(call('cluster.remove')).rejects.toThrow('Change it there');

  const schemaRegistry = { url: other.url, token: 'a-token' };
  await call('cluster.add', { body: { id: 'other', kafka: { brokers, sasl }, schemaRegistry } });
  const { entry, secrets } = await call('cluster.settings', { cluster: 'other' });
  expect(secrets).toEqual(['kafka.sasl.password', 'schemaRegistry.token']);
  const edit = (changes, dryRun = false) =>
    call('cluster.edit', { cluster: 'other', body: { ...entry, ...changes }, dryRun });
  for (const [changes, field] of [
    [{ kafka: { ...entry.kafka, brokers: sluice.addresses.kafka } }, 'kafka.sasl.password'],
    [{ kafka: { ...entry.kafka, tls: true } }, 'kafka.sasl.password'],
    [{ schemaRegistry: { url: sluice.url } }, 'schemaRegistry.token'],
  ]) {
    for (const dryRun of [true, false]) await expect(edit(changes, dryRun)).rejects.toMatchObject({ field });
  }
  await edit({ name: 'Renamed', schemaRegistry: { url: other.url, token: null } });
  expect((await call('cluster.settings', { cluster: 'other' })).secrets).toEqual(['kafka.sasl.password']);
  expect(JSON.stringify([entry, await call('audit.list'), sluice.output()])).not.toMatch(/a-secret|a-token/);

  const limited = sluice.apiWith(await sluice.bearer('limited', [{ role: 'admin', clusters: ['other'] }]));
  for (const name of ['cluster.settings', 'cluster.remove'])
    await expect(limited.call(name, { cluster: 'other' })).rejects.toMatchObject({ status: 403 });
});

test('an alert rule for a cluster that never was stops the start', async ({ launch }) => {
  const rules = { a: { cluster: 'lcoal', kind: 'topic', metric: 'in', value: 1 } };
  await expect(launch({ ...headless, config: { alerts: { rules } } })).rejects.toThrow(
    /alerts.rules.a.cluster: There is no cluster .*lcoal.* Use local/,
  );
});

test('a registry behind a private authority is reached with PEM text, and never through a path', async ({
  launch,
}) => {
  const [sluice, other] = await Promise.all([launch(headless), launch(headless)]);
  const { certificate, key } = selfSignedCertificate();
  const registry = createServer({ cert: certificate, key }, (_, response) =>
    response.end('["orders-value"]'),
  );
  await once(registry.listen(0, '127.0.0.1'), 'listening');
  const url = `https://127.0.0.1:${registry.address().port}`;
  const entry = (tls) => ({ body: entryFor(other, { schemaRegistry: { url, tls } }) });
  const call = checkedApi(sluice);
  await expect(call('cluster.add', entry({ ca: 'package.json' }))).rejects.toThrow('schemaRegistry.tls.ca');
  expect(JSON.stringify(await call('cluster.add', { ...entry(undefined), dryRun: true }))).toMatch(
    /certificate/,
  );

  await call('cluster.add', entry({ ca: certificate, serverName: 'localhost' }));
  await answering(sluice);
  expect(await call('format.list', { cluster: 'other', topic: 'orders' })).toMatchObject({
    problem: null,
    suggestedEncoder: 'registry:orders-value',
  });
  registry.close().closeAllConnections();
});
