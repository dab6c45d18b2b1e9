import { readdirSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryDirectory } from '@/lib/support/testing/temporary-directory';
import { OpenChunk } from './chunk';
import { HistoryStore } from './history-store';

const T0 = Date.parse('2026-03-01T00:00:00Z');
const HOUR = 3_600_000;
const subject = (name = 't') => ({ kind: 'topic', name });
const topic = (backlog, name) => ({ subject: subject(name), figures: () => ({ backlog }) });
const files = (directory) =>
  readdirSync(directory, { recursive: true })
    .map((name) => join(directory, name))
    .filter((path) => /\d$/.test(path) && /\d-\d+-\d+$/.test(path));

async function fill(store, from, to, valueAt) {
  for (let second = from; second < to; second++)
    await store.record([topic(valueAt(second))], T0 + second * 1000, T0 + second * 1000);
}
const backlogs = async (store, fromMs, toMs, points = 2000, nowMs = toMs) =>
  (await store.query(subject(), { fromMs: T0 + fromMs, toMs: T0 + toMs, points }, T0 + nowMs)).series.backlog;

test('it keeps each second across a restart, with the downtime as a gap', async () => {
  const directory = temporaryDirectory();
  const first = await HistoryStore.open(directory);
  await fill(first, 0, 130, (second) => second);
  first.mark({ atMs: T0 + 5000, kind: 'action', label: 'topic.pause t', subjects: ['topic t'] });
  await first.save(T0 + 130_000);
  const second = await HistoryStore.open(directory);
  await fill(second, 140, 150, (value) => value);

  expect(await backlogs(second, 0, 149_000)).toEqual(
    Array.from({ length: 150 }, (_, s) => (s >= 130 && s < 140 ? null : s)),
  );
  const range = { fromMs: T0, toMs: T0 + 10_000, points: 10 };
  expect((await second.query(subject(), range, T0)).marks).toHaveLength(1);
  expect((await second.query(subject('other'), range, T0)).marks).toHaveLength(0);
});

test('a peak of one second survives thinning, out to weeks', async () => {
  const store = await HistoryStore.open(temporaryDirectory());
  await fill(store, 0, 300, (second) => (second === 77 ? 9000 : 1));
  for (const nowMs of [300_000, 5 * HOUR, 20 * 24 * HOUR])
    expect(Math.max(...(await backlogs(store, 0, nowMs, 5)))).toBe(9000);
});

test('many topics coarsen the steps, so that the whole hour fits the budget', async () => {
  const directory = temporaryDirectory();
  const budget = 3 * 1024 ** 2;
  const store = await HistoryStore.open(directory, budget);
  const topics = [topic(7), ...Array.from({ length: 300 }, (_, index) => topic(1, `other-${index}`))];
  for (let ms = 10_000; ms <= 4 * HOUR; ms += 10_000) await store.record(topics, T0 + ms - 9000, T0 + ms);
  expect(files(directory).reduce((sum, path) => sum + statSync(path).size, 0)).toBeLessThan(budget);
  expect(new Set(await backlogs(store, 3 * HOUR, 4 * HOUR, 100))).toEqual(new Set([7]));
});

test('a damaged file is a gap', async () => {
  const directory = temporaryDirectory();
  const store = await HistoryStore.open(directory);
  await fill(store, 0, 120, () => 1);
  await store.save(T0);
  truncateSync(files(join(directory, 'hour')).sort()[0], 10);
  expect(await backlogs(await HistoryStore.open(directory), 58_000, 61_000)).toEqual([null, null, 1, 1]);
});

test('a topic made again under an old name starts with empty charts, also after a restart', async () => {
  const directory = temporaryDirectory();
  const first = await HistoryStore.open(directory);
  await fill(first, 0, 3, () => 900);
  first.forgetTopic('t', T0 + 2500);
  await fill(first, 3, 5, () => 1);
  await first.save(T0 + 5000);
  const second = await HistoryStore.open(directory);
  expect(await backlogs(second, 0, 4000)).toEqual([null, null, null, 1, 1]);
  expect(await backlogs(second, 0, 2000)).toEqual([900, 900, 900]);
});

test('a chunk that was stored with fewer metrics keeps its figures', async () => {
  const directory = temporaryDirectory();
  await HistoryStore.open(directory);
  const chunk = new OpenChunk(T0, 1000);
  chunk.add(new Map([['topic t', [1, 2, 3, 4, 5]]]), T0, T0 + 1000);
  writeFileSync(join(directory, 'hour', `${T0}-1000-2`), chunk.serialize());
  const range = { fromMs: T0, toMs: T0 + 1000, points: 2 };
  const { series } = await (await HistoryStore.open(directory)).query(subject(), range, T0);
  expect(series).toMatchObject({ in: [1, 1], underReplicated: [5, 5], due: [null, null] });
});
