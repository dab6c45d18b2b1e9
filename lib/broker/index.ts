/** The broker's one entry: the engine and its listeners, on the disk, clock and log that the caller gives. */
import type { BrokerSettings } from '@/lib/model/broker-settings';
import type { ClusterSnapshot } from '@/lib/model/snapshot';
import type { TokenCredential } from '@/lib/model/token-credential';
import manifest from '@/package.json';
import { Broker } from './engine/broker';
import type { Clock } from './engine/clock';
import type { SchemaParser } from './engine/schemas/schema-parser';
import { Snapshots } from './engine/snapshot';
import type { Disk } from './engine/storage/disk';
import type { AuditSink } from './listeners/auth/audit';
import type { BrokerLog } from './listeners/broker-log';
import { listen, type Listening } from './listeners/listen';

export type { Channel } from './engine/channels/channel';
export { chooseHeld, discardHeld, fateOf, listHeld, requeueHeld } from './engine/channels/held-messages';
export { systemClock } from './engine/clock';
export type { Partition } from './engine/replication/partition';
export { FileDisk } from './engine/storage/file-disk';
export { firstAtTime } from './engine/reading/log-search';
export { committed } from './engine/reading/views';
export { openTransactions } from './engine/transactions/open-transactions';
export { parserInThisThread } from './engine/schemas/schema-parser';
export type { Broker, BrokerLog, SchemaParser };

export interface BrokerSurroundings {
  disk: Disk;
  clock: Clock;
  log: BrokerLog;
  schemaParser?: SchemaParser;
  /** Is told of each admin action that a client takes, and of everything that one is denied. */
  audit: AuditSink;
}

export interface RunningBroker {
  broker: Broker;
  addresses: Listening['addresses'];
  consoleRegistryPort: Listening['consoleRegistryPort'];
  snapshot(): Promise<ClusterSnapshot>;
  /** Replaces the tokens that clients may log in with. */
  setTokens(tokens: TokenCredential[]): void;
  stop(): Promise<void>;
}

export async function startBroker(
  settings: BrokerSettings,
  { disk, clock, log, audit, schemaParser }: BrokerSurroundings,
): Promise<RunningBroker> {
  const unlock = disk.lock(settings.dataDirectory);
  let opened: Broker | undefined;
  const closeEngine = async (): Promise<void> => {
    await opened?.close();
    unlock();
  };
  try {
    const broker = (opened = await Broker.open({ ...settings, clock, disk, schemaParser }));
    await broker.topics.seed(settings.topics ?? []);
    const listeners = await listen(broker, settings, { audit, log });
    const { addresses } = listeners;
    const snapshots = new Snapshots(broker);
    return {
      broker,
      addresses,
      consoleRegistryPort: listeners.consoleRegistryPort,
      snapshot: () =>
        snapshots.take((node) => ({ address: addresses.kafka[node - 1] ?? '', version: manifest.version })),
      setTokens: (tokens) => listeners.setTokens(tokens),
      async stop() {
        await listeners.close();
        await closeEngine();
      },
    };
  } catch (error) {
    await closeEngine();
    throw error;
  }
}
