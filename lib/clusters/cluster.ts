import type { Capability } from '@/lib/model/capabilities';
import type { ChannelSettings, HeldMessage, HeldQuery, HeldState, ReplayPoint } from '@/lib/model/channel';
import type { Acl, Reassignment } from '@/lib/model/kafka-admin';
import type { MessagePosition, NewMessage, StoredMessage } from '@/lib/model/message';
import type { ClusterSnapshot, KnownNode } from '@/lib/model/snapshot';
import type { ConfigChanges, ConfigEntry, NewTopic } from '@/lib/model/topic';
import type { ConnectionsFacet, ExchangesFacet, QueuesFacet } from './queue-facets';
import type {
  GroupRepairsFacet,
  NodeTuningFacet,
  QuotasFacet,
  ScramUsersFacet,
  TransactionsFacet,
  TrimmingFacet,
} from './admin-facets';
import type { ConnectFacet } from './connect/connect-facet';
import type { SchemasFacet } from './schema-registry/schemas-facet';
import type { SampleScene } from '@/lib/model/api/choices';

/**
 * A message queue as the console sees it: a snapshot, and a facet for each thing it can do.
 * Pages and operations ask for a facet, never for the kind. Expected failures are `Refusal`s.
 */
export interface Cluster extends Partial<Pick<Facets, Capability>> {
  /** Where clients connect, as `host:port`. */
  readonly addresses: ClientAddresses;
  /** Looking changes nothing, and reflects every action that has already been answered. */
  snapshot(): Promise<ClusterSnapshot>;
  readonly topics: TopicsFacet;
  /** The most that the cluster adds to a message with that many headers, where that counts against a topic's limit. */
  framingBytes?(headers: number): number;
  close(): Promise<void>;
}

/** The ids are those of the kind's `traits.addresses`. */
export type ClientAddresses = Record<string, string | string[] | undefined>;

/** One for each capability in lib/model/capabilities.ts. */
export interface Facets {
  emptying: EmptyingFacet;
  partitions: PartitionsFacet;
  topicConfig: TopicConfigFacet;
  pausing: PausingFacet;
  log: LogFacet;
  stream: StreamFacet;
  channels: ChannelsFacet;
  channelPolicies: ChannelPoliciesFacet;
  heldMessages: HeldMessagesFacet;
  groups: GroupsFacet;
  groupPausing: GroupPausingFacet;
  groupDeadLetters: GroupDeadLettersFacet;
  messageIndex: MessageIndexFacet;
  queues: QueuesFacet;
  exchanges: ExchangesFacet;
  connections: ConnectionsFacet;
  elections: ElectionsFacet;
  nodeControl: NodeControlFacet;
  nodeConfig: NodeConfigFacet;
  reassignments: ReassignmentsFacet;
  acls: AclsFacet;
  transactions: TransactionsFacet;
  groupRepairs: GroupRepairsFacet;
  trimming: TrimmingFacet;
  nodeTuning: NodeTuningFacet;
  quotas: QuotasFacet;
  scramUsers: ScramUsersFacet;
  connect: ConnectFacet;
  schemas: SchemasFacet;
  tombstones: TombstonesFacet;
  roster: RosterFacet;
  sampleTraffic: SampleTrafficFacet;
}

export interface TopicsFacet {
  create(topic: NewTopic): Promise<void>;
  delete(topic: string): Promise<void>;
  /**
   * Checks every message before it publishes any. A position is null where there are no offsets. Where it
   * knows that some were acknowledged before it failed, it throws a `PartlyPublished`.
   */
  publish(topic: string, messages: NewMessage[]): Promise<(MessagePosition | null)[]>;
}

export interface EmptyingFacet {
  /** Afterwards nobody gets what was published before, or what lies within the bound. */
  empty(topic: string, bound?: Bound): Promise<void>;
}

/** How far an action may reach. A log keeps to `ends`, and a queue that stands alone to `messages`. */
export interface Bound {
  /** By partition: the first offset to spare. A partition that is not named is spared whole. */
  ends: Record<number, number>;
  messages: number | null;
}

