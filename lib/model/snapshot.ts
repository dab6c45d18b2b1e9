/**
 * What a cluster looks like at one moment: raw figures and counters, with no rates or judgements.
 * `null` always means unknown, or that this kind of cluster has no such thing. Counters only grow,
 * except that a restart resets them.
 */
import type { ChannelSettings } from './channel';
import type { ConnectorSnapshot } from './connect';
import type { QueueSnapshot, RoutingSnapshot } from './queue-snapshot';

export interface ClusterSnapshot {
  takenAtMs: number;
  nodes: NodeSnapshot[];
  topics: TopicSnapshot[];
  groups: GroupSnapshot[];
  /** The latest elections, ISR changes and repairs, oldest first, where the cluster reports them. */
  events: ClusterEvent[] | null;
  /** With any, the totals are incomplete. */
  gaps: Gap[];
  /** The controllers that elect leaders. Absent where there is no such quorum, and null where it is hidden. */
  quorum?: Quorum | null;
  /** Those that hold up a partition. One that ends within a few seconds is left out. */
  transactions?: OpenTransaction[];
  /** Those of the Connect clusters that run beside it. */
  connectors?: ConnectorSnapshot[];
  /** Where exchanges route messages to queues. */
  routing?: RoutingSnapshot;
  /** How the cluster would like to be sampled. By default: at a pace set by how long a snapshot takes. */
  sampling?: {
    /** A snapshot needs no network, so a direct API read may take a fresh one. */
    onDemand: boolean;
    /** The least time between regular snapshots, where taking one holds up the cluster's clients. */
    minIntervalMs: number;
  };
}

/** A source that did not answer, or refused to. */
export interface Gap {
  source: string;
  reason: string;
  /** Where the source is one of the snapshot's nodes. */
  node?: NodeId;
  /** Sluice lacks a permission, so waiting will not help. */
  forbidden?: boolean;
}

export interface Quorum {
  /** Null while no controller answers. */
  leader: NodeId | null;
  /** Every node votes, on the cluster's definitions, and it does not tell which one leads. */
  allNodes?: boolean;
  /** `lag` is how many metadata records a voter is behind the leader. */
  voters: { id: NodeId; up: boolean; lag: number | null }[];
}

export interface OpenTransaction {
  /** Null where Sluice may not ask who writes to the partition. */
  producerId: string | null;
  transactionalId: string | null;
  startedAtMs: number;
  /** Without the coordinator's word, `startedAtMs` is only the latest time by which it had begun. */
  startIsExact: boolean;
  timeoutMs: number | null;
  /** No coordinator knows of it, so no timeout will ever end it. */
  hanging: boolean;
  partitions: { topic: string; partition: number; firstOffset: number | null }[];
}

/** What a node was last seen to hold, where the cluster itself forgets a node that dies. */
export interface KnownNode {
  address: string;
  /** The configured address through which it was found. */
  foundThrough: string;
  retired: boolean;
  topics: { name: string; channels: string[]; partitions?: number }[];
}

/** A number on the bundled broker and Kafka, and a name or an address elsewhere. */
export type NodeId = number | string;

export interface NodeSnapshot {
  id: NodeId;
  address: string;
  up: boolean;
  /** Why it is down, or what is wrong with it. */
  problem: string | null;
  /** While any node has one, the cluster takes no publishes. */
  alarms?: ('memory' | 'disk')[];
  version: string | null;
  rack?: string | null;
  directory: string | null;
  storedBytes: number | null;
  disk: { freeBytes: number; totalBytes: number } | null;
  /** The delay that an operator has added to its flushes. */
  slowdownMs: number | null;
}

export interface TopicSnapshot {
  name: string;
  /** Tells it from an earlier topic of the same name, where the cluster can. */
  id?: string;
  internal: boolean;
  paused: boolean;
  /** Counter of messages published. */
  published: number | null;
  publishedBytes: number | null;
  /** Who has published lately, in messages a second, where the cluster knows its producers. */
  producers?: { clientId: string; rate: number | null }[];
  /** Counter of messages that a memory topic dropped unread. */
  dropped: number | null;
  /** Messages that the topic holds back from channels, because it is paused or has none. */
  held: number | null;
  /** The size of one copy. */
  sizeBytes: number | null;
  /** Present where older messages move to remote storage, whose size the nodes do not tell. */
  tiered?: { localBytes: number | null };
  minInSyncReplicas: number | null;
  /** How long unread messages are kept; null when for ever or unknown. */
  retentionMs: number | null;
  /** Offsets have gaps, so their differences are upper bounds. */
  compacted: boolean;
  /** Empty where topics have no partitions. */
  partitions: PartitionSnapshot[];
  /** The topic's share on each node, where nodes hold separate queues. */
  byNode?: { node: NodeId; depth: number; published: number; paused: boolean; tombstoned: boolean }[];
  /** Nodes that hold a share of it and do not answer. The figures leave their shares out. */
  silentNodes?: NodeId[];
  latency?: Latency;
  channels: ChannelSnapshot[];
  /** Present for a queue that stands alone. It has no channels, and one partition stands for its members. */
  queue?: QueueSnapshot;
}

