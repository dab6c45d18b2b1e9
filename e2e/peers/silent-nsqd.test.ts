import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { call } from '../clients/support/nsq-socket';
import { button, fact, submit, visit } from '../journeys/support/console';
import { startSluice } from '../support/sluice';
import { accessibilityProblems, expectPage, openPage, screenshot } from './support/browser';
import { clusterApi, soon } from './support/cluster-contract';
import { startNsqDaemon } from './support/nsq-daemon';

it('keeps what a dead nsqd held listed as unknown, through a restart, until it is retired', async () => {
  const lookupd = await startNsqDaemon('nsqlookupd');
  const [alive, dying] = await Promise.all(
    [1, 2].map(() => startNsqDaemon('nsqd', [`--lookupd-tcp-address=${lookupd.tcp}`])),
  );
  const heard = [];
  const hook = createServer(async (request, response) => {
    const { status, finding } = await json(request);
    if (finding.rule === 'threshold') heard.push(`${status} ${finding.subject}`);
    response.end();
  }).listen(0, '127.0.0.1');
  await once(hook, 'listening');
  for (const [{ http }, topic] of [
    [dying, 'solo'],
    [dying, 'both'],
    [alive, 'both'],
  ]) {
    await call(http, `POST /topic/create?topic=${topic}`);
    await call(http, `POST /channel/create?topic=${topic}&channel=c`);
    await call(http, `POST /mpub?topic=${topic}`, 'a\nb\nc');
  }
  const alerts = {
    webhooks: { pager: { url: `http://127.0.0.1:${hook.address().port}` } },
    rules: { deep: { kind: 'channel', match: 'both/c', metric: 'backlog', value: 4, forSeconds: 0 } },
  };
  const sluice = await startSluice({ args: ['--nsqlookupd', lookupd.http], config: { alerts } });
  onTestFinished(() =>
    Promise.all([sluice, alive, dying, lookupd].map((each) => each.stop())).then(() => void hook.close()),
  );
  const api = clusterApi(sluice, 'nsq');
  const metrics = async () => (await fetch(`${sluice.url}/metrics`)).text();
  const published = 'sluice_topic_published_total{cluster="nsq",topic="both"}';
  await soon(async () => expect(await metrics()).toContain(`${published} 6\n`));
  await soon(() => expect(heard).toEqual(['firing channel both/c']));

  async function expectUnknown() {
    await soon(async () => expect((await api.call('node.get', { node: dying.http })).up).toBe(false));
    const [solo, both] = [
      { topic: 'solo', channel: 'c' },
      { topic: 'both', channel: 'c' },
    ];
    expect(await api.call('topic.get', { topic: 'solo' })).toMatchObject({
      backlog: null,
      silentNodes: [dying.http],
      health: expect.not.stringMatching('ok'),
    });
    expect(await api.call('channel.get', solo)).toMatchObject({
      verdict: 'unknown',
      backlog: null,
      depth: null,
    });
    expect(await api.call('channel.get', both)).toMatchObject({ backlog: 3, backlogIsPartial: true });
    for (const name of ['topic.delete', 'channel.empty'])
      expect(await api.preview(name, solo)).toMatchObject({
        messages: null,
        summary: expect.stringContaining('unknown number'),
      });
    expect(await api.call('cluster.get')).toMatchObject({ health: 'critical', totals: { backlog: null } });
    expect(await metrics()).not.toContain(published);
  }
  await dying.stop();
  await expectUnknown();
  await sluice.restart('SIGKILL');
  await expectUnknown();
  await expect(api.call('node.retire', { node: alive.http })).rejects.toMatchObject({ code: 'conflict' });
  const silence = await sluice.api.call('silence.create', { body: { subject: 'solo/c', minutes: 1 } });
  expect(silence.matchesNothing).toBe(false);

  const page = await openPage(sluice);
  await visit(page, '/clusters/nsq/topics/solo?tab=nodes');
  await expectPage(fact(page, 'Backlog')).toHaveText('—');
  expect(await accessibilityProblems(page)).toEqual([]);
  await screenshot(page, 'silent-topic');
  // Longer than an alert takes to clear.
  await sleep(6000);
  expect(heard).toEqual(['firing channel both/c']);
  await visit(page, '/alerts');
  await expectPage(page.getByText('Not cleared')).toBeVisible();
  await screenshot(page, 'alerts');
  await visit(page, '/clusters/nsq/nodes');
  await button(page, 'Retire').click();
  await expectPage(page.getByText('Sluice stops waiting')).toBeVisible();
  await screenshot(page, 'retire');
  await submit(page, 'Retire node');

  expect(await api.call('channel.get', { topic: 'both', channel: 'c' })).toMatchObject({
    backlog: 3,
    backlogIsPartial: false,
  });
  await soon(() => expect(heard).toEqual(['firing channel both/c', 'resolved channel both/c']));
  await sluice.restart();
  await soon(async () => expect((await api.call('node.list')).nodes).toMatchObject([{ id: alive.http }]));
});
