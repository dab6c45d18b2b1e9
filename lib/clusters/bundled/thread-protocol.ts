/** What the console's thread and the broker's say to each other. */
import type { BrokerLog } from '@/lib/broker';
import type { BrokerSettings } from '@/lib/model/broker-settings';
import type { ClusterSnapshot } from '@/lib/model/snapshot';
import type { TokenCredential } from '@/lib/model/token-credential';
import type { WireAction } from '@/lib/model/wire-action';
import type { ClientAddresses, Cluster } from '../cluster';

export const bundledFacetNames = [
  'topics',
  'emptying',
  'partitions',
  'topicConfig',
  'pausing',
  'log',
  'channels',
  'channelPolicies',
  'heldMessages',
  'groups',
  'groupPausing',
  'elections',
  'transactions',
  'groupRepairs',
  'trimming',
  'nodeControl',
] as const;

export type BundledFacets = Required<Pick<Cluster, (typeof bundledFacetNames)[number]>>;

/** Methods may answer at once, since they are only ever called across threads. */
export type LocalFacets = {
  [Facet in keyof BundledFacets]: {
    [Name in keyof BundledFacets[Facet]]: BundledFacets[Facet][Name] extends (
      ...args: infer Args
    ) => Promise<infer Result>
      ? (...args: Args) => Result | Promise<Result>
      : never;
  };
};

export interface BrokerThread {
  start(
    settings: BrokerSettings,
  ): Promise<{ addresses: ClientAddresses; consoleRegistryPort: number | undefined }>;
  snapshot(): Promise<ClusterSnapshot>;
  call(facet: keyof BundledFacets, method: string, args: unknown[]): unknown;
  setTokens(tokens: TokenCredential[]): void;
  stop(): Promise<void>;
}

export interface ConsoleThread extends BrokerLog {
  wireAction(action: WireAction): void;
}