export interface PartitionSnapshot {
  id: number;
  /** What the cluster itself calls it, where that is more than its number. */
  label?: string;
  /** Null while offline. */
  leader: NodeId | null;
  /** The preferred leader comes first. Empty on a service that keeps its replicas to itself. */
  replicas: NodeId[];
  isr: NodeId[];
  startOffset: number | null;
  /** The high watermark. */
  endOffset: number | null;
  /** Where an open transaction begins, if one does. A `read_committed` consumer cannot read past it. */
  stableOffset?: number;
  /** How many messages each of `replicas` is behind. */
  replicaLag: (number | null)[] | null;
}

export interface ChannelSnapshot {
  name: string;
  paused: boolean;
  settings: ChannelSettings | null;
  /** Waiting for delivery: neither in flight, deferred nor dead. */
  depth: number;
  /** A routed channel, or one on a compacted topic, has yet to see how many of these it will get. */
  depthIsUpperBound: boolean;
  inFlight: number;
  deferred: number;
  dead: number | null;
  /** The part of `depth` that waits behind another message of its key. */
  blocked: number | null;
  /** Counters. */
  finished: number | null;
  requeued: number;
  timedOut: number;
  skipped: number | null;
  /** The oldest message that is due and not yet finished. */
  oldest: { partition: number; offset: number; timestampMs: number } | null;
  /** Which bound has made the channel stop reading, in words. */
  limitReached: string | null;
  clients: ClientSnapshot[];
  byNode?: { node: NodeId; depth: number; inFlight: number; deferred: number; paused: boolean }[];
  /** As for a topic. */
  silentNodes?: NodeId[];
  latency?: Latency;
}

/** From publish to finish, where the cluster measures it. */
export type Latency = { quantile: number; ms: number }[];

export interface ClientSnapshot {
  id: string;
  hostname: string;
  userAgent: string;
  address: string;
  /** The node it is connected to, where that matters. */
  node: NodeId | null;
  connectedAtMs: number;
  ready: number;
  inFlight: number;
  delivered: number;
  finished: number;
  requeued: number;
  /** Such as `tls`, `snappy` or `sampling 10%`. */
  features: string[];
}

export interface GroupSnapshot {
  id: string;
  /** Absent for a consumer group. A share group's `committed` is the first offset that it has not finished. */
  type?: 'share' | 'streams';
  /** Kafka's word for it, such as `Stable` or `Empty`. */
  state: string;
  paused: boolean;
  /** A pause is saved, but some members still read. */
  pausing?: boolean;
  /** The assignment strategy. */
  protocol: string | null;
  /** Counter of rebalances. */
  generation: number | null;
  members: MemberSnapshot[];
  /** Sluice may not see its members, so `members` is empty whether or not it has any. */
  membersHidden?: boolean;
  /** Why it could not be read. It then has no members or commits here, only the partitions last seen. */
  problem?: string;
  /** Every partition that has a commit or an owner. Commits are read before the log ends are. */
  partitions: GroupPartitionSnapshot[];
  /** Where the cluster keeps a group's failed messages for another try. It is one of the group's topics. */
  retryTopic?: string;
  /** Where the cluster keeps a group's dead letters: their topic once there is one, and how many await attention. */
  deadLetters?: { topic: string | null; count: number | null };
}

export interface MemberSnapshot {
  id: string;
  instanceId: string | null;
  clientId: string;
  host: string;
  /** False when its assignment bytes make no sense, so that its partitions show no owner. */
  assignmentReadable: boolean;
}

export interface GroupPartitionSnapshot {
  topic: string;
  partition: number;
  committed: number | null;
  /** The id of the member that reads it. */
  owner: string | null;
  /** The time of the first unread record; `none` when only markers or gaps remain. */
  nextTimestampMs: number | 'none' | null;
  /** That record's offset, which lies past the commit where markers or gaps come first. */
  nextOffset?: number;
  /** The time of the record before the commit, or without a commit of the last record. Set only where it is evidence. */
  lastTimestampMs?: number;
}

export interface ClusterEvent {
  /** Grows by one with each event of a run. */
  sequence: number;
  atMs: number;
  kind: 'election' | 'offline' | 'isrShrink' | 'isrExpand' | 'nodeDown' | 'nodeUp' | 'damage' | 'repair';
  node: NodeId | null;
  topic: string | null;
  partition: number | null;
  message: string;
}
