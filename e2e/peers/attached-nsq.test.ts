import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { selfSignedCertificate } from '../clients/support/certificate';
import { call, NsqSocket, topicStats } from '../clients/support/nsq-socket';
import {
  button,
  choose,
  confirm,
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
import { accessibilityProblems, expectPage, openPage, screenshot } from './support/browser';
import { clusterApi, clusterContract, soon } from './support/cluster-contract';
import { startNsqDaemon } from './support/nsq-daemon';

let lookupds, nsqds, sluice, api;

beforeAll(async () => {
  lookupds = await Promise.all([1, 2].map(() => startNsqDaemon('nsqlookupd')));
  const flags = [
    ...lookupds.map(({ tcp }) => `--lookupd-tcp-address=${tcp}`),
    '--e2e-processing-latency-percentile=0.99',
  ];
  nsqds = await Promise.all([1, 2, 3].map(() => startNsqDaemon('nsqd', flags)));
  sluice = await startSluice({ args: lookupds.flatMap(({ http }) => ['--nsqlookupd', http]) });
  api = clusterApi(sluice, 'nsq');
  await soon(async () => expect((await api.call('node.list')).nodes).toHaveLength(3));
});
afterAll(() => Promise.all([sluice, ...nsqds, ...lookupds].map((each) => each?.stop())));

async function attach(nsq) {
  const other = await startSluice({ args: ['--headless'], config: { clusters: [{ id: 'other', nsq }] } });
  onTestFinished(() => other.stop());
  return clusterApi(other, 'other');
}

describe('the contract', () => clusterContract(() => api, { channels: true, log: false }));

it('adds up the nodes, and shows each with its clients, latency and pause', async () => {
  const place = { topic: 'sums', channel: 'workers' };
  for (const { http } of nsqds) {
    await call(http, 'POST /topic/create?topic=sums');
    await call(http, 'POST /channel/create?topic=sums&channel=workers');
    await call(http, 'POST /mpub?topic=sums', 'a\nb');
  }
  await call(nsqds[0].http, 'POST /channel/pause?topic=sums&channel=workers');
  const client = await NsqSocket.subscribe(nsqds[1].tcp, 'sums', 'workers', 1);
  await soon(() => expect(client.messages).toHaveLength(1));
  client.send(`FIN ${client.messages[0].id}`);
  await soon(async () => {
    const channel = await api.call('channel.get', place);
    expect(channel).toMatchObject({
      depth: 4,
      inFlight: 1,
      clients: [{ node: nsqds[1].http, finished: 1 }],
      latency: [{ quantile: 0.99 }],
    });
    expect(channel.byNode.filter(({ paused }) => paused).map(({ node }) => node)).toEqual([nsqds[0].http]);
  });
});

it('lists a topic that only lookupds know, and retires a topic from one node', async () => {
  await call(lookupds[1].http, 'POST /topic/create?topic=inactive');
  await soon(async () => expect((await api.call('topic.get', { topic: 'inactive' })).byNode).toEqual([]));
  await api.call('topic.delete', { topic: 'inactive' });
  await expect(api.call('topic.get', { topic: 'inactive' })).rejects.toMatchObject({ code: 'not_found' });

  await api.call('topic.create', { body: { name: 'retiring' } });
  await api.call('topic.tombstone', { topic: 'retiring', node: nsqds[0].http });
  const { byNode } = await api.call('topic.get', { topic: 'retiring' });
  expect(byNode.map(({ node }) => node).sort()).toEqual([nsqds[1].http, nsqds[2].http].sort());
});

it('lets an operator run a topic across nodes in the browser', async () => {
  const page = await openPage(sluice);
  await visit(page, '/');
  await goTo(page, 'Topics');
  await button(page, 'Create topic').click();
  await field(page, 'Name').fill('browsed');
  await submit(page, 'Create topic');
  await button(page, 'Create channel').click();
  await field(page, 'Name').fill('billing');
  await submit(page, 'Create channel');
  await openTab(page, 'Live tail');
  await expectPage(page.getByText('Listening')).toBeVisible();
  await call(nsqds[1].http, 'POST /pub?topic=browsed', '<b>one</b>');
  await expectPage(rows(page, 'Live messages')).toContainText('<b>one</b>');

  for (const { http } of nsqds.slice(1)) await call(http, 'POST /topic/pause?topic=browsed');
  await expectPage(page.getByText('Paused on 2 of 3 nodes').first()).toBeVisible();
  await openTab(page, 'Nodes');
  await expectPage(rows(page, 'This topic on each node')).toHaveCount(3);
  expect(await accessibilityProblems(page)).toEqual([]);
  await button(page, 'Resume').click();
  await openTab(page, 'Summary');
  await link(page, 'billing').click();
  await expectPage(fact(page, 'Depth')).toHaveText('1');
  await goTo(page, 'Flow');
  await page.getByTestId('rf__node-channel browsed/billing').click();
  await expectPage(page.getByRole('region', { name: 'Selection' })).toContainText(/Upstream.*browsed/);
  await screenshot(page, 'nsq-flow');
  await visit(page, '/clusters/nsq/topics/browsed/channels/billing');
  await choose(page, 'Empty channel');
  await confirm(page, 'Empty channel', 'billing');
  await expectPage(fact(page, 'Depth')).toHaveText('0');
  expect(await topicStats(nsqds[1].http, 'browsed')).toMatchObject({
    paused: false,
    channels: [{ depth: 0 }],
  });
});

it('never lets a tail take a backlog', async () => {
  const [safe, unsafe] = nsqds;
  await call(safe.http, 'POST /topic/create?topic=backlog');
  await call(safe.http, 'POST /channel/create?topic=backlog&channel=workers');
  await soon(async () =>
    expect((await api.call('topic.get', { topic: 'backlog' })).channels).toHaveLength(1),
  );
  // A node that gets a topic also gets the channels that lookupds know, so this one must lose its own.
  await call(unsafe.http, 'POST /topic/create?topic=backlog');
  await call(unsafe.http, 'POST /channel/delete?topic=backlog&channel=workers');
  await call(unsafe.http, 'POST /mpub?topic=backlog', 'a\nb\nc');

  const events = await api.tail('backlog');
  expect(events.ready[0].skipped).toEqual([
    { node: unsafe.http, reason: expect.stringContaining('no durable channel') },
  ]);
  await call(safe.http, 'POST /pub?topic=backlog', 'seen');
  await soon(() => expect(events.messages).toMatchObject([{ value: 'seen' }]));

  await call(safe.http, 'POST /channel/delete?topic=backlog&channel=workers');
  await soon(() => expect(events.failed[0].error.message).toContain('no durable channel'));
  await soon(async () => expect((await topicStats(safe.http, 'backlog')).channels).toEqual([]));
  expect((await topicStats(unsafe.http, 'backlog')).depth).toBe(3);
});

it('shows the rest while a node is frozen, and never calls a partial action a success', async () => {
  const topic = 'frozen';
  await api.call('topic.create', { body: { name: topic } });
  nsqds[2].process.kill('SIGSTOP');
  onTestFinished(() => void nsqds[2].process.kill('SIGCONT'));
  await soon(async () =>
    expect((await api.call('cluster.get')).gaps).toMatchObject([{ source: `nsqd ${nsqds[2].http}` }]),
  );
  const refusal = await api.call('topic.pause', { topic }).catch((error) => error);
  expect(refusal.code).toBe('partial_failure');
  expect(refusal.message).toMatch(
    new RegExp(`failed on 1 of 3 nodes. ${nsqds[2].http}.*Done on: .*${nsqds[0].http}`),
  );

  nsqds[2].process.kill('SIGCONT');
  await soon(async () =>
    expect((await api.call('topic.get', { topic })).byNode.map(({ paused }) => paused).sort()).toEqual([
      false,
      true,
      true,
    ]),
  );
  expect((await api.call('cluster.get')).gaps).toEqual([]);
});

it('counts a node once when it is both named and listed, and fans out on request', async () => {
  const named = nsqds[0].http.replace('127.0.0.1', 'localhost');
  const other = await attach({ lookupds: [lookupds[0].http], nsqds: [named], publish: 'fan-out' });
  await soon(async () => expect((await other.call('node.list')).nodes).toHaveLength(3));
  await other.call('topic.create', { body: { name: 'fanned' } });
  await other.publish('fanned', 'a');
  expect((await other.call('topic.get', { topic: 'fanned' })).byNode.map(({ depth }) => depth)).toEqual([
    1, 1, 1,
  ]);
});

it('follows an nsqd that requires TLS', async () => {
  const directory = mkdtempSync(join(tmpdir(), 'sluice-tls-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const [ca, key] = ['cert.pem', 'key.pem'].map((name) => join(directory, name));
  const pem = selfSignedCertificate();
  writeFileSync(ca, pem.certificate);
  writeFileSync(key, pem.key);
  const flags = [
    `--tls-cert=${ca}`,
    `--tls-key=${key}`,
    '--tls-required=true',
    '--https-address=127.0.0.1:0',
  ];
  const nsqd = await startNsqDaemon('nsqd', flags);
  onTestFinished(() => nsqd.stop());

  const other = await attach({ nsqds: [nsqd.http], tls: { ca, serverName: 'localhost' } });
  await soon(() => other.call('topic.create', { body: { name: 'secure' } }), 10_000);
  await other.call('channel.create', { topic: 'secure', body: { name: 'workers' } });
  const events = await other.tail('secure');
  await other.publish('secure', 'a');
  await soon(() => expect(events.messages).toMatchObject([{ value: 'a' }]));
});

it('tails an nsqd whose limits are tighter than the defaults', async () => {
  const nsqd = await startNsqDaemon('nsqd', ['--max-rdy-count=10', '--min-output-buffer-timeout=200ms']);
  onTestFinished(() => nsqd.stop());
  const other = await attach({ nsqds: [nsqd.http] });
  await soon(() => other.call('topic.create', { body: { name: 'tight' } }), 10_000);
  await other.call('channel.create', { topic: 'tight', body: { name: 'workers' } });
  const events = await other.tail('tight');
  await other.publish('tight', 'a');
  await soon(() => expect(events.messages).toMatchObject([{ value: 'a' }]));
});

it('names the cause when an address is not NSQ’s', async () => {
  const impostor = createServer((_, response) => response.end('{"topics":[{"depth":"<b>"}],"producers":7}'));
  await new Promise((resolve) => impostor.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void impostor.close());
  const other = await attach({ lookupds: [`127.0.0.1:${impostor.address().port}`] });
  await soon(async () => expect((await other.call('cluster.get')).problem).toContain('makes no sense'));
});
