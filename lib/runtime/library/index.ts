/** The package's import. Each Sluice gets a thread, so that it shares no global, timer or variable with its caller. */
import { mkdtemp, rm } from 'node:fs/promises';
import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Sluice, SluiceOptions } from '@/index';
import { ThreadCalls } from '@/lib/support/thread-calls';
import { workerUrl } from '../installation';
import type { LibraryThread } from './worker';

/** Those of the instances that have not been stopped. */
const directories = new Set<string>();
process.on('exit', () =>
  directories.forEach((directory) => rmSync(directory, { recursive: true, force: true })),
);

export async function startSluice(options: SluiceOptions = {}): Promise<Sluice> {
  const directory = await mkdtemp(join(tmpdir(), 'sluice-'));
  directories.add(directory);
  // The caller's loaders and flags are not meant for it.
  const worker = new Worker(workerUrl('library'), {
    execArgv: [],
    env: { ...process.env, NODE_OPTIONS: '' },
  });
  const thread = new ThreadCalls<LibraryThread>(worker, {});
  let ended: Error | undefined;
  worker.on('error', (error) => (ended = error));
  worker.on('exit', () => thread.failUnanswered((ended ??= new Error('This Sluice has stopped.'))));
  const call: typeof thread.call = (...request) => (ended ? Promise.reject(ended) : thread.call(...request));

  const discard = async (): Promise<void> => {
    await worker.terminate();
    await rm(directory, { recursive: true, force: true });
    directories.delete(directory);
  };
  let stopping: Promise<void> | undefined;
  try {
    return {
      ...(await call('start', directory, options)),
      stopNode: (node) => call('stopNode', node),
      startNode: (node) => call('startNode', node),
      slowNode: (node, delayMs) => call('slowNode', node, delayMs),
      stop: () => (stopping ??= call('stop').finally(discard)),
    };
  } catch (error) {
    await discard();
    throw error;
  }
}
