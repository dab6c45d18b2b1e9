import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { temporaryDirectory } from '@/lib/support/testing/temporary-directory';
import { issueReset, redeemReset } from './reset-links';
import { SignIns } from './sign-ins';
import { Throttle } from './throttle';

beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'] }));
afterEach(() => void vi.useRealTimers());

const root = { name: 'root', password: { salt: 'salt' } };
const wait = (minutes) => vi.setSystemTime(Date.now() + minutes * 60_000);

test('a sign-in ends with its lifetime', async () => {
  const signIns = await SignIns.open(join(temporaryDirectory(), 'sign-ins.json'), 3_600_000);
  const secret = await signIns.begin({ user: 'root', groups: null, address: null, browser: null });
  wait(59);
  expect(signIns.find(secret)?.user).toBe('root');
  wait(1);
  expect(signIns.find(secret)).toBeUndefined();
});

test('a reset link lasts an hour', async () => {
  const directory = temporaryDirectory();
  const secret = await issueReset(directory, root);
  wait(60);
  expect(await redeemReset(directory, secret)).toBeUndefined();
});

test('a reset link that root makes under a strict umask can be read by the server', async () => {
  const directory = temporaryDirectory();
  const usual = process.umask(0o077);
  onTestFinished(() => void process.umask(usual));
  await issueReset(directory, root);
  expect(statSync(join(directory, readdirSync(directory)[0])).mode & 0o004).toBe(0o004);
});

test('wrong passwords shut one address out of one name, for a while', async () => {
  const throttle = new Throttle();
  const attempt = (address, right) => throttle.attempt('root', address, async () => right);
  for (let round = 0; round < 5; round++) {
    await attempt('a', true);
    await attempt('a', false);
  }
  await expect(attempt('a', true)).rejects.toThrow('Try again in 15 minutes');
  expect(await attempt('b', true)).toBe(true);
  wait(15);
  expect(await attempt('a', true)).toBe(true);
});
