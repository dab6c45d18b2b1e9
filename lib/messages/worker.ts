import { parentPort } from 'node:worker_threads';
import { type Outcome, toOutcome } from '@/lib/support/outcome';
import { type ReadOptions, runHere, type Tasks } from './tasks';

const reply = (message: Outcome): void =>
  parentPort ? parentPort.postMessage(message) : void process.send!(message);

// As a process it ends with its parent. A signal to both must not fail the scan of a job that will be resumed.
if (!parentPort) for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);

(parentPort ?? process).on('message', ([name, ...args]: [keyof Tasks, ReadOptions]) => {
  void toOutcome(() => runHere(name, ...args)).then(reply);
});
