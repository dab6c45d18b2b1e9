/** Writing to and reading from partitions. */
import { Api } from '../codec/api';
import {
  array,
  bytes,
  int16,
  int32,
  int64,
  int8,
  list,
  nullableBytes,
  nullableList,
  nullableString,
  string,
  uuid,
} from '../codec/fields';

export const Produce = new Api({
  key: 0,
  // Versions 0 to 2 are listed only because librdkafka up to 2.11 compresses nothing without them.
  versions: [0, 12],
  flexibleSince: 9,
  request: {
    transactionalId: nullableString.since(3),
    acks: int16,
    timeoutMs: int32,
    topics: list({ name: string, partitions: list({ index: int32, records: nullableBytes }) }),
  },
  response: {
    topics: list({
      name: string,
      partitions: list({
        index: int32,
        errorCode: int16,
        baseOffset: int64.or(-1),
        logAppendTimeMs: int64.since(2).or(-1),
        logStartOffset: int64.since(5).or(-1),
        recordErrors: list({ batchIndex: int32, message: nullableString }).since(8),
        errorMessage: nullableString.since(8),
      }),
    }),
    throttleTimeMs: int32.since(1),
  },
});

export const Fetch = new Api({
  key: 1,
  versions: [4, 13],
  flexibleSince: 12,
  request: {
    replicaId: int32.or(-1),
    maxWaitMs: int32,
    minBytes: int32,
    maxBytes: int32,
    isolationLevel: int8,
    sessionId: int32.since(7),
    sessionEpoch: int32.since(7).or(-1),
    topics: list({
      name: string.until(12),
      id: uuid.since(13),
      partitions: list({
        index: int32,
        currentLeaderEpoch: int32.since(9).or(-1),
        fetchOffset: int64,
        lastFetchedEpoch: int32.since(12).or(-1),
        logStartOffset: int64.since(5).or(-1),
        maxBytes: int32,
      }),
    }),
    forgottenTopics: list({ name: string.until(12), id: uuid.since(13), partitions: array(int32) }).since(7),
    rackId: string.since(11),
  },
  response: {
    throttleTimeMs: int32,
    errorCode: int16.since(7),
    sessionId: int32.since(7),
    topics: list({
      name: string.until(12),
      id: uuid.since(13),
      partitions: list({
        index: int32,
        errorCode: int16,
        highWatermark: int64.or(-1),
        lastStableOffset: int64.or(-1),
        logStartOffset: int64.since(5).or(-1),
        abortedTransactions: nullableList({ producerId: int64, firstOffset: int64 }).or([]),
        preferredReadReplica: int32.since(11).or(-1),
        records: nullableBytes.or(bytes.fallback),
      }),
    }),
  },
});

export const ListOffsets = new Api({
  key: 2,
  versions: [1, 7],
  flexibleSince: 6,
  request: {
    replicaId: int32.or(-1),
    isolationLevel: int8.since(2),
    topics: list({
      name: string,
      partitions: list({ index: int32, currentLeaderEpoch: int32.since(4).or(-1), timestamp: int64 }),
    }),
  },
  response: {
    throttleTimeMs: int32.since(2),
    topics: list({
      name: string,
      partitions: list({
        index: int32,
        errorCode: int16,
        timestamp: int64.or(-1),
        offset: int64.or(-1),
        leaderEpoch: int32.since(4).or(-1),
      }),
    }),
  },
});

export const DeleteRecords = new Api({
  key: 21,
  versions: [0, 2],
  flexibleSince: 2,
  request: {
    topics: list({ name: string, partitions: list({ index: int32, offset: int64 }) }),
    timeoutMs: int32,
  },
  response: {
    throttleTimeMs: int32,
    topics: list({
      name: string,
      partitions: list({ index: int32, lowWatermark: int64.or(-1), errorCode: int16 }),
    }),
  },
});

export const InitProducerId = new Api({
  key: 22,
  versions: [0, 5],
  flexibleSince: 2,
  request: {
    transactionalId: nullableString,
    transactionTimeoutMs: int32,
    producerId: int64.since(3).or(-1),
    producerEpoch: int16.since(3).or(-1),
  },
  response: {
    throttleTimeMs: int32,
    errorCode: int16,
    producerId: int64.or(-1),
    producerEpoch: int16.or(-1),
  },
});

export const OffsetForLeaderEpoch = new Api({
  key: 23,
  versions: [2, 4],
  flexibleSince: 4,
  request: {
    replicaId: int32.since(3).or(-1),
    topics: list({
      name: string,
      partitions: list({ index: int32, currentLeaderEpoch: int32.or(-1), leaderEpoch: int32 }),
    }),
  },
  response: {
    throttleTimeMs: int32,
    topics: list({
      name: string,
      partitions: list({
        errorCode: int16,
        index: int32,
        leaderEpoch: int32.or(-1),
        endOffset: int64.or(-1),
      }),
    }),
  },
});
