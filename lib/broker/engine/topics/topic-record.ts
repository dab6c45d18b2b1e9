import type { ChannelSettings } from '@/lib/model/channel';
import type { TopicConfig } from './topic-config';

/** Who created a topic, which decides some of its defaults. */
export type Origin = 'nsq' | 'kafka' | 'console';

export const defaultsByOrigin: Record<Origin, TopicConfig> = {
  nsq: { 'retention.finished.bytes': String(1024 ** 3) },
  kafka: { 'hold.for.first.consumer': 'false' },
  console: {},
};

export interface ChannelRecord {
  id: string;
  name: string;
  paused: boolean;
  settings: ChannelSettings;
}

/** What a topic knows about its messages. A memory topic starts each run without it. */
export interface Progress {
  /** For each partition, where a new channel starts, unless that follows the end. */
  released: number[];
  /** While paused: for each partition, where Kafka fetches stop. */
  gates: number[] | null;
  /** For each time that partitions were added: where the older ones then ended. */
  growths: number[][];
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
  channels: ChannelRecord[];
}

export function noProgress(paused: boolean): Progress {
  return { released: [], gates: paused ? [] : null, growths: [], hasHadConsumer: false };
}
