import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { toFinding } from '../diagnosis/findings';
import { fillDisk } from '@/lib/support/testing/full-disk';
import { temporaryDirectory } from '@/lib/support/testing/temporary-directory';
import { Alerts } from './alerts';

const finding = (name) =>
  toFinding(
    {
      rule: 'consumer_stuck',
      severity: 'critical',
      target: { kind: 'group', name },
      message: 'Stuck.',
      advice: 'Look.',
    },
    0,
  );
const over = () => 'It is over.';
const inDoubt = () => null;

beforeEach(() => vi.useFakeTimers({ toFake: ['Date'] }));
afterEach(() => vi.useRealTimers());

async function setUp({ format = 'json', failures = 0, status = 503, onError = expect.fail } = {}) {
  const received = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    if (failures-- > 0) response.statusCode = status;
    else received.push(body.text ?? `${body.status} ${body.finding.target.name}`);
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const path = join(temporaryDirectory(), 'alerts.json');
  const webhooks = {
    team: { url: `http://127.0.0.1:${server.address().port}/secret`, format, minSeverity: 'warning' },
  };
  const open = async () => {
    const alerts = await Alerts.open(path, { webhooks, rules: {} }, onError);
    onTestFinished(() => alerts.close());
    return alerts;
  };
  onTestFinished(() => void server.close());
  return { received, open, url: webhooks.team.url, alerts: await open() };
}

const delivered = (alerts) =>
  vi.waitFor(() => expect(alerts.describe().webhooks[0].pending).toBe(0), { timeout: 20_000 });

function after(ms, alerts, findings, recoveryOf = over) {
  vi.advanceTimersByTime(ms);
  alerts.review('c', findings, recoveryOf);
}

test('a finding fires once and clears once, in order, through a flicker and a failing webhook', async () => {
  const { alerts, received } = await setUp({ failures: 1 });
  for (const findings of [[finding('g')], [], [finding('g')], [finding('g')]]) after(1000, alerts, findings);
  after(6000, alerts, []);
  after(6000, alerts, []);
  await delivered(alerts);
  expect(received).toEqual(['firing g', 'resolved g']);
  expect(JSON.stringify(alerts.describe())).not.toContain('secret');
});

test('a restart neither fires again nor clears without evidence', async () => {
  const { alerts, received, open } = await setUp();
  after(0, alerts, [finding('still'), finding('gone')]);
  await delivered(alerts);
  await alerts.close();

  const restarted = await open();
  after(10_000, restarted, [], inDoubt);
  after(40_000, restarted, [finding('still')]);
  after(200_000, restarted, [finding('still')]);
  await delivered(restarted);
  expect(received).toEqual(['firing still', 'firing gone', 'resolved gone']);
});

test('nothing clears while the cluster does not answer', async () => {
  const { alerts, received } = await setUp();
  after(0, alerts, [finding('g')]);
  after(600_000, alerts, [], inDoubt);
  await delivered(alerts);
  expect(received).toEqual(['firing g']);
});

test('a silence holds back what it matches until it ends', async () => {
  const { alerts, received } = await setUp();
  await alerts.addSilence({
    subject: 'group quiet*',
    until: new Date(Date.now() + 600_000).toISOString(),
    user: 'local',
  });
  const findings = [finding('quiet-1'), finding('loud')];
  after(0, alerts, findings);
  after(601_000, alerts, findings);
  await delivered(alerts);
  expect(received).toEqual(['firing loud', 'firing quiet-1']);
});

test("names stay text in Slack's form", async () => {
  const { alerts, received } = await setUp({ format: 'slack' });
  after(0, alerts, [finding('<!channel>')]);
  await delivered(alerts);
  expect(received).toEqual(['[CRITICAL] c, group &lt;!channel&gt;: Stuck.\nLook.']);
});

test('a notice that the webhook rejects is logged, and holds up no other', async () => {
  const onError = vi.fn();
  const { alerts, received } = await setUp({ failures: 1, status: 400, onError });
  after(0, alerts, [finding('rejected'), finding('next')]);
  await delivered(alerts);
  expect(received).toEqual(['firing next']);
  expect(onError.mock.calls[0][0].message).toContain('never told "firing" for group rejected');
});

test('more findings than a webhook queues are all told in the end', async () => {
  const { alerts, received } = await setUp();
  const findings = Array.from({ length: 1010 }, (_, index) => finding(`g${index}`));
  for (let round = 0; round < 2; round++) {
    after(0, alerts, findings);
    await delivered(alerts);
  }
  expect([received.length, new Set(received).size]).toEqual([1010, 1010]);
});

test('a webhook that is removed and added again hears of what is firing', async () => {
  const { alerts, received, url } = await setUp();
  for (const settings of [{ url }, null, { url }]) {
    await alerts.setWebhook('own', settings && { ...settings, format: 'slack', minSeverity: 'warning' });
    after(0, alerts, [finding('g')]);
    await vi.waitFor(
      () => expect(alerts.describe().webhooks.some(({ pending }) => pending)).toBe(false),
      20_000,
    );
  }
  expect(received.filter((text) => text.startsWith('[CRITICAL]'))).toHaveLength(2);
});

test('an edit that cannot be saved changes nothing', async () => {
  const { alerts, url } = await setUp();
  const silence = { until: new Date(Date.now() + 600_000).toISOString(), user: 'local' };
  const { id } = await alerts.addSilence(silence);
  const before = alerts.describe();
  const free = await fillDisk();
  const edits = await Promise.allSettled([
    alerts.addSilence(silence),
    alerts.removeSilence(id),
    alerts.setRule('deep', { kind: 'topic', metric: 'backlog', value: 1 }),
    alerts.setWebhook('own', { url }),
  ]);
  free();
  expect(edits.map(({ reason }) => reason.code)).toEqual(Array(4).fill('ENOSPC'));
  expect(alerts.describe()).toEqual(before);
});
