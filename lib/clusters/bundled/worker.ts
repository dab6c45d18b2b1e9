/** The entry point of the broker's thread. An error that nothing catches ends it, and it is started afresh. */
import { parentPort } from 'node:worker_threads';
import { FileDisk, parserInThisThread, type RunningBroker, startBroker, systemClock } from '@/lib/broker';
import { ThreadCalls } from '@/lib/support/thread-calls';
import type { LogSlice } from '../cluster';
import { brokerFacets } from './broker-facets';
import { parserInOwnThread } from './schema-thread';
import type { BrokerThread, ConsoleThread } from './thread-protocol';

type Methods = Record<string, (...args: never[]) => unknown>;

let running: RunningBroker;
let facets: Record<string, Methods>;

const thread: BrokerThread = {
  async start(settings) {
    running = await startBroker(settings, {
      disk: new FileDisk(),
      clock: systemClock,
      // A second thread runs this same file, and is asked for nothing but schemas.
      schemaParser: parserInOwnThread(new URL(import.meta.url)),
      log: {
        warn: (message) => void consoleThread.call('warn', message),
        error: (error) => void consoleThread.call('error', error),
      },
      audit: (action) => void consoleThread.call('wireAction', action),
    });
    facets = brokerFacets(running.broker);
    return { addresses: running.addresses, consoleRegistryPort: running.consoleRegistryPort };
  },
  snapshot: () => running.snapshot(),
  call: (facet, method, args) => facets[facet]![method]!(...(args as never[])),
  setTokens: (tokens) => running.setTokens(tokens),
  stop: () => running.stop(),
};

/** What the console reads from a log moves to its thread without a second copy. */
function batchesOf(result: unknown): ArrayBuffer[] {
  const batches = (result as Partial<LogSlice> | undefined)?.batches;
  return batches ? [batches.buffer as ArrayBuffer] : [];
}

const consoleThread = new ThreadCalls<ConsoleThread>(
  parentPort!,
  { ...thread, ...parserInThisThread },
  batchesOf,
);
