/** Requests about share groups and streams groups. */
import { Api } from '@/lib/wire/kafka/codec/api';
import {
  array,
  boolean,
  int16,
  int32,
  int64,
  list,
  nullableList,
  nullableString,
  nullableStruct,
  string,
  struct,
  uuid,
} from '@/lib/wire/kafka/codec/fields';

const failure = { errorCode: int16, errorMessage: nullableString };
const request = { groupIds: array(string), includeAuthorizedOperations: boolean };
const group = { ...failure, groupId: string, state: string, groupEpoch: int32, assignmentEpoch: int32 };

export const ShareGroupDescribe = new Api({
  key: 77,
  versions: [1, 1],
  flexibleSince: 0,
  request,
  response: {
    throttleTimeMs: int32,
    groups: list({
      ...group,
      assignor: string,
      members: list({
        memberId: string,
        rackId: nullableString,
        memberEpoch: int32,
        clientId: string,
        clientHost: string,
        subscribedTopics: array(string),
        assignment: struct({ topics: list({ id: uuid, name: string, partitions: array(int32) }) }),
      }),
      authorizedOperations: int32,
    }),
  },
});

export const DescribeShareGroupOffsets = new Api({
  key: 90,
  versions: [0, 0],
  flexibleSince: 0,
  request: {
    groups: list({ groupId: string, topics: nullableList({ name: string, partitions: array(int32) }) }),
  },
  response: {
    throttleTimeMs: int32,
    groups: list({
      groupId: string,
      topics: list({
        name: string,
        id: uuid,
        partitions: list({ index: int32, offset: int64, leaderEpoch: int32, ...failure }),
      }),
      ...failure,
    }),
  },
});

const pairs = list({ key: string, value: string });
const internalTopics = list({ name: string, partitions: int32, replicas: int16, configs: pairs });
const tasks = list({ subtopology: string, partitions: array(int32) });
const taskAssignment = struct({ active: tasks, standby: tasks, warmUp: tasks });
const taskOffsets = list({ subtopology: string, partition: int32, offset: int64 });

export const StreamsGroupDescribe = new Api({
  key: 89,
  versions: [0, 0],
  flexibleSince: 0,
  request,
  response: {
    throttleTimeMs: int32,
    groups: list({
      ...group,
      topology: nullableStruct({
        epoch: int32,
        subtopologies: nullableList({
          id: string,
          sourceTopics: array(string),
          repartitionSinks: array(string),
          changelogs: internalTopics,
          repartitionSources: internalTopics,
        }),
      }),
      members: list({
        memberId: string,
        memberEpoch: int32,
        instanceId: nullableString,
        rackId: nullableString,
        clientId: string,
        clientHost: string,
        topologyEpoch: int32,
        processId: string,
        endpoint: nullableStruct({ host: string, port: int16 }),
        tags: pairs,
        taskOffsets,
        taskEndOffsets: taskOffsets,
        assignment: taskAssignment,
        targetAssignment: taskAssignment,
        isClassic: boolean,
      }),
      authorizedOperations: int32,
    }),
  },
});
