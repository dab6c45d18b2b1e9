import { PassThrough } from 'node:stream';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { newCredential } from '@/lib/access/tokens';
import { Authenticator, loginLimits } from './authenticator';

let authenticator, audited, credential;
beforeEach(() => {
  vi.useFakeTimers();
  audited = [];
  authenticator = new Authenticator({ requireToken: true }, (action) => audited.push(action));
  const grants = [{ role: 'reader', topics: ['shop.*'] }];
  ({ credential } = newCredential({ name: 'shop', grants, expiresAtMs: Date.now() + 3_600_000 }));
  authenticator.setTokens([credential]);
});
afterEach(() => {
  authenticator.close();
  vi.useRealTimers();
});

function connect() {
  const socket = new PassThrough();
  return { socket, auth: authenticator.admit(socket, 'nsq') };
}

test('a connection lasts until its login is overdue, or its token has expired', () => {
  const [anonymous, holder] = [connect(), connect()];
  holder.auth.logIn(credential);
  vi.advanceTimersByTime(loginLimits.timeMs);
  expect([anonymous.socket.destroyed, holder.socket.destroyed]).toEqual([true, false]);
  vi.advanceTimersByTime(3_600_000);
  expect(holder.socket.destroyed).toBe(true);
  expect(() => connect().auth.logIn(credential)).toThrow('expired');
});

test('when too many have yet to log in, the longest wait gives way', () => {
  const waiting = Array.from({ length: loginLimits.connections + 1 }, connect);
  expect(waiting.filter(({ socket }) => socket.destroyed)).toEqual([waiting[0]]);
});

test('a token has each denial audited once a minute, and 100 in all', () => {
  const caller = connect().auth.logIn(credential);
  const deny = (topic) => caller.deny('reader', { action: 'message.consume', topic });
  for (let n = 0; n < 1000; n++) deny('payroll');
  expect(audited).toHaveLength(1);
  for (let n = 0; n < 1000; n++) deny(`topic-${n}`);
  expect(audited).toHaveLength(100);
  vi.advanceTimersByTime(60_000);
  deny('payroll');
  expect(audited).toHaveLength(101);
});
