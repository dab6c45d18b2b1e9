/** The entry point of the broker's thread. An error that nothing catches ends it, and it is started afresh. */
import { parentPort } from 'node:worker_threads';
import { FileDisk, parserInThisThread, type RunningBroker, startBroker, systemClock } from '@/lib/broker';
import { ThreadCalls } from '@/lib/support/thread-calls';
import { decompress, decompressInOtherThread } from '@/lib/wire/records/compression';
import type { LogSlice } from '../cluster';
import { brokerFacets } from './broker-facets';
import { helperThread } from './helper-thread';
import type { BrokerThread, ConsoleThread } from './thread-protocol';

type Methods = Record<string, (...args: never[]) => unknown>;

/** Further threads run this same file, and are asked for nothing but this. */
const helperWork = {
  ...parserInThisThread,
  decompress: (codec: number, bytes: Uint8Array, maxBytes: number) => ({
    batches: decompress(codec, Buffer.from(bytes), maxBytes),
  }),
};
const callForSchema = helperThread<typeof helperWork>(new URL(import.meta.url), 'schema');
const callForBatch = helperThread<typeof helperWork>(new URL(import.meta.url), 'batch');

let running: RunningBroker;
let facets: Record<string, Methods>;

const thread: BrokerThread = {
  async start(settings) {
    // A view would be sent with all of the request that it lies in.
    decompressInOtherThread(
      async (codec, bytes, maxBytes) =>
        (await callForBatch('decompress', codec, new Uint8Array(bytes), maxBytes)).batches,
    );
    running = await startBroker(settings, {
      disk: new FileDisk(),
      clock: systemClock,
      schemaParser: {
        parseSchema: (source) => callForSchema('parseSchema', source),
        findMisfits: (reader, writer) => callForSchema('findMisfits', reader, writer),
      },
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

/** Batches move to the thread that asked without a second copy. */
function batchesOf(result: unknown): ArrayBuffer[] {
  const batches = (result as Partial<LogSlice> | undefined)?.batches;
  return batches ? [batches.buffer as ArrayBuffer] : [];
}

const consoleThread = new ThreadCalls<ConsoleThread>(parentPort!, { ...thread, ...helperWork }, batchesOf);
