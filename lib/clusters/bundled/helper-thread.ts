import { Worker } from 'node:worker_threads';
import { Refusal } from '@/lib/support/refusal';
import { type Methods, ThreadCalls } from '@/lib/support/thread-calls';

const TASK_LIMIT_MS = 20_000;
const IDLE_LIMIT_MS = 15_000;
const HEAP_LIMIT_MB = 512;

/**
 * For work that cannot pause, so that no publish waits for it. It takes one call at a time, and its thread runs
 * only while there are any. `input` names what the work is about, for the refusal when that is too much.
 */
export function helperThread<Work extends Methods<Work>>(
  workerUrl: URL,
  input: string,
): ThreadCalls<Work>['call'] {
  let thread: { worker: Worker; calls: ThreadCalls<Work> } | null = null;
  let deadline: NodeJS.Timeout | undefined;

  function start(): NonNullable<typeof thread> {
    const worker = new Worker(workerUrl, { resourceLimits: { maxOldGenerationSizeMb: HEAP_LIMIT_MB } });
    return { worker: worker.on('error', end), calls: new ThreadCalls(worker, {}) };
  }

  function end(cause?: Error): void {
    thread?.calls.failUnanswered(
      new Refusal('too_large', `The ${input} takes too much time or memory to read.`, { cause }),
    );
    void thread?.worker.terminate();
    thread = null;
  }

  function endAfter(delayMs: number): void {
    clearTimeout(deadline);
    deadline = setTimeout(end, delayMs);
  }

  return (method, ...args) => {
    endAfter(TASK_LIMIT_MS);
    return (thread ??= start()).calls.call(method, ...args).finally(() => endAfter(IDLE_LIMIT_MS));
  };
}
