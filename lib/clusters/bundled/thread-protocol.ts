/** What the console's thread and the broker's say to each other. */
import type { BrokerSettings } from '@/lib/model/broker-settings';
import { isRefusal, Refusal, type RefusalCode } from '@/lib/support/refusal';
import type { ClusterSnapshot } from '@/lib/model/snapshot';
import type { TokenCredential } from '@/lib/model/token-credential';
import type { WireAction } from '@/lib/model/wire-action';
import type { ClientAddresses, Cluster } from '../cluster';

export const bundledFacetNames = [
  'topics',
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
  'nodeControl',
] as const;

export type BundledFacets = Required<Pick<Cluster, (typeof bundledFacetNames)[number]>>;

/** An error loses its code between threads, so a refusal travels as a value. */
export type Outcome<T> = { value: T } | { refusal: { code: RefusalCode; message: string } };

export interface BrokerThread {
  start(settings: BrokerSettings): Promise<Outcome<ClientAddresses>>;
  snapshot(): ClusterSnapshot;
  call(facet: keyof BundledFacets, method: string, args: unknown[]): Promise<Outcome<unknown>>;
  setTokens(tokens: TokenCredential[]): void;
  stop(): Promise<void>;
}

export interface ConsoleThread {
  wireAction(action: WireAction): void;
}

export async function toOutcome<T>(work: () => T | Promise<T>): Promise<Outcome<T>> {
  try {
    return { value: await work() };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return { refusal: { code: error.code, message: error.message } };
  }
}

export function fromOutcome<T>(outcome: Outcome<T>): T {
  if ('refusal' in outcome) throw new Refusal(outcome.refusal.code, outcome.refusal.message);
  return outcome.value;
}
