import type { Header, MessagePosition } from './message';

export const channelOrders = ['none', 'key', 'partition'] as const;
export type ChannelOrder = (typeof channelOrders)[number];

export interface ChannelSettings {
  /** `key` and `partition` allow one outstanding message for each. Fixed at creation. */
  order: ChannelOrder;
  /** A message that fails this many times becomes a dead letter. */
  maxAttempts: number | null;
  /** The wait after a first timeout. It doubles with each further attempt, up to an hour. */
  backoffMs: number | null;
  /** A pattern of dotted keys: `*` is one word and `#` any number. Fixed at creation. */
  route: string | null;
}

export const defaultChannelSettings: ChannelSettings = {
  order: 'none',
  maxAttempts: null,
  backoffMs: null,
  route: null,
};

/** A place in a topic's log: its start, or the first message at or after a time. */
export type ReplayPoint = 'earliest' | { timestampMs: number };

/** The states in which a channel holds on to a message. `blocked` waits behind another of its key. */
export const heldStates = ['inFlight', 'deferred', 'dead', 'blocked'] as const;
export type HeldState = (typeof heldStates)[number];

export type FailureCause = 'requeued' | 'timedOut' | 'disconnected';

export interface HeldMessage {
  /** The id that NSQ clients see. */
  id: string;
  partition: number;
  offset: number;
  attempts: number;
  /** When an in-flight message times out, a deferred one is due, or a dead one died. */
  atMs: number | null;
  lastCause: FailureCause | null;
  /** The id of the client that holds it. */
  client: string | null;
  /** How many messages wait behind this one, on an ordered channel. */
  blocking: number;
  timestampMs: number | null;
  key: Uint8Array | null;
  /** The first kilobyte. */
  value: Uint8Array | null;
  valueBytes: number | null;
  /** Only where it was asked for whole. */
  headers?: Header[];
}

export interface HeldQuery {
  which: HeldState;
  limit: number;
  /** An id. */
  after?: string;
  /** Starts here instead, and gives the messages whole. */
  wholeFrom?: MessagePosition;
}
