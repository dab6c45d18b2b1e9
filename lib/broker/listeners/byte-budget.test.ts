import { beforeEach, expect, it, vi } from 'vitest';
import { FakeClock } from '@/lib/broker/engine/testing/fake-clock';
import { ConnectionBudgets, RequestRoom } from './connection-budgets';

const MIB = 1024 ** 2;
let clock, budgets;
beforeEach(() => {
  clock = new FakeClock();
  budgets = new ConnectionBudgets(clock);
});

function sending(bytes) {
  const connection = { resume: vi.fn(), disconnect: vi.fn(() => room.release()) };
  const room = new RequestRoom(budgets, connection);
  return { room, ...connection, wasAdmitted: room.admits(bytes) };
}

it('admits huge requests one at a time, and lets no ordinary one wait for them', () => {
  const huge = Array.from({ length: 30 }, () => sending(100 * MIB));
  expect(huge.filter(({ wasAdmitted }) => wasAdmitted)).toEqual([huge[0]]);
  expect(sending(MIB).wasAdmitted).toBe(true);
});

it('leaves a stalled client alone until another needs its room', async () => {
  const stalled = sending(100 * MIB);
  await clock.advance(60_000);
  expect(stalled.disconnect).not.toHaveBeenCalled();
  const waiting = sending(100 * MIB);
  await clock.advance(3000);
  expect([stalled.disconnect.mock.calls.length, waiting.resume.mock.calls.length]).toEqual([1, 1]);
});

it('never disconnects a client that makes progress, or that waits for the broker', async () => {
  const [slow, next] = [sending(100 * MIB), sending(100 * MIB)];
  for (let seconds = 0; seconds < 20; seconds++, await clock.advance(1000)) slow.room.noteReceived(MIB);
  const lease = slow.room.handOver(100 * MIB);
  await clock.advance(20_000);
  expect([slow.disconnect.mock.calls, next.resume.mock.calls]).toEqual([[], []]);
  lease.resize(0);
  await clock.advance(0);
  expect(next.resume).toHaveBeenCalledOnce();
});
