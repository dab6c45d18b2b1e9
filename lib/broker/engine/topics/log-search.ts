import { maxTimestamp, nextOffset } from '@/lib/wire/records/batch';
import { RecordCursor } from '@/lib/wire/records/record-cursor';
import type { Partition } from '../replication/partition';

export interface Moment {
  offset: number;
  timestampMs: number;
}

const SEARCH_BYTES = 64 * 1024;

/** The first visible message at or after a time. */
export function firstAtTime(partition: Partition, timestampMs: number): Moment | null {
  const from = partition.searchLog((log) => log.skipOlderThan(timestampMs));
  return firstFrom(partition, Math.max(from, partition.startOffset), timestampMs);
}

/** The first message at or after an offset, and no older than the time. */
export function firstFrom(partition: Partition, offset: number, timestampMs = -Infinity): Moment | null {
  const record = new RecordCursor();
  // The first batch usually has it.
  for (let next = offset, maxBytes = 1; next < partition.highWatermark; maxBytes = SEARCH_BYTES) {
    for (const batch of partition.read(next, maxBytes)) {
      next = nextOffset(batch);
      if (maxTimestamp(batch) < timestampMs) continue;
      for (record.open(batch); record.next();) {
        if (record.offset >= offset && record.timestampMs >= timestampMs) {
          return { offset: record.offset, timestampMs: record.timestampMs };
        }
      }
    }
  }
  return null;
}

/** The visible message with the latest time. */
export function latestByTime(partition: Partition): Moment | null {
  const latestMs = partition.searchLog((log) =>
    log.stretches.reduce((latest, { segment }) => Math.max(latest, segment!.end.maxTimestampMs), -1),
  );
  return firstAtTime(partition, latestMs);
}

/** `firstFrom` for figures that are asked for every second, about offsets that seldom move. */
export class MomentCache {
  private previous = new Map<string, Moment>();
  private current = new Map<string, Moment>();

  firstFrom(partition: Partition, offset: number): Moment | null {
    const key = `${partition.topic.id}/${partition.id}/${partition.epochs.current}/${offset}`;
    const moment = this.current.get(key) ?? this.previous.get(key) ?? firstFrom(partition, offset);
    if (moment) this.current.set(key, moment);
    return moment;
  }

  /** Forgets what was not asked for since the last call. */
  age(): void {
    this.previous = this.current;
    this.current = new Map();
  }
}
