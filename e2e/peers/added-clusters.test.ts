import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { button, dialog, field, goTo, heading, link, submit, visit } from '../journeys/support/console';
import { startSluice } from '../support/sluice';
import { accessibilityProblems, expectPage, openPage, screenshot } from './support/browser';
import { clusterApi, soon } from './support/cluster-contract';
import { kafkaHas, login, startKafka } from './support/kafka-cluster';
import { startNsqDaemon } from './support/nsq-daemon';
import { sparePorts } from './support/ports';

const mechanism = kafkaHas.scram ? 'SCRAM-SHA-512' : 'PLAIN';
let kafka, lookupd, nsqd, sluice, ca;

beforeAll(async () => {
  [kafka, lookupd, sluice] = await Promise.all([
    startKafka({ secured: true }),
    startNsqDaemon('nsqlookupd'),
    startSluice({ args: ['--no-broker'] }),
  ]);
  nsqd = await startNsqDaemon('nsqd', [`--lookupd-tcp-address=${lookupd.tcp}`]);
  ca = readFileSync(kafka.tls.ca, 'utf8');
}, 400_000);
afterAll(() => Promise.all([sluice, kafka, nsqd, lookupd].map((each) => each?.stop())));

const secured = () => ({ brokers: kafka.saslBrokers, tls: { ca }, sasl: { mechanism, ...login } });
async function failureOf(entry) {
  const { parts } = await sluice.api.preview('cluster.add', { body: { id: 'tried', ...entry } });
  const failed = parts.flatMap(({ steps }) => steps).find(({ outcome }) => outcome === 'failed');
  return failed ? `${failed.step}: ${failed.message}` : 'passed';
}

it('adds, edits and removes a Kafka cluster with SASL, from a pasted client.properties', async () => {
  const page = await openPage(sluice);
  await visit(page, '/');
  await expectPage(page.getByText('No cluster yet')).toBeVisible();
  await button(page, 'Add a cluster').click();
  await field(page, 'Name').fill('Payments (EU)');
  await page.getByText('Paste a client’s configuration').click();
  await field(page, 'Client configuration').fill(
    `bootstrap.servers=${kafka.saslBrokers}\nsecurity.protocol=SASL_SSL\nsasl.mechanism=${mechanism}\n` +
      `sasl.jaas.config=ScramLoginModule required username="${login.username}" password="${login.password}";\n` +
      'ssl.truststore.location=/etc/kafka/trust.jks',
  );
  await expectPage(dialog(page)).toContainText('ssl.truststore.location names a file');
  await button(page, 'Test connection').click();
  await expectPage(dialog(page)).toContainText('Kafka failed at this step: TLS');
  await screenshot(page, 'add-cluster-failed');
  await field(page, 'Certificate authority').fill(kafka.tls.ca);
  await button(page, 'Test connection').click();
  await expectPage(dialog(page).getByRole('alert')).toContainText(
    'Certificate authority: Paste the PEM text',
  );
  await field(page, 'Certificate authority').fill(ca);
  await button(page, 'Test connection').click();
  await expectPage(dialog(page)).toContainText('Reached 3 brokers');
  await screenshot(page, 'add-cluster-passed');
  expect(await accessibilityProblems(page)).toEqual([]);
  await submit(page, 'Save');
  await expectPage(page).toHaveURL(/\/clusters\/payments-eu$/);
  await clusterApi(sluice, 'payments-eu').call('topic.create', { body: { name: 'kept' } });

  await goTo(page, 'Clusters');
  await button(page, 'Edit Payments (EU)').click();
  await expectPage(field(page, 'Password')).toHaveValue('');
  await field(page, 'Environment').fill('production');
  await button(page, 'Test connection').click();
  await submit(page, 'Save');
  await expectPage(page.getByRole('main')).toContainText('Kafka production');
  await screenshot(page, 'clusters');

  await button(page, 'Edit Payments (EU)').click();
  await field(page, 'Brokers').fill(kafka.saslBrokers[1]);
  await button(page, 'Test connection').click();
  await expectPage(dialog(page).getByRole('alert')).toContainText('Password: Type it again');
  await field(page, 'Password').fill(login.password);
  await button(page, 'Test connection').click();
  await submit(page, 'Save');

  await sluice.restart();
  await visit(page, '/clusters/payments-eu/topics');
  await expectPage(link(page, 'kept')).toBeVisible();
  const directory = join(sluice.dataDirectory, 'console');
  expect(statSync(join(directory, 'clusters.json')).mode & 0o777).toBe(0o600);
  const audit = readdirSync(join(directory, 'audit')).map((name) =>
    readFileSync(join(directory, 'audit', name)),
  );
  const answers = await Promise.all(
    ['cluster.settings', 'cluster.get'].map((name) => sluice.api.call(name, { cluster: 'payments-eu' })),
  );
  expect(audit.join()).toContain('cluster.edit');
  expect([audit, JSON.stringify(answers), sluice.output()].join()).not.toContain(login.password);

  await goTo(page, 'Clusters');
  await button(page, 'Remove Payments (EU)').click();
  await expectPage(dialog(page)).toContainText('Nothing on the cluster changes');
  await submit(page, 'Remove');
  await expectPage(page.getByText('No cluster yet')).toBeVisible();

  await sluice.api.call('cluster.add', { body: { id: 'again', kafka: secured() } });
  await soon(() => clusterApi(sluice, 'again').call('topic.get', { topic: 'kept' }));
  await sluice.api.call('cluster.remove', { cluster: 'again' });
});

