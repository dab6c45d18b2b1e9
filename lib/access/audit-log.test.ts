import { appendFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fillDisk } from '@/lib/support/testing/full-disk';
import { temporaryDirectory } from '@/lib/support/testing/temporary-directory';
import { AuditLog } from './audit-log';

const entry = (action, more = {}) => ({ user: 'local', via: 'api', action, outcome: 'done', ...more });

async function found(log, filter = {}, beforeId) {
  const entries = [];
  for await (const { id, action } of log.search(filter, beforeId)) entries.push(`${id} ${action}`);
  return entries;
}

test('entries outlive a crash that tore the last line, and can be searched and paged', async () => {
  const directory = temporaryDirectory();
  const first = await AuditLog.open(directory);
  await Promise.all([
    first.record(entry('topic.create')),
    first.record(entry('topic.empty', { reason: 'Bad "deploy"' })),
  ]);
  await first.close();
  appendFileSync(join(directory, '1.jsonl'), '{"id":3,"at":"20');

  const second = await AuditLog.open(directory);
  await second.recordWireAction('local', {
    protocol: 'nsq',
    address: '127.0.0.1:1',
    action: 'topic.delete',
    topic: 't',
    refusal: 'No.',
  });
  expect(await found(second)).toEqual(['3 topic.delete', '2 topic.empty', '1 topic.create']);
  expect(await found(second, {}, 2)).toEqual(['1 topic.create']);
  expect(await found(second, { search: 'bad "DEPLOY"' })).toEqual(['2 topic.empty']);
  expect(await found(second, { outcome: 'refused', cluster: 'local' })).toEqual(['3 topic.delete']);
  await second.close();
});

test('a search finds the words that the table shows, in any order, and not the names of fields', async () => {
  const log = await AuditLog.open(temporaryDirectory());
  await log.record(entry('topic.empty', { user: 'olga', cluster: 'eu', target: { topic: 'shop.cart' } }));
  await log.record(entry('user.create', { target: { user: 'olga' } }));
  const clusterNames = new Map([['eu', 'Kafka Europe']]);
  for (const search of ['topic shop.cart', 'olga empty', 'EMPTY,  olga', 'europe olga'])
    expect(await found(log, { search, clusterNames }), search).toEqual(['1 topic.empty']);
  expect(await found(log, { search: 'user' })).toEqual(['2 user.create']);
  for (const search of ['outcome', 'null', 'olga delete']) expect(await found(log, { search })).toEqual([]);
  await log.close();
});

test('many restarts, a damaged line and a removed file cost no other entry', async () => {
  const directory = temporaryDirectory();
  for (let id = 1; id <= 600; id++)
    writeFileSync(join(directory, `${id}.jsonl`), `${JSON.stringify({ id, action: 'old' })}\n`);
  appendFileSync(join(directory, '600.jsonl'), '\0\0\0"}\n');
  const log = await AuditLog.open(directory);
  rmSync(join(directory, '300.jsonl'));
  await log.record(entry('new'));
  const entries = await found(log);
  expect([entries.length, entries[0], entries.at(-1)]).toEqual([600, '601 new', '1 old']);
  await log.close();
});

test('an entry stays small, whatever its error quotes', async () => {
  const directory = temporaryDirectory();
  const log = await AuditLog.open(directory);
  const huge = 'x'.repeat(1_000_000);
  await log.record(entry('topic.create', { error: huge, target: { topic: huge } }));
  await log.close();
  expect(statSync(join(directory, '1.jsonl')).size).toBeLessThan(5000);
});

test('on a full disk the error holds the entry, and no files pile up', async () => {
  const directory = temporaryDirectory();
  const log = await AuditLog.open(directory);
  await log.record(entry('before'));
  const free = await fillDisk();
  for (const action of ['first', 'second'])
    await expect(log.record(entry(action))).rejects.toThrow(`"action":"${action}"`);
  free();
  await log.record(entry('after'));
  expect([await found(log), readdirSync(directory)]).toEqual([['4 after', '1 before'], ['1.jsonl']]);
  await log.close();
});
