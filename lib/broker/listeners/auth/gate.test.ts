import { PassThrough } from 'node:stream';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { newCredential } from '@/lib/access/tokens';
import { Gate, loginLimits } from './gate';

let gate, audited, credential;
beforeEach(() => {
  vi.useFakeTimers();
  audited = [];
  gate = new Gate({ requireToken: true }, (action) => audited.push(action));
  const grants = [{ role: 'reader', topics: ['shop.*'] }];
  ({ credential } = newCredential({ name: 'shop', grants, expiresAtMs: Date.now() + 3_600_000 }));
  gate.setTokens([credential]);
});
afterEach(() => {
  gate.close();
  vi.useRealTimers();
});

function connect() {
  const socket = new PassThrough();
  return { socket, visit: gate.admit(socket, 'nsq') };
}

test('a connection lasts until its login is overdue, or its token has expired', () => {
  const [stranger, holder] = [connect(), connect()];
  holder.visit.logIn(credential);
  vi.advanceTimersByTime(loginLimits.timeMs);
  expect([stranger.socket.destroyed, holder.socket.destroyed]).toEqual([true, false]);
  vi.advanceTimersByTime(3_600_000);
  expect(holder.socket.destroyed).toBe(true);
  expect(() => connect().visit.logIn(credential)).toThrow('expired');
});

test('when too many have yet to log in, the longest wait gives way', () => {
  const waiting = Array.from({ length: loginLimits.connections + 1 }, connect);
  expect(waiting.filter(({ socket }) => socket.destroyed)).toEqual([waiting[0]]);
});

test('a token has each denial audited once a minute, and 100 in all', () => {
  const caller = connect().visit.logIn(credential);
  const deny = (topic) => caller.deny('reader', { action: 'message.consume', topic });
  for (let n = 0; n < 1000; n++) deny('payroll');
  expect(audited).toHaveLength(1);
  for (let n = 0; n < 1000; n++) deny(`topic-${n}`);
  expect(audited).toHaveLength(100);
  vi.advanceTimersByTime(60_000);
  deny('payroll');
  expect(audited).toHaveLength(101);
});
