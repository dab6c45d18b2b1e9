import { Worker } from 'node:worker_threads';
import type { SchemaParser } from '@/lib/broker';
import { Refusal } from '@/lib/support/refusal';
import { ThreadCalls } from '@/lib/support/thread-calls';

const TASK_LIMIT_MS = 20_000;
const IDLE_LIMIT_MS = 15_000;
const HEAP_LIMIT_MB = 512;

/** Parses schemas, one at a time, in a thread that runs only while there are any. No publish then waits for a large one. */
export function parserInOwnThread(workerUrl: URL): SchemaParser {
  let thread: { worker: Worker; calls: ThreadCalls<SchemaParser> } | null = null;
  let deadline: NodeJS.Timeout | undefined;

  function start(): NonNullable<typeof thread> {
    const worker = new Worker(workerUrl, { resourceLimits: { maxOldGenerationSizeMb: HEAP_LIMIT_MB } });
    return { worker: worker.on('error', end), calls: new ThreadCalls(worker, {}) };
  }

  function end(cause?: Error): void {
    thread?.calls.failUnanswered(
      new Refusal('too_large', 'The schema takes too much time or memory to read.', { cause }),
    );
    void thread?.worker.terminate();
    thread = null;
  }

  function endAfter(delayMs: number): void {
    clearTimeout(deadline);
    deadline = setTimeout(end, delayMs);
  }

  function run<Result>(task: (calls: ThreadCalls<SchemaParser>) => Promise<Result>): Promise<Result> {
    endAfter(TASK_LIMIT_MS);
    return task((thread ??= start()).calls).finally(() => endAfter(IDLE_LIMIT_MS));
  }

  return {
    parseSchema: (source) => run((calls) => calls.call('parseSchema', source)),
    findMisfits: (reader, writer) => run((calls) => calls.call('findMisfits', reader, writer)),
  };
}
