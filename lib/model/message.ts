export interface Header {
  name: string;
  value: Uint8Array | null;
}

/** A message on its way into a topic. A null value is a tombstone. */
export interface NewMessage {
  value: Uint8Array | null;
  key?: Uint8Array | null;
  headers?: readonly Header[];
  /** By default the key picks the partition, and keyless messages take turns. */
  partition?: number;
  /** Channels hold the message back for this long. Groups see it at once. */
  delayMs?: number;
  timestampMs?: number;
  /** Its AMQP properties as they were on the wire. RabbitMQ takes these in place of the key and headers. */
  native?: Uint8Array;
}

/** For a message that bears no time. */
export const NO_TIMESTAMP = -1;

/** Stands for both the partition and the offset of a message that comes from no log. */
export const NO_POSITION = -1;

export const LAST_DATE_MS = Date.parse('9999-12-31T23:59:59.999Z');

/** Producers choose their times, and some send nanoseconds, which no date can hold. */
export function producerTime(timeMs: number): string {
  return new Date(Math.max(NO_TIMESTAMP, Math.min(timeMs, LAST_DATE_MS))).toISOString();
}

/** A message read from a partition. */
export interface StoredMessage {
  partition: number;
  offset: number;
  timestampMs: number;
  key: Uint8Array | null;
  value: Uint8Array | null;
  headers: Header[];
}

export interface MessagePosition {
  partition: number;
  offset: number;
}

/** The key, value and headers together, without what a format adds to them. */
export function sizeOf({ key, value, headers = [] }: Pick<NewMessage, 'key' | 'value' | 'headers'>): number {
  return headers.reduce(
    (sum, { name, value }) => sum + name.length + (value?.length ?? 0),
    (key?.length ?? 0) + (value?.length ?? 0),
  );
}
