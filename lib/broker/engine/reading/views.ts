/** The two ways to see a partition. Whatever hands messages to anyone but a Kafka client uses `committed`. */
import {
  baseOffset,
  fillers,
  isMarker,
  isTransactional,
  leaderEpoch,
  nextOffset,
} from '@/lib/wire/records/batch';
import type { Partition } from '../replication/partition';

export interface LogView {
  endOf(partition: Partition): number;
  /** See `Partition.read`. */
  read(partition: Partition, offset: number, maxBytes: number): Buffer[];
}

/** All that is durable, whatever became of its transaction. */
export const uncommitted: LogView = {
  endOf: (partition) => partition.highWatermark,
  read: (partition, offset, maxBytes) => partition.read(offset, maxBytes),
};

/** It ends at the first open transaction. Markers and aborted batches give way to fillers, as if compacted. */
export const committed: LogView = {
  endOf: (partition) => partition.stableOffset,
  read(partition, offset, maxBytes) {
    const batches = partition.read(offset, maxBytes, partition.stableOffset);
    return batches.map((batch) =>
      isTransactional(batch) && isHidden(partition, batch)
        ? fillers(baseOffset(batch), nextOffset(batch), () => leaderEpoch(batch))[0]!
        : batch,
    );
  },
};

/** For a batch below the stable offset. */
export function isHidden({ transactions }: Partition, batch: Buffer): boolean {
  return isMarker(batch) || transactions.isAborted(batch);
}
