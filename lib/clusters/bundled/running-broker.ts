import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { tryLock } from 'fs-native-extensions';
import { Broker } from '@/lib/broker/engine/broker';
import { systemClock } from '@/lib/broker/engine/clock';
import { Snapshots } from '@/lib/broker/engine/snapshot';
import { FileDisk } from '@/lib/broker/engine/storage/file-disk';
import type { BrokerSettings } from '@/lib/model/broker-settings';
import { Refusal } from '@/lib/support/refusal';
import type { ClusterSnapshot } from '@/lib/model/snapshot';
import type { TokenCredential } from '@/lib/model/token-credential';
import type { WireAction } from '@/lib/model/wire-action';
import { listen } from '@/lib/broker/listeners/listen';
import manifest from '@/package.json';
import type { ClientAddresses } from '../cluster';

export interface RunningBroker {
  broker: Broker;
  addresses: ClientAddresses;
  snapshot(): ClusterSnapshot;
  setTokens(tokens: TokenCredential[]): void;
  stop(): Promise<void>;
}

/** The engine on the real clock and disk, with its listeners. */
export async function runBroker(
  settings: BrokerSettings,
  audit: (action: WireAction) => void,
): Promise<RunningBroker> {
  const lock = lockDataDirectory(settings.dataDirectory);
  let broker: Broker | undefined;
  const closeBroker = async (): Promise<void> => {
    await broker?.close();
    closeSync(lock);
  };
  try {
    const opened = (broker = await Broker.open({ ...settings, clock: systemClock, disk: new FileDisk() }));
    const listeners = await listen(broker, settings, audit);
    const { addresses } = listeners;
    const snapshots = new Snapshots(broker);
    return {
      broker,
      addresses,
      snapshot: () =>
        snapshots.take((node) => ({ address: addresses.kafka?.[node - 1] ?? '', version: manifest.version })),
      setTokens: (tokens) => listeners.setTokens(tokens),
      async stop() {
        opened.stopDelivering();
        await listeners.close();
        await closeBroker();
      },
    };
  } catch (error) {
    await closeBroker();
    throw error;
  }
}

/** The system frees the lock when the process or the thread ends, however it ends. */
function lockDataDirectory(directory: string): number {
  let descriptor: number;
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    descriptor = openSync(join(directory, 'broker.lock'), 'a');
  } catch (error) {
    throw new Refusal(
      'conflict',
      `Cannot use ${directory}: ${(error as Error).message}. Choose another --data-dir.`,
    );
  }
  if (tryLock(descriptor)) return descriptor;
  closeSync(descriptor);
  throw new Refusal(
    'conflict',
    `Another Sluice is using ${directory}. Stop it, or choose another --data-dir.`,
  );
}
