/** The consumer group protocol of KIP-848, in which the broker assigns the partitions. */
import { Api } from '../codec/api';
import {
  array,
  boolean,
  int32,
  list,
  nullableArray,
  nullableList,
  nullableString,
  nullableStruct,
  string,
  struct,
  uuid,
} from '../codec/fields';
import { authorizedOperations, failure } from './cluster';

export const ConsumerGroupHeartbeat = new Api({
  key: 68,
  versions: [0, 1],
  flexibleSince: 0,
  // Null, or -1, stands for what has not changed since the last heartbeat.
  request: {
    groupId: string,
    memberId: string,
    memberEpoch: int32,
    instanceId: nullableString,
    rackId: nullableString,
    rebalanceTimeoutMs: int32.or(-1),
    topicNames: nullableArray(string),
    pattern: nullableString.since(1),
    assignor: nullableString,
    owned: nullableList({ id: uuid, partitions: array(int32) }),
  },
  response: {
    throttleTimeMs: int32,
    ...failure,
    memberId: nullableString,
    memberEpoch: int32,
    heartbeatIntervalMs: int32,
    assignment: nullableStruct({ topics: list({ id: uuid, partitions: array(int32) }) }),
  },
});

const assignment = struct({ topics: list({ id: uuid, name: string, partitions: array(int32) }) });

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
      authorizedOperations,
    }),
  },
});
