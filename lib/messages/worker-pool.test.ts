import { afterEach, expect, test, vi } from 'vitest';
import { createWorkerPool, IDLE_LIMIT_MS } from './worker-pool';

const tellsItsThread = new URL(
  `data:text/javascript,
    import { parentPort, threadId } from 'node:worker_threads';
    parentPort.on('message', () => parentPort.postMessage({ result: threadId }));`,
);

afterEach(() => vi.useRealTimers());

test('a worker stays while it has work, and a spare one is let go', async () => {
  vi.useFakeTimers();
  const pool = createWorkerPool(tellsItsThread, 2);
  const run = () => pool('filterMessages', { filter: {} });
  const first = await Promise.all([run(), run()]);
  vi.advanceTimersByTime(IDLE_LIMIT_MS - 1);
  const busy = await run();
  vi.advanceTimersByTime(IDLE_LIMIT_MS - 1);
  const second = await Promise.all([run(), run()]);
  expect(second.filter((thread) => first.includes(thread))).toEqual([busy]);
  vi.advanceTimersByTime(IDLE_LIMIT_MS);
});
