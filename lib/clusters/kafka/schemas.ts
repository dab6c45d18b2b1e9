/** Requests that the console sends, but the bundled broker does not serve. */
import { Api } from '@/lib/wire/kafka/codec/api';
import { array, boolean, int16, int32, int64, list, string } from '@/lib/wire/kafka/codec/fields';

const quorumMembers = list({
  id: int32,
  endOffset: int64,
  lastFetchMs: int64.since(1).or(-1),
  lastCaughtUpMs: int64.since(1).or(-1),
});

export const DescribeQuorum = new Api({
  key: 55,
  versions: [0, 1],
  flexibleSince: 0,
  request: { topics: list({ name: string, partitions: list({ index: int32 }) }) },
  response: {
    errorCode: int16,
    topics: list({
      name: string,
      partitions: list({
        index: int32,
        errorCode: int16,
        leaderId: int32,
        leaderEpoch: int32,
        highWatermark: int64,
        voters: quorumMembers,
        observers: quorumMembers,
      }),
    }),
  },
});

export const WriteTxnMarkers = new Api({
  key: 27,
  versions: [1, 1],
  flexibleSince: 1,
  request: {
    markers: list({
      producerId: int64,
      producerEpoch: int16,
      committed: boolean,
      topics: list({ name: string, partitions: array(int32) }),
      coordinatorEpoch: int32,
    }),
  },
  response: {
    markers: list({
      producerId: int64,
      topics: list({ name: string, partitions: list({ index: int32, errorCode: int16 }) }),
    }),
  },
});
