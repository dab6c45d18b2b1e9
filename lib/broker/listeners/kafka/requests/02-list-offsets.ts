import type { Partition } from '@/lib/broker/engine/replication/partition';
import { firstAtTime, latestByTime } from '@/lib/broker/engine/reading/log-search';
import type { RequestOf } from '@/lib/wire/kafka/codec/api';
import { attemptAsync, KafkaError } from '../errors';
import { handler, type Context } from '../handler';
import { distinctBy, isolationOf, ledPartition, namedTwice, repeatedIn, topicNamed } from '../lookups';
import { ListOffsets } from '@/lib/wire/kafka/schemas/log';
import type { LogView } from '@/lib/broker/engine/reading/views';

const LATEST = -1;
const EARLIEST = -2;
const LARGEST_TIMESTAMP = -3;

type Wanted = RequestOf<typeof ListOffsets>['topics'][number]['partitions'][number];

/** One partition at a time, since a search by time may have to expand a large batch. */
export const listOffsets = handler(ListOffsets, async (request, context) => {
  const topics = [];
  for (const { name, partitions: wanted } of distinctBy(request.topics, ({ name }) => name)) {
    const repeated = repeatedIn(wanted.map(({ index }) => index));
    const partitions = [];
    for (const each of distinctBy(wanted, ({ index }) => index)) {
      const lookUp = () =>
        repeated.has(each.index)
          ? Promise.reject(namedTwice())
          : answer(context, name, each, isolationOf(request));
      partitions.push(await attemptAsync({ index: each.index }, lookUp));
    }
    topics.push({ name, partitions });
  }
  return { topics };
});

async function answer(context: Context, topic: string, wanted: Wanted, view: LogView) {
  const partition = ledPartition(context, topicNamed(context, topic), wanted);
  const found = await locate(partition, wanted.timestamp, context.version, view);
  if (found)
    return {
      offset: found.offset,
      timestamp: found.timestampMs,
      leaderEpoch: partition.epochs.epochAt(found.offset),
    };
}

async function locate(
  partition: Partition,
  timestamp: number,
  version: number,
  view: LogView,
): Promise<{ offset: number; timestampMs?: number } | null> {
  switch (timestamp) {
    case EARLIEST:
      return { offset: partition.startOffset };
    case LATEST:
      // Until a new leader's high watermark reaches its epoch, the end could seem to move backwards.
      if (partition.highWatermark < partition.epochs.currentStart) {
        throw new KafkaError(version >= 5 ? 'OFFSET_NOT_AVAILABLE' : 'LEADER_NOT_AVAILABLE');
      }
      return { offset: view.endOf(partition) };
    case LARGEST_TIMESTAMP:
      return latestByTime(partition, view);
    default:
      if (timestamp < 0) throw new KafkaError('UNSUPPORTED_VERSION');
      return firstAtTime(partition, timestamp, view);
  }
}
