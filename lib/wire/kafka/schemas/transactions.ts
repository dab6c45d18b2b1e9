/** Transactions, and the producers that take part in them. */
import { Api } from '../codec/api';
import { array, boolean, int16, int32, int64, list, nullableString, string } from '../codec/fields';
import { failure } from './cluster';
import { partitionErrors } from './groups';

const producer = { producerId: int64.or(-1), producerEpoch: int16.or(-1) };

export const AddPartitionsToTxn = new Api({
  key: 24,
  // Later versions pass between brokers only.
  versions: [0, 3],
  flexibleSince: 3,
  request: { transactionalId: string, ...producer, topics: list({ name: string, partitions: array(int32) }) },
  response: { throttleTimeMs: int32, topics: partitionErrors },
});

export const AddOffsetsToTxn = new Api({
  key: 25,
  versions: [0, 4],
  flexibleSince: 3,
  request: { transactionalId: string, ...producer, groupId: string },
  response: { throttleTimeMs: int32, errorCode: int16 },
});

export const EndTxn = new Api({
  key: 26,
  versions: [0, 5],
  flexibleSince: 3,
  request: { transactionalId: string, ...producer, commits: boolean },
  response: {
    throttleTimeMs: int32,
    errorCode: int16,
    producerId: int64.since(5).or(-1),
    producerEpoch: int16.since(5).or(-1),
  },
});

export const TxnOffsetCommit = new Api({
  key: 28,
  versions: [0, 5],
  flexibleSince: 3,
  request: {
    transactionalId: string,
    groupId: string,
    ...producer,
    generation: int32.since(3).or(-1),
    memberId: string.since(3),
    instanceId: nullableString.since(3),
    topics: list({
      name: string,
      partitions: list({
        index: int32,
        offset: int64,
        leaderEpoch: int32.since(2).or(-1),
        metadata: nullableString,
      }),
    }),
  },
  response: { throttleTimeMs: int32, topics: partitionErrors },
});

export const DescribeProducers = new Api({
  key: 61,
  versions: [0, 0],
  flexibleSince: 0,
  request: { topics: list({ name: string, partitions: array(int32) }) },
  response: {
    throttleTimeMs: int32,
    topics: list({
      name: string,
      partitions: list({
        index: int32,
        ...failure,
        producers: list({
          producerId: int64,
          producerEpoch: int32,
          lastSequence: int32,
          lastTimestamp: int64,
          coordinatorEpoch: int32,
          transactionStartOffset: int64,
        }),
      }),
    }),
  },
});

export const DescribeTransactions = new Api({
  key: 65,
  versions: [0, 0],
  flexibleSince: 0,
  request: { transactionalIds: array(string) },
  response: {
    throttleTimeMs: int32,
    transactions: list({
      errorCode: int16,
      transactionalId: string,
      state: string,
      timeoutMs: int32,
      startTimeMs: int64,
      producerId: int64,
      producerEpoch: int16,
      topics: list({ name: string, partitions: array(int32) }),
    }),
  },
});

export const ListTransactions = new Api({
  key: 66,
  versions: [0, 1],
  flexibleSince: 0,
  request: { states: array(string), producerIds: array(int64), olderThanMs: int64.since(1).or(-1) },
  response: {
    throttleTimeMs: int32,
    errorCode: int16,
    unknownStates: array(string),
    transactions: list({ transactionalId: string, producerId: int64, state: string }),
  },
});
