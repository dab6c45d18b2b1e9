import type { TokenCredential } from './token-credential';
import type { NewTopic } from './topic';

export const BUNDLED_ID = 'local';

/** How to run the bundled broker. A port of 0 takes any free one. */
export interface BrokerSettings {
  dataDirectory: string;
  /** When absent: what the data directory remembers, or 3. */
  nodes?: number;
  /** Directories for nodes that live elsewhere than `node-N/` under the data directory, by node id. */
  nodeDirectories?: Record<number, string>;
  /** Start from this node's catalogue even though it cannot be shown to be current. */
  trustNode?: number;
  host: string;
  advertiseHost: string;
  nsqPort: number;
  nsqHttpPort: number;
  lookupPort: number;
  /** Node N listens on this plus N − 1. */
  kafkaPort: number;
  /** The schema registry is always at /registry on the NSQ HTTP port. With this it has a port of its own too. */
  registryPort?: number;
  /** The console's own way to the registry. */
  consoleRegistry?: { port: number; secret: string };
  /** Those that are missing are created at the start, before any port opens. */
  topics?: NewTopic[];
  /** For topics that Kafka clients create without a count. When absent: 1. */
  defaultPartitions?: number;
  /** Whether a Kafka client creates a topic by asking about it. When absent: yes. */
  autoCreateTopics?: boolean;
  /** TCP addresses of nsqlookupds to register with, as one more nsqd. */
  registerWith?: string[];
  /** PEM text. With it, every port offers TLS. */
  tls?: { certificate: string; key: string };
  /** Without this, every client may do everything. */
  requireToken?: boolean;
  /** Tokens are taken over TLS only. */
  requireTls?: boolean;
  /** Irreversible actions are refused, because only the console can ask a second person. */
  requireApproval?: boolean;
  /** Those that are live at the start. */
  tokens?: TokenCredential[];
}
