import { parentPort } from 'node:worker_threads';
import { freeNow } from '@/lib/support/free-now';
import { type Outcome, toOutcome } from '@/lib/support/outcome';
import { type ReadOptions, runHere, type Tasks } from './tasks';
import { batchesOf, type Task } from './worker-pool';

const reply = (message: Outcome): void =>
  parentPort ? parentPort.postMessage(message) : void process.send!(message);

// As a process it ends with its parent. A signal to both must not fail the scan of a job that will be resumed.
if (!parentPort) for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);

(parentPort ?? process).on('message', (task: Task) => {
  void toOutcome(() => runHere(...(task as [keyof Tasks, ReadOptions]))).then((outcome) => {
    reply(outcome);
    if (parentPort) freeNow(batchesOf(task));
  });
});
