import type { ChannelChange } from '../channels/channel-host';
import type { TopicConfig } from './topic-config';

/** Who created a topic, which decides some of its defaults. */
export type Origin = 'nsq' | 'kafka' | 'console';

export const defaultsByOrigin: Record<Origin, TopicConfig> = {
  nsq: { 'retention.finished.bytes': String(1024 ** 3) },
  kafka: { 'hold.for.first.consumer': 'false' },
  console: {},
};

/** What a topic knows about its messages. A memory topic starts each run without it. */
export interface Progress {
  /** For each partition, where a new channel starts, unless that follows the end. */
  released: number[];
  /** While paused: for each partition, where Kafka fetches stop. */
  pausedAt: number[] | null;
  /** For each time that partitions were added: where the older ones then ended. */
  endsBeforeGrowth: number[][];
  hasHadConsumer: boolean;
}

export interface TopicRecord {
  /** 32 hex digits. */
  id: string;
  name: string;
  origin: Origin;
  partitions: number;
  replicas: number;
  config: TopicConfig;
  progress: Progress;
}

/** The nodes that a client has chosen for each new partition. */
export type Placements = number[][];

/** An admin action on a topic or one of its channels, as the change log keeps it. Lists of offsets go by partition. */
export type TopicChange =
  | ChannelChange
  | { kind: 'configure'; config: TopicConfig }
  | { kind: 'grow'; partitions: number; placements?: Placements }
  | { kind: 'reassign'; moves: [partition: number, nodes: number[]][] }
  | { kind: 'pause'; paused: boolean }
  | { kind: 'discardHeld'; endOffsets: number[] }
  | { kind: 'deleteRecords'; before: [partition: number, offset: number][] };

export type TopicPlan = () => TopicChange | null | Promise<TopicChange | null>;

export function noProgress(paused: boolean): Progress {
  return { released: [], pausedAt: paused ? [] : null, endsBeforeGrowth: [], hasHadConsumer: false };
}
