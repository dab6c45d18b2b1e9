import type { z } from 'zod';
import type { FormField } from '@/lib/model/api/cluster-settings';
import type { Traits } from '@/lib/model/api/traits';
import type { Cluster } from './cluster';
import type { ConnectionSteps } from './connection-steps';

/** A kind of cluster that can be attached. Its client loads on first use, so that an unused kind costs nothing. */
export interface ClusterKind<Settings = unknown> {
  traits: Traits;
  /** What the configuration file and the API take under the kind's key. */
  settings: z.ZodType<Settings>;
  /** The same settings as a form. Its paths start inside that key. */
  form: FormField[];
  /** The keys of the services that may run beside it, such as `schemaRegistry`. */
  companions: string[];
  /** A format of client configuration that can be pasted to fill in the form. */
  paste?: 'kafkaClient';
  /** It must not wait for the cluster, which may be down. */
  attach(settings: Settings): Promise<Cluster>;
  /** Connects once, step by step, until one fails. */
  test(this: void, settings: Settings, steps: ConnectionSteps): Promise<void>;
}
