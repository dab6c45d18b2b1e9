import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { AuditLog } from '@/lib/access/audit-log';
import { SignIns } from '@/lib/access/sign-ins';
import { Tokens } from '@/lib/access/tokens';
import { openUsers } from '@/lib/access/gate';
import { Upload } from '@/lib/messages/files/upload';
import { Jobs } from '@/lib/messages/jobs/jobs';
import { Alerts } from '@/lib/monitor/alerts/alerts';
import { HistoryStore } from '@/lib/monitor/history/history-store';
import { Tier } from '@/lib/monitor/history/tier';
import { fillDisk } from '@/lib/support/testing/full-disk';
import { temporaryDirectory } from '@/lib/support/testing/temporary-directory';
import { describeError } from './errors';

vi.mock('node:fs', async (original) => ({
  ...(await original()),
  // One percent is free.
  statfsSync: () => ({ bavail: 1000, blocks: 100_000, bsize: 4096 }),
}));

const token = (name, grants = [{ role: 'admin' }]) => ({
  name,
  grants,
  expiresAtMs: null,
  createdBy: 'local',
});

test.each([
  ['users.json', (_, directory) => openUsers(directory), /demands no login/],
  ['tokens.json', (path) => Tokens.open(path), /revokes every token/],
  ['sign-ins.json', (path) => SignIns.open(path, 1000), /remove it/],
  ['alerts.json', (path) => Alerts.open(path, { webhooks: {}, rules: {} }, expect.fail), /remove it/],
  ['6a.json', (_, directory) => Jobs.open(directory, {}), /remove it/],
  ['marks.json', (_, directory) => HistoryStore.open(directory), /remove it/],
  ['habits.json', (_, directory) => HistoryStore.open(directory), /remove it/],
])('a damaged %s is refused by name, and never taken for an empty one', async (name, open, remedy) => {
  const directory = temporaryDirectory();
  const path = join(directory, name);
  for (const content of ['', '[{"name":"ro', 'null', '0', '{"a":{}}', '[{}]']) {
    writeFileSync(path, content);
    const { code, message } = await open(path, directory).catch((error) => error);
    expect([code, message], content).toEqual(['invalid_config', expect.stringContaining(path)]);
    expect(message).toMatch(remedy);
  }
});

test('tokens that are each within their limits are bounded together', async () => {
  const path = join(temporaryDirectory(), 'tokens.json');
  const tokens = await Tokens.open(path);
  // As much as seven of the largest that the API takes.
  const grants = Array(350).fill({ role: 'viewer', topics: Array(100).fill('x'.repeat(249)) });
  await tokens.create(token('first', grants));
  await expect(tokens.create(token('second', grants))).rejects.toThrow('at most 16 MiB');
  expect((await Tokens.open(path)).all).toHaveLength(1);
});

test('a change that finds the disk full says so, and leaves no half file', async () => {
  const directory = temporaryDirectory();
  const tokens = await Tokens.open(join(directory, 'tokens.json'));
  await fillDisk();
  const { status, body } = describeError(await tokens.create(token('new')).catch((error) => error), () => {});
  expect([status, body.error.code, tokens.all, readdirSync(directory)]).toEqual([507, 'disk_full', [], []]);
});

test('a large upload leaves the broker the last of the disk', async () => {
  const directory = temporaryDirectory();
  await (await Upload.receive([Buffer.alloc(1000)], directory)).close();
  await expect(Upload.receive([Buffer.alloc(2 * 1024 ** 2)], directory)).rejects.toMatchObject({
    code: 'disk_full',
  });
});

test('on a full disk, revoking tokens and sign-ins holds at once and after a restart', async () => {
  const directory = temporaryDirectory();
  const open = () =>
    Promise.all([
      Tokens.open(join(directory, 'tokens.json')),
      SignIns.open(join(directory, 'sign-ins.json'), 60_000),
    ]);
  const [tokens, signIns] = await open();
  for (const name of ['first', 'second', 'kept']) await tokens.create(token(name));
  const cookie = await signIns.begin({ user: 'admin', groups: null, address: null, browser: null });
  await fillDisk();
  await tokens.revoke('first');
  await tokens.revoke('second');
  await signIns.end(() => true);
  for (const [each, itsSignIns] of [[tokens, signIns], await open()]) {
    expect(each.live().map(({ name }) => name)).toEqual(['kept']);
    expect(itsSignIns.find(cookie)).toBeUndefined();
  }
});

test('the audit trail takes only a little of the reserve', async () => {
  const log = await AuditLog.open(temporaryDirectory());
  const record = () =>
    log.record({
      user: 'local',
      via: 'api',
      action: 'topic.delete',
      outcome: 'done',
      before: 'x'.repeat(60_000),
    });
  for (let count = 0; count < 4; count++) await record();
  await expect(record()).rejects.toThrow('nearly full');
  await log.close();
});

test('history stays out of the reserve', async () => {
  const directory = temporaryDirectory();
  const tier = await Tier.open(directory, { stepMs: 1000, spanMs: 3_600_000, budgetBytes: 1024 ** 2 });
  tier.add(new Map([['topic', [1]]]), 10, 0, 1000);
  await tier.save(1000);
  expect([tier.chunks.length, readdirSync(directory)]).toEqual([1, []]);
});
