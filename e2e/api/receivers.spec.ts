import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { expect, numbered, restart, test } from './support';

const cluster = 'local';
const runbook = 'https://wiki.example.com/payments';

test('an alert reaches only its owner’s receivers, each in its own format, and so does its all-clear', async ({
  launch,
}) => {
  const got = {};
  const note = (name, item) => (got[name] ??= []).push(item);
  const http = createServer(async (request, response) => {
    note(request.url.slice(1), JSON.parse((await text(request)) || 'null'));
    response.writeHead(202).end();
  });
  const smtp = new SMTPServer({
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    onData: async (stream, { envelope }, done) => {
      note('email', { to: envelope.rcptTo[0].address, text: (await text(stream)).replaceAll('=\r\n', '') });
      done();
    },
  });
  await Promise.all([http, smtp].map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
  const base = `http://127.0.0.1:${http.address().port}`;
  const mailHost = `127.0.0.1:${smtp.server.address().port}`;
  const mail = { format: 'email', from: 'sluice@example.com', to: ['money@example.com'] };
  const routingKey = 'k'.repeat(32);
  const sluice = await launch({
    args: ['--headless'],
    config: {
      owners: [{ topics: ['pay*'], owner: 'money' }],
      alerts: {
        heartbeat: { url: `${base}/heartbeat`, everySeconds: 1 },
        rules: {
          deep: { kind: 'channel', metric: 'backlog', value: 1, forSeconds: 0, severity: 'critical' },
        },
        webhooks: {
          pager: { url: `${base}/pager`, format: 'pagerduty', routingKey, owners: ['money'] },
          teams: { url: `${base}/teams`, format: 'teams', match: ['pay*'] },
          mail: { ...mail, url: `smtp://${mailHost}` },
          exposed: { ...mail, url: `smtp://me:secret@${mailHost}`, owners: ['shipping'] },
          other: { url: `${base}/other`, owners: ['shipping'] },
        },
      },
    },
  });
  const { api } = sluice;
  const channel = { cluster, topic: 'payments', channel: 'billing' };
  await api.call('topic.create', { cluster, body: { name: 'payments' } });
  expect(await api.call('owner.set', { ...channel, body: { runbook } })).toEqual({ owner: 'money', runbook });
  await expect(
    api.call('owner.set', { ...channel, body: { runbook: 'javascript:alert(1)' } }),
  ).rejects.toThrow('http');
  await api.call('channel.create', { ...channel, body: { name: 'billing' } });
  await api.call('message.publish', { ...channel, body: numbered(5) });
  const counts = () => [got.pager?.length, got.teams?.length, got.email?.length];
  await expect.poll(counts).toEqual([1, 1, 1]);
  await api.call('channel.empty', channel);
  await expect.poll(counts, { timeout: 30_000 }).toEqual([2, 2, 2]);

  const link = got.pager[0].client_url;
  expect(link).toContain(`${sluice.url}/clusters/local/incidents/threshold%3Adeep`);
  expect(got.pager[0]).toMatchObject({
    routing_key: routingKey,
    event_action: 'trigger',
    payload: { summary: expect.stringContaining('payments/billing'), severity: 'critical', source: cluster },
    links: [{ href: runbook }],
  });
  expect(got.pager[1]).toEqual({
    routing_key: routingKey,
    event_action: 'resolve',
    dedup_key: got.pager[0].dedup_key,
  });
  expect(got.teams[0].attachments[0].content.actions.map(({ url }) => url)).toEqual([link, runbook]);
  expect(got.email[0]).toEqual({
    to: 'money@example.com',
    text: expect.stringContaining(link.replace('=', '=3D')),
  });
  expect(got.email[1].text).toContain('Subject: [RESOLVED]');
  expect(got.other).toBeUndefined();
  expect(got.heartbeat.length).toBeGreaterThan(1);
  // This server offers no TLS.
  expect(await api.call('webhook.test', { name: 'exposed' })).toMatchObject({ delivered: false });

  const { webhooks } = await api.call('alert.list', {});
  expect(JSON.stringify(webhooks)).not.toMatch(/kkkk|secret/);
  expect(webhooks[0].lastDeliveredAt).not.toBeNull();
  await restart(sluice);
  expect((await api.call('alert.list', {})).webhooks).toEqual(webhooks);
  expect(await api.call('owner.get', channel)).toEqual({ owner: 'money', runbook });
  await sluice.kill();
  http.close();
  smtp.close();
});
