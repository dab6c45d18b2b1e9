/** Consumer groups, in the classic protocol, and their offsets. */
import { Api } from '../codec/api';
import {
  array,
  boolean,
  bytes,
  int16,
  int32,
  int64,
  list,
  nullableList,
  nullableString,
  string,
} from '../codec/fields';
import { authorizedOperations } from './cluster';

export const partitionErrors = list({ name: string, partitions: list({ index: int32, errorCode: int16 }) });

export const OffsetCommit = new Api({
  key: 8,
  versions: [2, 9],
  flexibleSince: 8,
  request: {
    groupId: string,
    generation: int32.or(-1),
    memberId: string,
    instanceId: nullableString.since(7),
    retentionTimeMs: int64.until(4).or(-1),
    topics: list({
      name: string,
      partitions: list({
        index: int32,
        offset: int64,
        leaderEpoch: int32.since(6).or(-1),
        metadata: nullableString,
      }),
    }),
  },
  response: { throttleTimeMs: int32.since(3), topics: partitionErrors },
});

const wantedOffsets = nullableList({ name: string, partitions: array(int32) });
const committedOffsets = list({
  name: string,
  partitions: list({
    index: int32,
    offset: int64.or(-1),
    leaderEpoch: int32.since(5).or(-1),
    metadata: nullableString.or(''),
    errorCode: int16,
  }),
});

export const OffsetFetch = new Api({
  key: 9,
  versions: [1, 9],
  flexibleSince: 6,
  request: {
    groupId: string.until(7),
    topics: wantedOffsets.until(7),
    groups: list({
      groupId: string,
      memberId: nullableString.since(9),
      memberEpoch: int32.since(9).or(-1),
      topics: wantedOffsets,
    }).since(8),
    requireStable: boolean.since(7),
  },
  response: {
    throttleTimeMs: int32.since(3),
    topics: committedOffsets.until(7),
    errorCode: int16.since(2).until(7),
    groups: list({ groupId: string, topics: committedOffsets, errorCode: int16 }).since(8),
  },
});

export const JoinGroup = new Api({
  key: 11,
  versions: [0, 9],
  flexibleSince: 6,
  request: {
    groupId: string,
    sessionTimeoutMs: int32,
    rebalanceTimeoutMs: int32.since(1).or(-1),
    memberId: string,
    instanceId: nullableString.since(5),
    protocolType: string,
    protocols: list({ name: string, metadata: bytes }),
    reason: nullableString.since(8),
  },
  response: {
    throttleTimeMs: int32.since(2),
    errorCode: int16,
    generation: int32.or(-1),
    protocolType: nullableString.since(7),
    protocolName: nullableString.or(''),
    leaderId: string,
    skipAssignment: boolean.since(9),
    memberId: string,
    members: list({ memberId: string, instanceId: nullableString.since(5), metadata: bytes }),
  },
});

export const Heartbeat = new Api({
  key: 12,
  versions: [0, 4],
  flexibleSince: 4,
  request: { groupId: string, generation: int32, memberId: string, instanceId: nullableString.since(3) },
  response: { throttleTimeMs: int32.since(1), errorCode: int16 },
});

export const LeaveGroup = new Api({
  key: 13,
  versions: [0, 5],
  flexibleSince: 4,
  request: {
    groupId: string,
    memberId: string.until(2),
    members: list({ memberId: string, instanceId: nullableString, reason: nullableString.since(5) }).since(3),
  },
  response: {
    throttleTimeMs: int32.since(1),
    errorCode: int16,
    members: list({ memberId: string, instanceId: nullableString, errorCode: int16 }).since(3),
  },
});

export const SyncGroup = new Api({
  key: 14,
  versions: [0, 5],
  flexibleSince: 4,
  request: {
    groupId: string,
    generation: int32,
    memberId: string,
    instanceId: nullableString.since(3),
    protocolType: nullableString.since(5),
    protocolName: nullableString.since(5),
    assignments: list({ memberId: string, assignment: bytes }),
  },
  response: {
    throttleTimeMs: int32.since(1),
    errorCode: int16,
    protocolType: nullableString.since(5),
    protocolName: nullableString.since(5),
    assignment: bytes,
  },
});

export const DescribeGroups = new Api({
  key: 15,
  versions: [0, 5],
  flexibleSince: 5,
  request: { groupIds: array(string), includeAuthorizedOperations: boolean.since(3) },
  response: {
    throttleTimeMs: int32.since(1),
    groups: list({
      errorCode: int16,
      groupId: string,
      state: string,
      protocolType: string,
      protocolName: string,
      members: list({
        memberId: string,
        instanceId: nullableString.since(4),
        clientId: string,
        clientHost: string,
        metadata: bytes,
        assignment: bytes,
      }),
      authorizedOperations: authorizedOperations.since(3),
    }),
  },
});

export const ListGroups = new Api({
  key: 16,
  versions: [0, 5],
  flexibleSince: 3,
  request: { states: array(string).since(4), types: array(string).since(5) },
  response: {
    throttleTimeMs: int32.since(1),
    errorCode: int16,
    groups: list({ groupId: string, protocolType: string, state: string.since(4), type: string.since(5) }),
  },
});

export const DeleteGroups = new Api({
  key: 42,
  versions: [0, 2],
  flexibleSince: 2,
  request: { groupIds: array(string) },
  response: { throttleTimeMs: int32, groups: list({ groupId: string, errorCode: int16 }) },
});

export const OffsetDelete = new Api({
  key: 47,
  versions: [0, 0],
  flexibleSince: Infinity,
  request: { groupId: string, topics: list({ name: string, partitions: list({ index: int32 }) }) },
  response: { errorCode: int16, throttleTimeMs: int32, topics: partitionErrors },
});
