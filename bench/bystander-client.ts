/** Publishes one message at a time, in a thread of its own, so that the benchmark's work does not count as its wait. */
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { elapsedMs } from './measure';
import { Connection, publishCommand } from './nsq-load';

const connection = await Connection.open(workerData as string);
const command = publishCommand('bystander', 1);
await connection.ask(command);
parentPort!.postMessage('ready');

let isAsked = false;
parentPort!.on('message', () => (isAsked = true));
for (let worstMs = 0; ; await sleep(2)) {
  worstMs = Math.max(worstMs, await elapsedMs(() => connection.ask(command)));
  if (!isAsked) continue;
  parentPort!.postMessage(worstMs);
  isAsked = false;
  worstMs = 0;
}
