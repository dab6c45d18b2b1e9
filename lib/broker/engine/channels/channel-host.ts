/** What channels need from their topic and from the broker around it. */
import type { ChannelSettings } from '@/lib/model/channel';
import type { Capacity } from '../capacity';
import type { Store } from '../catalog/store';
import type { Clock } from '../clock';
import type { ReadCache } from '../reading/read-cache';
import type { Partition } from '../replication/partition';
import type { TimeSlices } from '../time-slices';
import type { DeliveryTurns } from './delivery-turns';
import type { ChannelLimits } from './limits';
import type { OffsetRange } from './offset-ranges';

export interface ChannelRecord {
  id: string;
  name: string;
  paused: boolean;
  settings: ChannelSettings;
}

/** For each partition, the offsets of the messages that an operator chose. */
export type ChosenMessages = OffsetRange[][];

/** An admin action on a channel, as the change log keeps it. Lists of offsets go by partition. */
export type ChannelChange = { channel: string } & (
  | { kind: 'createChannel'; record: ChannelRecord; startOffsets: number[] }
  | { kind: 'deleteChannel' }
  | { kind: 'configureChannel'; record: ChannelRecord }
  | { kind: 'emptyChannel'; endOffsets: number[] }
  | { kind: 'rewindChannel'; offsets: (number | null)[] }
  | { kind: 'requeueMessages'; messages: ChosenMessages; delayMs: number }
  | { kind: 'discardMessages'; messages: ChosenMessages }
);

export type ChannelPlan = () => ChannelChange | null | Promise<ChannelChange | null>;

/** What all channels of a broker share. */
export interface ChannelServices {
  readonly clock: Clock;
  readonly slices: TimeSlices;
  readonly capacity: Capacity;
  readonly readCache: ReadCache;
  readonly deliveryTurns: DeliveryTurns;
  readonly channelLimits: ChannelLimits;
}

export interface ChannelHost {
  readonly name: string;
  readonly durable: boolean;
  readonly settings: { compacts: boolean };
  readonly services: ChannelServices;
  /** Where the cursors are kept. */
  readonly store: Store;
  readonly partitions: readonly Partition[];
  readonly progress: { endsBeforeGrowth: number[][] };
  readonly holdback: {
    /** Where a new channel starts. */
    offset(partition: Partition): number;
    /** Where channels stop reading. */
    channelEnd(partition: Partition): number;
  };
  /** Makes a change through the change log, in turn with the topic's other changes. */
  change<Result = void>(plan: ChannelPlan, result?: () => Result): Promise<Result>;
  /** A null record removes the channel's. */
  saveChannel(name: string, record: ChannelRecord | null): void;
  beforeChannelsChange(): void;
  afterChannelsChange(name: string, exists: boolean): void;
  removeEphemeralChannel(name: string): void;
}
