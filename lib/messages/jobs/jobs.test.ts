import { cpSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { kafkaTraits } from '@/lib/clusters/kafka/traits';
import { copyRequest } from '@/lib/model/api/jobs';
import { Refusal } from '@/lib/support/refusal';
import { temporaryDirectory } from '@/lib/support/testing/temporary-directory';
import { MemoryLog } from '../testing/memory-log';
import { Jobs } from './jobs';

const TOTAL = 2500;

function setUp(onBatch = () => {}) {
  const log = new MemoryLog();
  log.append(
    0,
    Array.from({ length: TOTAL }, (_, index) => ({ value: Buffer.from(String(index)) })),
  );
  const arrived = [];
  let batches = 0;
  const publish = async (_, messages) => {
    const first = arrived.length;
    arrived.push(...messages.map(({ value }) => Number(Buffer.from(value))));
    await onBatch(++batches);
    return messages.map((_, index) => ({ partition: 0, offset: first + index }));
  };
  const destination = { topics: { publish }, groups: { setOffsets: vi.fn() } };
  const open = (directory) =>
    Jobs.open(directory, {
      connect: ({ request }) => ({
        reader: log.reader(request.selection),
        destination,
        destinationTraits: kafkaTraits,
      }),
      onError: expect.fail,
    });
  return { arrived, destination, log, open };
}

const job = (request = {}, places = []) => ({
  id: 'j',
  source: { cluster: 'c', topic: 't' },
  request: copyRequest.parse({ destination: { cluster: 'c', topic: 'copy' }, ...request }),
  user: 'local',
  spans: [{ partition: 0, low: 0, high: TOTAL }],
  places,
  copiedUpTo: {},
  problems: [],
});

async function ended(jobs, state = 'done') {
  await vi.waitFor(() => expect(jobs.get('c', 'j').state).toBe(state), { timeout: 20_000 });
  return jobs.cancel('c', 'j');
}

test('a crash repeats one batch at most, and the receipt says so', async () => {
  const [directory, atCrash] = [temporaryDirectory(), temporaryDirectory()];
  const { arrived, open } = setUp((batch) =>
    batch === 2 ? new Promise(() => cpSync(directory, atCrash, { recursive: true })) : undefined,
  );
  await (await open(directory)).start(job());
  await vi.waitFor(() => expect(arrived).toHaveLength(2000), { timeout: 20_000 });

  const receipt = await ended(await open(atCrash));
  expect([new Set(arrived).size, arrived.length - TOTAL]).toEqual([TOTAL, 1000]);
  expect(receipt).toMatchObject({
    copied: TOTAL,
    possiblyRepeated: 1000,
    receipt: expect.stringContaining('Up to 1,000 may have arrived twice'),
  });
});

test('a clean stop and a cancel repeat nothing', async () => {
  const directory = temporaryDirectory();
  const { arrived, open } = setUp(
    (batch) => void (batch === 1 ? (closing = jobs.close()) : batch === 2 && jobs.cancel('c', 'j')),
  );
  let closing;
  let jobs = await open(directory);
  await jobs.start(job());
  await vi.waitFor(() => expect(closing).toBeDefined(), { timeout: 20_000 });
  await closing;
  jobs = await open(directory);
  expect((await ended(jobs, 'cancelled')).copied).toBe(2000);
  await jobs.resume('c', 'j');
  expect((await ended(jobs)).possiblyRepeated).toBe(0);
  expect(arrived).toEqual(Array.from({ length: TOTAL }, (_, index) => index));
});

test('a job that waits after its trial outlasts a stop, and can be cancelled', async () => {
  const directory = temporaryDirectory();
  const { arrived, open } = setUp();
  const first = await open(directory);
  await first.start(job({ trial: true }));
  await vi.waitFor(() => expect(first.get('c', 'j').state).toBe('paused'), { timeout: 20_000 });
  await first.close();
  const second = await open(directory);
  expect(second.get('c', 'j').state).toBe('paused');
  await second.cancel('c', 'j');
  expect((await open(directory)).get('c', 'j').state).toBe('cancelled');
  expect(arrived).toEqual([0]);
});

test('a job can be resumed in the moment in which it shows as paused', async () => {
  const { arrived, open } = setUp();
  const jobs = await open(temporaryDirectory());
  await jobs.start(job({ trial: true }));
  while (jobs.get('c', 'j').state === 'running') await setImmediate();
  expect((await jobs.resume('c', 'j')).state).toBe('running');
  await ended(jobs);
  expect(arrived).toHaveLength(TOTAL);
});

test('a job does not go on in another topic of the same name', async () => {
  const { arrived, log, open } = setUp();
  const jobs = await open(temporaryDirectory());
  await jobs.start(job({ trial: true }));
  await ended(jobs, 'paused');
  log.topicId = 'second';
  await jobs.resume('c', 'j');
  expect((await ended(jobs, 'failed')).error).toMatch(/deleted and created again/);
  expect(arrived).toEqual([0]);
});

test('a second click starts nothing', async () => {
  const { arrived, open } = setUp();
  const jobs = await open(temporaryDirectory());
  await Promise.all([jobs.start(job()), jobs.start(job()), jobs.start({ ...job(), id: 'twin' })]);
  await ended(jobs);
  await jobs.start(job());
  await expect(jobs.start(job({ limit: 1 }))).rejects.toMatchObject({ code: 'conflict' });
  expect([jobs.list('c').length, arrived.length]).toEqual([1, TOTAL]);
});

test('a destination that refuses fails the job with its reason', async () => {
  const { open } = setUp((batch) =>
    batch === 2 ? Promise.reject(new Refusal('disk_full', 'The disk is full.')) : undefined,
  );
  const jobs = await open(temporaryDirectory());
  await jobs.start(job());
  expect(await ended(jobs, 'failed')).toMatchObject({ copied: 1000, error: 'The disk is full.' });
});

test('groups go on from where their first unread message landed', async () => {
  const { destination, open } = setUp();
  const jobs = await open(temporaryDirectory());
  const places = [
    ['behind', 1500],
    ['done', TOTAL],
  ].map(([group, committed]) => ({ group, committed, partition: 0, copiedTo: null }));
  await jobs.start(
    job({ moveGroups: true, keepPartitions: true, selection: { filter: 'offset % 2 == 1' } }, places),
  );
  await ended(jobs);
  expect(destination.groups.setOffsets.mock.calls.map(([group, [{ offset }]]) => [group, offset])).toEqual([
    ['behind', 750],
    ['done', 1250],
  ]);
});

test('the receipt says so when retention overtakes a copy', async () => {
  const { arrived, log, open } = setUp();
  log.startOffset = 2000;
  const jobs = await open(temporaryDirectory());
  await jobs.start(job());
  expect(await ended(jobs)).toMatchObject({ copied: 500, problems: [expect.stringMatching(/^Retention/)] });
  expect(arrived[0]).toBe(2000);
});
