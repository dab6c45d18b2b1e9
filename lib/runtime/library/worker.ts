/** The thread of one imported Sluice. It starts the broker, and the console only when that is first called. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { parentPort } from 'node:worker_threads';
import type { Sluice, SluiceOptions, TopicSeed } from '@/index';
import { type BundledCluster, startBundledCluster } from '@/lib/clusters/bundled/start';
import type { NewTopic } from '@/lib/model/topic';
import type { WireAction } from '@/lib/model/wire-action';
import { Refusal } from '@/lib/support/refusal';
import { ThreadCalls } from '@/lib/support/thread-calls';
import { workerUrl } from '../installation';
import type { Running } from '../server';

type Addresses = Pick<Sluice, 'url' | 'kafka' | 'nsq' | 'nsqHttp' | 'lookup' | 'registry'>;

export interface LibraryThread extends Omit<Sluice, keyof Addresses> {
  start(directory: string, options: SluiceOptions): Promise<Addresses>;
}

const HOST = '127.0.0.1';
const MAX_EARLY_ACTIONS = 1000;

const server = createServer();
let cluster: BundledCluster;
let opening: Promise<Running> | undefined;
/** What clients did before there was an audit trail to write it to. */
const earlyActions: WireAction[] = [];
let onWireAction = (action: WireAction): void =>
  void (earlyActions.length < MAX_EARLY_ACTIONS && earlyActions.push(action));

const log = {
  info() {},
  warn: (message: string) => process.emitWarning(message, 'Sluice'),
  error: (error: unknown) => process.emitWarning(error instanceof Error ? error : String(error)),
};

const thread: LibraryThread = {
  async start(dataDirectory, { topics = [], nodes, defaultPartitions, autoCreateTopics, ...unknown }) {
    const [stray] = Object.keys(unknown);
    if (stray) throw new Refusal('invalid_config', `${stray}: There is no such option.`);
    const ports = { nsqPort: 0, nsqHttpPort: 0, lookupPort: 0, kafkaPort: 0 };
    const chosen = { nodes, defaultPartitions, autoCreateTopics, topics: topics.map(asNewTopic) };
    [cluster] = await Promise.all([
      startBundledCluster(
        { dataDirectory, host: HOST, advertiseHost: HOST, ...ports, ...chosen },
        { workerUrl: workerUrl('broker'), onWireAction: (action) => onWireAction(action), log },
      ),
      once(server.listen(0, HOST), 'listening'),
    ]);
    // The console replaces this listener with its own.
    server.on('request', (request, response) => {
      (opening ??= openConsole(dataDirectory)).then(
        () => server.emit('request', request, response),
        (error: unknown) => response.writeHead(500).end(String(error)),
      );
    });
    const url = `http://${HOST}:${(server.address() as AddressInfo).port}`;
    return { ...(cluster.addresses as Omit<Addresses, 'url'>), url };
  },
  stopNode: (node) => cluster.nodeControl!.stop(node),
  startNode: (node) => cluster.nodeControl!.start(node),
  slowNode: (node, delayMs) => cluster.nodeControl!.slowDown(node, delayMs),
  async stop() {
    const running = await opening?.catch(() => undefined);
    await (running ? running.stop() : cluster.close());
  },
};

function asNewTopic(seed: string | TopicSeed): NewTopic {
  if (typeof seed === 'string') return { name: seed };
  const config = Object.entries(seed.config ?? {}).map(([name, value]) => [name, String(value)] as const);
  return { ...seed, config: Object.fromEntries(config) };
}

async function openConsole(dataDir: string): Promise<Running> {
  const [{ configure }, { start }, { settingsSchema }] = await Promise.all([
    import('../configuration'),
    import('../server'),
    import('../settings'),
  ]);
  return start(configure(settingsSchema.parse({ dataDir })), {
    dev: false,
    log,
    embedded: {
      server,
      startBroker(_, options) {
        ({ onWireAction } = options);
        earlyActions.splice(0).forEach(onWireAction);
        return Promise.resolve(cluster);
      },
    },
  });
}

new ThreadCalls(parentPort!, thread);