it('adds, edits and removes an NSQ cluster', async () => {
  const page = await openPage(sluice);
  await visit(page, '/clusters');
  await button(page, 'Add a cluster').click();
  await field(page, 'Kind').selectOption('NSQ');
  await field(page, 'Lookupds').fill(lookupd.tcp);
  await button(page, 'Test connection').click();
  await expectPage(dialog(page)).toContainText('Give its HTTP port');
  await field(page, 'Lookupds').fill(lookupd.http);
  await button(page, 'Test connection').click();
  await expectPage(dialog(page)).toContainText('Reached 1 nsqd');
  await submit(page, 'Save');
  await expectPage(page).toHaveURL(/\/clusters\/nsq$/);

  await goTo(page, 'Clusters');
  await expectPage(heading(page)).toHaveText('Clusters');
  await button(page, 'Edit nsq').click();
  await field(page, 'Name').fill('Jobs');
  await page.getByLabel('Read-only').check();
  await button(page, 'Test connection').click();
  await submit(page, 'Save');
  await expect(clusterApi(sluice, 'nsq').call('topic.create', { body: { name: 'a' } })).rejects.toThrow(
    'read-only',
  );
  await button(page, 'Remove Jobs').click();
  await submit(page, 'Remove');
  expect((await sluice.api.call('cluster.list', {})).clusters).toEqual([]);
});

it('names the step at which a connection fails, and what to change', async () => {
  const [closed] = await sparePorts(1);
  const hidden = await startNsqDaemon('nsqd', [
    `--lookupd-tcp-address=${lookupd.tcp}`,
    `--broadcast-http-port=${closed}`,
  ]);
  onTestFinished(() => hidden.stop());
  const { sasl, tls, brokers } = secured();
  const mutual = { ca, cert: ca, key: readFileSync(kafka.tls.key, 'utf8') };
  const cases = [
    [{ brokers: kafka.brokers }, /^passed/],
    [{ brokers: kafka.mutualTlsBrokers, tls: mutual }, /^passed/],
    [{ brokers: ['no..such:9092'] }, /^name: .*unknown/],
    [{ brokers: [`127.0.0.1:${closed}`] }, /^port: .*Nothing listens/],
    [{ brokers: [nsqd.http] }, /^port: .*not answer as a Kafka broker/],
    [{ brokers, sasl }, /^tls: .*Turn TLS on/],
    [{ brokers: kafka.brokers, tls }, /^tls: .*Turn TLS off/],
    [{ brokers, sasl, tls: true }, /^tls: .*not trusted/],
    [{ brokers: kafka.mutualTlsBrokers, tls }, /^tls: .*client certificate/],
    [{ brokers, tls }, /^login: .*requires a login/],
    [{ brokers, tls, sasl: { ...sasl, password: 'wrong' } }, /^login: .*refused the credentials/],
    [{ brokers, tls, sasl: { ...sasl, mechanism: 'SCRAM-SHA-256' } }, /^login: .*mechanism/],
  ];
  const failures = await Promise.all(cases.map(([settings]) => failureOf({ kafka: settings })));
  expect(failures).toEqual(cases.map(([, failure]) => expect.stringMatching(failure)));
  await soon(async () =>
    expect(await failureOf({ nsq: { lookupds: [lookupd.http] } })).toMatch(
      /^advertised: .*--broadcast-address/,
    ),
  );
});

it.runIf(kafkaHas.acls)('says when a login may see nothing', async () => {
  await sluice.api.call('cluster.add', { body: { id: 'admin', kafka: { brokers: kafka.brokers } } });
  const denial = { principal: `User:${login.username}`, permission: 'deny', operation: 'all' };
  for (const [resourceType, resourceName] of [
    ['topic', '*'],
    ['cluster', 'kafka-cluster'],
  ])
    await clusterApi(sluice, 'admin').call('acl.create', { body: { ...denial, resourceType, resourceName } });
  await soon(async () => expect(await failureOf({ kafka: secured() })).toMatch(/^permission: .*Describe/));
});