export interface PartitionsFacet {
  grow(topic: string, total: number): Promise<void>;
}

export interface TopicConfigFacet {
  describe(topic: string): Promise<ConfigEntry[]>;
  alter(topic: string, changes: ConfigChanges): Promise<void>;
}

export interface PausingFacet {
  setPaused(topic: string, paused: boolean): Promise<void>;
}

/** Reads partitions without joining a group or moving a cursor. */
export interface LogFacet {
  /** What tells a topic from an earlier one of the same name. */
  identify(topic: string): Promise<string>;
  /** Fresh offsets. An offline partition is left out. */
  ranges(topic: string): Promise<PartitionRange[]>;
  /** The first offset at or after a time, or the end. */
  offsetAt(topic: string, partition: number, timestampMs: number): Promise<number>;
  /**
   * About `maxBytes` of the log from `offset` on, or from the start of the batch that holds it. A slice that
   * ends at `offset` does not mean that the log does: a cluster may answer with nothing, and is asked again.
   * Refuses an offset before the start.
   */
  read(topic: string, partition: number, offset: number, maxBytes: number): Promise<LogSlice | MessageSlice>;
  /** Resolves once a partition ends beyond the offset given for it, or after the timeout. */
  waitBeyond(topic: string, positions: MessagePosition[], timeoutMs: number): Promise<void>;
}

export interface PartitionRange {
  partition: number;
  startOffset: number;
  /** The end of what can be read. */
  endOffset: number;
  /** How many offsets lie beyond that, behind a transaction that is still open. */
  heldBack?: number;
}

export interface LogSlice {
  /** Record batches of format 2, without markers and aborted transactions. They are the caller's to give away. */
  batches: Uint8Array;
  /** Where to read on, past whatever was left out. */
  nextOffset: number;
  /** For how long a quota bars further reads. */
  throttledMs?: number;
}

/** What a log gives that is not kept in Kafka's batches. Its offsets ascend, and may have gaps. */
export interface MessageSlice extends Omit<LogSlice, 'batches'> {
  messages: StoredMessage[];
}

/** A live feed, for clusters whose messages cannot be read from a log. */
export interface StreamFacet {
  /** Resolves once listening, with the nodes that it could not safely listen to. */
  open(
    topic: string,
    listener: { message(message: StreamedMessage): void; ended(reason: string): void },
    signal: AbortSignal,
  ): Promise<{ skipped: { node: string; reason: string }[] }>;
}

export type StreamedMessage = Omit<StoredMessage, keyof MessagePosition>;

export interface ChannelsFacet {
  /** Options other than the defaults need `channelPolicies`. */
  create(
    topic: string,
    channel: string,
    options: Partial<ChannelSettings> & { from?: ReplayPoint },
  ): Promise<void>;
  delete(topic: string, channel: string): Promise<void>;
  empty(topic: string, channel: string, bound?: Bound): Promise<void>;
  setPaused(topic: string, channel: string, paused: boolean): Promise<void>;
}

export interface ChannelPoliciesFacet {
  update(
    topic: string,
    channel: string,
    changes: Partial<Pick<ChannelSettings, 'maxAttempts' | 'backoffMs'>>,
  ): Promise<void>;
  /** Delivers again what the channel has passed since that point. It never skips. */
  rewind(topic: string, channel: string, to: ReplayPoint, options: { dryRun: boolean }): Promise<Rewind>;
}

export interface Rewind {
  replayed: number;
  partitions: { partition: number; before: number; after: number }[];
}

export interface HeldMessagesFacet {
  /** In log order. `blocked` lists the messages that others wait behind. */
  list(
    topic: string,
    channel: string,
    query: HeldQuery,
  ): Promise<{ messages: HeldMessage[]; total: number; next: string | null }>;
  /** Where the messages lie that a selection takes at this moment. */
  choose(topic: string, channel: string, selection: HeldSelection): Promise<OffsetRanges>;
  /** Without `ids`, all in that state. Both give how many they changed. */
  requeue(topic: string, channel: string, selection: HeldSelection, delayMs: number): Promise<number>;
  discard(topic: string, channel: string, selection: HeldSelection): Promise<number>;
  /** Whether each of the topic's channels is done with a message. */
  trace(topic: string, position: MessagePosition): Promise<{ channel: string; state: MessageFate }[]>;
}

