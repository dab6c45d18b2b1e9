/** Requests that the console sends, but the bundled broker does not serve. */
import { Api } from '@/lib/wire/kafka/codec/api';
import {
  array,
  boolean,
  int16,
  int32,
  int64,
  int8,
  list,
  nullableArray,
  nullableList,
  nullableString,
  string,
  struct,
  uuid,
} from '@/lib/wire/kafka/codec/fields';

const failure = { errorCode: int16, errorMessage: nullableString };
const assignment = struct({ topics: list({ id: uuid, name: string, partitions: array(int32) }) });
const quorumMembers = list({
  id: int32,
  endOffset: int64,
  lastFetchMs: int64.since(1).or(-1),
  lastCaughtUpMs: int64.since(1).or(-1),
});

export const ConsumerGroupDescribe = new Api({
  key: 69,
  versions: [0, 0],
  flexibleSince: 0,
  request: { groupIds: array(string), includeAuthorizedOperations: boolean },
  response: {
    throttleTimeMs: int32,
    groups: list({
      ...failure,
      groupId: string,
      state: string,
      groupEpoch: int32,
      assignmentEpoch: int32,
      assignor: string,
      members: list({
        memberId: string,
        instanceId: nullableString,
        rackId: nullableString,
        memberEpoch: int32,
        clientId: string,
        clientHost: string,
        subscribedTopics: array(string),
        subscribedPattern: nullableString,
        assignment,
        targetAssignment: assignment,
      }),
      authorizedOperations: int32,
    }),
  },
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
  versions: [0, 0],
  flexibleSince: 0,
  request: { states: array(string), producerIds: array(int64) },
  response: {
    throttleTimeMs: int32,
    errorCode: int16,
    unknownStates: array(string),
    transactions: list({ transactionalId: string, producerId: int64, state: string }),
  },
});

export const AlterPartitionReassignments = new Api({
  key: 45,
  versions: [0, 0],
  flexibleSince: 0,
  request: {
    timeoutMs: int32,
    topics: list({ name: string, partitions: list({ index: int32, replicas: nullableArray(int32) }) }),
  },
  response: {
    throttleTimeMs: int32,
    ...failure,
    topics: list({ name: string, partitions: list({ index: int32, ...failure }) }),
  },
});

export const ListPartitionReassignments = new Api({
  key: 46,
  versions: [0, 0],
  flexibleSince: 0,
  request: { timeoutMs: int32, topics: nullableList({ name: string, partitions: array(int32) }) },
  response: {
    throttleTimeMs: int32,
    ...failure,
    topics: list({
      name: string,
      partitions: list({
        index: int32,
        replicas: array(int32),
        adding: array(int32),
        removing: array(int32),
      }),
    }),
  },
});

const resource = { resourceType: int8, resourceName: nullableString, pattern: int8 };
const grant = { principal: nullableString, host: nullableString, operation: int8, permission: int8 };
const aclVersions = { versions: [1, 3] as [number, number], flexibleSince: 2 };

export const DescribeAcls = new Api({
  key: 29,
  ...aclVersions,
  request: { ...resource, ...grant },
  response: { throttleTimeMs: int32, ...failure, resources: list({ ...resource, grants: list(grant) }) },
});

export const CreateAcls = new Api({
  key: 30,
  ...aclVersions,
  request: { acls: list({ ...resource, ...grant }) },
  response: { throttleTimeMs: int32, results: list(failure) },
});

export const DeleteAcls = new Api({
  key: 31,
  ...aclVersions,
  request: { filters: list({ ...resource, ...grant }) },
  response: {
    throttleTimeMs: int32,
    results: list({ ...failure, deleted: list({ ...failure, ...resource, ...grant }) }),
  },
});
