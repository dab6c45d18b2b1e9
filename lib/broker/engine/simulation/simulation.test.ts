import { afterEach, expect, it, vi } from 'vitest';
import { ChangeLog } from '../catalog/change-log';
import { Replica } from '../replication/replica';
import { FaultyDisk } from '../testing/faulty-disk';
import { simulateAdmin } from './admin';
import { simulateOperations } from './operations';
import { simulate } from './simulate';
import { simulateTransactions } from './transactions';
import { Transaction } from '../transactions/transaction';

// `npm run simulate` raises the count. SIMULATION_FROM=17 SIMULATION_SEEDS=1 replays one seed.
const first = Number(process.env.SIMULATION_FROM ?? 1);
const count = Number(process.env.SIMULATION_SEEDS ?? 200);

async function failures(seeds, stopAfter = 5, run = simulate) {
  const messages = [];
  for (let seed = first; seed < first + seeds && messages.length < stopAfter; seed++) {
    await run(seed).catch((error) => messages.push(`${error.message}\n${error.stack}`));
  }
  return messages;
}

afterEach(() => vi.restoreAllMocks());

it(`keeps its promises through ${count} histories of faults`, { timeout: 0 }, async () => {
  expect((await failures(count)).join('\n\n')).toBe('');
});

it('keeps them with retention, compaction and an operator at work too', { timeout: 0 }, async () => {
  expect((await failures(count / 4, 5, simulateOperations)).join('\n\n')).toBe('');
});

it('does each admin action that it answers as done, and none that it refuses', { timeout: 0 }, async () => {
  expect((await failures(count / 2, 5, simulateAdmin)).join('\n\n')).toBe('');
});

it('commits each transaction whole or not at all', { timeout: 0 }, async () => {
  expect((await failures(count / 10, 5, simulateTransactions)).join('\n\n')).toBe('');
});

it('finds the torn transaction when a decision is not written ahead', async () => {
  const { save } = Transaction.prototype;
  vi.spyOn(Transaction.prototype, 'save').mockImplementation(async function (record) {
    return record.state === 'PrepareCommit' ? this.adopt(record) : save.call(this, record);
  });
  expect((await failures(200, 1, simulateTransactions)).join()).toMatch(/torn|not committed/);
});

it('finds the refused action that happened when changes are not written ahead', async () => {
  vi.spyOn(ChangeLog.prototype, 'saveAndApply').mockImplementation(async function (_, change) {
    await this.rules.apply(change);
    await this.context.store.commit();
  });
  expect((await failures(100, 1, simulateAdmin)).join()).toMatch(/answered as refused/);
});

it('finds the loss when messages are acknowledged without a flush', async () => {
  const { flush } = FaultyDisk.prototype;
  vi.spyOn(FaultyDisk.prototype, 'flush').mockImplementation(function (path) {
    return path.includes('state') ? flush.call(this, path) : Promise.resolve();
  });
  expect((await failures(50)).join()).toMatch(/lost|two values/);
});

it('finds the divergence when a returning node does not truncate by epoch', async () => {
  vi.spyOn(Replica.prototype, 'truncateToHistory').mockImplementation(() => {});
  expect((await failures(200, 1)).join()).toMatch(/lost|two values|differ|back in sync/);
});
