import { parentPort } from 'node:worker_threads';
import { isRefusal } from '@/lib/support/refusal';
import { runHere, type Tasks } from './tasks';
import type { TaskReply } from './worker-pool';

const reply = (message: TaskReply): void =>
  parentPort ? parentPort.postMessage(message) : void process.send!(message);

// As a process it ends with its parent. A signal to both must not fail the scan of a job that will be resumed.
if (!parentPort) for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);

(parentPort ?? process).on('message', ([name, ...args]: [keyof Tasks, ...Parameters<Tasks[keyof Tasks]>]) => {
  runHere(name, ...args).then(
    (result) => reply({ result }),
    (error: Error) =>
      reply(isRefusal(error) ? { refusal: { code: error.code, message: error.message } } : { error }),
  );
});
