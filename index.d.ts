export interface TopicSeed {
  name: string;
  partitions?: number;
  replicas?: number;
  /** Kafka's topic settings, such as `cleanup.policy`. */
  config?: Record<string, string | number | boolean>;
}

export interface SluiceOptions {
  /** They exist by the time that `startSluice` resolves. */
  topics?: (string | TopicSeed)[];
  /** From 1 to 16. The default is 3. */
  nodes?: number;
  /** For topics that Kafka clients create without a count. The default is 1. */
  defaultPartitions?: number;
  /** Whether a Kafka client creates a topic by using it. The default is true. */
  autoCreateTopics?: boolean;
}

export interface Sluice {
  /** The console and its API. */
  readonly url: string;
  /** `host:port` of each node, in the order of their ids, which start at 1. */
  readonly kafka: string[];
  /** `host:port` for NSQ clients, for nsqd's HTTP API, and for nsqlookupd's. */
  readonly nsq: string;
  readonly nsqHttp: string;
  readonly lookup: string;
  /** The URL of the schema registry. */
  readonly registry: string;
  /** Its partitions pass to other nodes, and its Kafka port closes. The last running node cannot be stopped. */
  stopNode(node: number): Promise<void>;
  startNode(node: number): Promise<void>;
  /** Delays each of the node's flushes. 0 restores it. */
  slowNode(node: number, delayMs: number): Promise<void>;
  /** Closes every port, and removes the data. */
  stop(): Promise<void>;
}

/** Starts a broker and its console on free loopback ports, with a temporary directory. */
export function startSluice(options?: SluiceOptions): Promise<Sluice>;
