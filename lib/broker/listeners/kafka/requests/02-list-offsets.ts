import type { Partition } from '@/lib/broker/engine/replication/partition';
import { firstAtTime, latestByTime } from '@/lib/broker/engine/topics/log-search';
import { attempt, KafkaError } from '../errors';
import { handler } from '../handler';
import { distinctBy, ledPartition, topicNamed } from '../lookups';
import { ListOffsets } from '@/lib/wire/kafka/schemas/log';

const LATEST = -1;
const EARLIEST = -2;
const LARGEST_TIMESTAMP = -3;

export const listOffsets = handler(ListOffsets, (request, context) => ({
  topics: distinctBy(request.topics, ({ name }) => name).map(({ name, partitions }) => ({
    name,
    partitions: distinctBy(partitions, ({ index }) => index).map((wanted) =>
      attempt({ index: wanted.index }, () => {
        const partition = ledPartition(context, topicNamed(context, name), wanted);
        const found = locate(partition, wanted.timestamp, context.version);
        if (found)
          return {
            offset: found.offset,
            timestamp: found.timestampMs,
            leaderEpoch: partition.epochs.epochAt(found.offset),
          };
      }),
    ),
  })),
}));

function locate(
  partition: Partition,
  timestamp: number,
  version: number,
): { offset: number; timestampMs?: number } | null {
  switch (timestamp) {
    case EARLIEST:
      return { offset: partition.startOffset };
    case LATEST:
      // Until a new leader's high watermark reaches its epoch, the end could seem to move backwards.
      if (partition.highWatermark < partition.epochs.currentStart) {
        throw new KafkaError(version >= 5 ? 'OFFSET_NOT_AVAILABLE' : 'LEADER_NOT_AVAILABLE');
      }
      return { offset: partition.highWatermark };
    case LARGEST_TIMESTAMP:
      return latestByTime(partition);
    default:
      return firstAtTime(partition, timestamp);
  }
}