export interface HeldSelection {
  which: HeldState;
  ids?: string[];
  /** Only those that `choose` gave earlier. */
  within?: OffsetRanges;
}

/** For each partition in turn: ranges, from a first offset up to an end. */
export type OffsetRanges = [from: number, to: number][][];

/** `passed` covers finished, emptied, and published before the channel began. */
export type MessageFate = HeldState | 'waiting' | 'passed';

export interface GroupsFacet {
  /** Refuses, and names them, while the group has members. A missing group is created. A null offset removes the commit. */
  setOffsets(
    group: string,
    offsets: { topic: string; partition: number; offset: number | null }[],
  ): Promise<void>;
  delete(group: string): Promise<void>;
}

export interface GroupPausingFacet {
  setPaused(group: string, paused: boolean): Promise<void>;
}

/** Where the cluster keeps each group's dead letters in a topic of their own. */
export interface GroupDeadLettersFacet {
  /** Those that have been neither replayed nor dismissed. */
  waiting(group: string): Promise<DeadLetterSpan[]>;
  /** Delivers them again to this group alone, and gives how many. */
  replay(group: string, spans: DeadLetterSpan[]): Promise<number>;
  dismiss(group: string, spans: DeadLetterSpan[]): Promise<void>;
}

export interface DeadLetterSpan {
  partition: number;
  low: number;
  high: number;
}

export interface MessageIndexFacet {
  /** Without a scan. `problems` says why there may be more. */
  find(topic: string, keyOrId: string): Promise<{ positions: MessagePosition[]; problems: string[] }>;
}

export interface ElectionsFacet {
  /** Hands partitions back to their preferred replicas, and gives how many moved. */
  electPreferred(): Promise<number>;
}

export interface NodeControlFacet {
  stop(node: number): Promise<void>;
  start(node: number): Promise<void>;
  /** Delays the node's flushes; 0 restores it. */
  slowDown(node: number, delayMs: number): Promise<void>;
  /** Lets the best running replica lead an offline partition, at the cost of what it lacks. */
  forceElection(
    topic: string,
    partition: number,
    options: { dryRun: boolean },
  ): Promise<{ node: number; lost: number }>;
  /** Writes a consistent copy that starts as a data directory. */
  backUp(directory: string): Promise<{ bytes: number }>;
}

export interface NodeConfigFacet {
  describe(node: number): Promise<ConfigEntry[]>;
}

export interface ReassignmentsFacet {
  list(): Promise<Reassignment[]>;
  /** The size of the largest copy, by topic and then by partition. */
  sizes(): Promise<Map<string, (number | undefined)[]>>;
  /** Where these partitions lie at this moment. One that is gone has no replicas. */
  locate(
    partitions: { topic: string; partition: number }[],
  ): Promise<{ replicas: number[][]; upNodes: number[] }>;
  /** Null replicas cancel a move. */
  assign(topic: string, partitions: { partition: number; replicas: number[] | null }[]): Promise<void>;
}

export interface AclsFacet {
  list(): Promise<Acl[]>;
  create(acl: Acl): Promise<void>;
  delete(acl: Acl): Promise<void>;
}

/** For a cluster that forgets a node when it dies. The monitor saves the list, and hands it back after a restart. */
export interface RosterFacet {
  list(): KnownNode[];
  recall(nodes: KnownNode[]): void;
  /** Stops expecting a silent node, and forgets what it held. */
  retire(node: string): void;
}

export interface TombstonesFacet {
  /** Hides a node from the topic's consumers, then deletes the topic there. */
  tombstone(topic: string, node: string): Promise<void>;
}

export interface SampleTrafficFacet {
  readonly running: boolean;
  start(): Promise<void>;
  stage(scene: SampleScene): void;
  stop(): Promise<void>;
}
