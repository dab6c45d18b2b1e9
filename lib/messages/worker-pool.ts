import { fork } from 'node:child_process';
import { type EventEmitter, once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { ownBuffers } from '@/lib/support/free-now';
import { fromOutcome, type Outcome } from '@/lib/support/outcome';
import { Refusal } from '@/lib/support/refusal';
import { isFrugal } from './filters/frugal';
import type { Slice } from './scans/slice';
import type { ReadOptions, RunTask, Tasks } from './tasks';

export type Task = [name: keyof Tasks, options: ReadOptions, ...rest: unknown[]];

/** A thread or a process. It emits `message` for each task, and `exit` or `error` if it dies. */
interface Runner {
  events: EventEmitter;
  send(task: Task): void;
  end(): void;
}

const SLICE_TASKS: (keyof Tasks)[] = ['filterSlice', 'tallySlice'];
const TASK_LIMIT_MS = 20_000;
const HEAP_LIMIT_MB = 512;
/** A quarter of the usual, which scans do not miss: their objects die at once. */
const YOUNG_LIMIT_MB = 12;
/** A runner keeps its garbage while it has no work, so it is let go. */
export const IDLE_LIMIT_MS = 15_000;

/** The batches of a slice, which are its worker's to keep. */
export function batchesOf([name, , request]: Task): Uint8Array[] {
  const records = SLICE_TASKS.includes(name) && (request as Slice).records;
  return records instanceof Uint8Array ? [records] : [];
}

function startThread(url: URL): Runner {
  const worker = new Worker(url, {
    resourceLimits: { maxOldGenerationSizeMb: HEAP_LIMIT_MB, maxYoungGenerationSizeMb: YOUNG_LIMIT_MB },
  });
  return {
    events: worker,
    send: (task) => worker.postMessage(task, ownBuffers(batchesOf(task))),
    end: () => void worker.terminate(),
  };
}

function startProcess(url: URL): Runner {
  const child = fork(url, {
    execArgv: [`--max-old-space-size=${HEAP_LIMIT_MB}`],
    serialization: 'advanced',
    stdio: 'ignore',
  });
  return { events: child, send: (task) => child.send(task), end: () => child.kill('SIGKILL') };
}

/** Runs tasks in turn on a few runners, which start when first needed. One that runs wild is replaced. */
function createPool(start: () => Runner, size: number): (task: Task) => Promise<Outcome> {
  /** Each with the timer that ends it. The last to rest is the first to work, so that spare ones run out. */
  const idle = new Map<Runner, NodeJS.Timeout>();
  const waiting: (() => void)[] = [];
  let busy = 0;

  function hire(): Runner {
    const runner = start();
    runner.events.on('error', () => undefined);
    runner.events.once('exit', () => wake(runner));
    return runner;
  }

  function rest(runner: Runner): void {
    idle.set(runner, setTimeout(() => wake(runner).end(), IDLE_LIMIT_MS).unref());
  }

  function wake(runner: Runner): Runner {
    clearTimeout(idle.get(runner));
    idle.delete(runner);
    return runner;
  }

  return async (task) => {
    if (busy < size) busy++;
    else await new Promise<void>((granted) => waiting.push(granted));
    const lost = new AbortController();
    const giveUp = (): void => lost.abort();
    const timer = setTimeout(giveUp, TASK_LIMIT_MS);
    let runner: Runner | undefined;
    try {
      runner = wake([...idle.keys()].at(-1) ?? hire());
      runner.events.once('exit', giveUp);
      runner.send(task);
      const [reply] = (await once(runner.events, 'message', lost)) as [Outcome];
      rest(runner);
      return reply;
    } catch (error) {
      runner?.end();
      if (!lost.signal.aborted && (error as NodeJS.ErrnoException).code !== 'ERR_WORKER_OUT_OF_MEMORY')
        throw error;
      throw new Refusal(
        'too_large',
        'Decoding or filtering took too much time or memory. Simplify the filter, or read the values as hex.',
      );
    } finally {
      clearTimeout(timer);
      runner?.events.off('exit', giveUp);
      const next = waiting.shift();
      if (next) next();
      else busy--;
    }
  };
}

/** An expression can ask for any amount of memory at once, which ends a whole process. One that might gets a process of its own. */
export function createWorkerPool(url: URL, size: number): RunTask {
  const threads = createPool(() => startThread(url), size);
  const processes = createPool(() => startProcess(url), size);
  async function run(...task: Task): Promise<unknown> {
    const [name, { filter }] = task;
    const evaluates = filter.filter && (SLICE_TASKS.includes(name) || name === 'filterMessages');
    return fromOutcome(await (evaluates && !isFrugal(filter.filter!) ? processes : threads)(task));
  }
  return run as RunTask;
}
