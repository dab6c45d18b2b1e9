import { CONSUMER_PROTOCOL_TYPE, readAssignment } from '@/lib/wire/kafka/consumer-protocol';
import type { GroupPartitionSnapshot, GroupSnapshot, MemberSnapshot } from '@/lib/model/snapshot';
import { DescribeGroups, ListGroups, OffsetFetch } from '@/lib/wire/kafka/schemas/groups';
import { checked, errorName } from './broker-errors';
import { inChunks } from './in-chunks';
import type { Link } from './link';
import { ConsumerGroupDescribe } from './schemas';

const GROUPS_A_REQUEST = 500;
const FIRST_BATCHED_OFFSET_FETCH = 8;

interface Description extends Pick<GroupSnapshot, 'id' | 'state' | 'protocol' | 'generation'> {
  members: (Omit<MemberSnapshot, 'assignmentReadable'> & {
    assignment: { topic: string; partitions: number[] }[] | null;
  })[];
}

type Commits = ReturnType<typeof OffsetFetch.readResponse>['topics'];

/** The classic and new-protocol groups that one broker coordinates, with their members and commits. */
export async function readGroups(
  link: Link,
  isWanted: (id: string) => boolean = () => true,
): Promise<GroupSnapshot[]> {
  const listed = checked(await link.call(ListGroups, {})).groups.filter(({ groupId }) => isWanted(groupId));
  const chunksOf = (...types: string[]): string[][] =>
    inChunks(
      listed.filter(({ type }) => types.includes(type.toLowerCase())).map(({ groupId }) => groupId),
      GROUPS_A_REQUEST,
    );
  const described: Description[] = [];
  for (const ids of chunksOf('', 'classic')) described.push(...(await describeClassic(link, ids)));
  for (const ids of chunksOf('consumer')) described.push(...(await describeModern(link, ids)));

  const commits = new Map<string, Commits>();
  const isBatched = ((await link.versionOf(OffsetFetch)) ?? 0) >= FIRST_BATCHED_OFFSET_FETCH;
  for (const chunk of inChunks(described, isBatched ? GROUPS_A_REQUEST : 1)) {
    const groupId = chunk[0]!.id;
    const response = await link.call(OffsetFetch, {
      groupId,
      groups: chunk.map(({ id }) => ({ groupId: id })),
    });
    for (const group of (isBatched ? response.groups : [{ ...response, groupId }]).filter(isAnswered))
      commits.set(group.groupId, group.topics);
  }
  return described
    .filter(({ id }) => commits.has(id))
    .map((group) => toSnapshot(group, commits.get(group.id)!));
}

/** A group that has gone, or that we may not see, is left out. Any other failure makes the whole answer doubtful. */
function isAnswered(group: { errorCode: number }): boolean {
  return (
    !['GROUP_ID_NOT_FOUND', 'GROUP_AUTHORIZATION_FAILED'].includes(errorName(group)) &&
    Boolean(checked(group))
  );
}

async function describeClassic(link: Link, groupIds: string[]): Promise<Description[]> {
  const { groups } = await link.call(DescribeGroups, { groupIds });
  return groups
    .filter((group) => isAnswered(group) && group.state !== 'Dead')
    .map(({ groupId, state, protocolType, protocolName, members }) => ({
      id: groupId,
      state,
      protocol: protocolName || null,
      generation: null,
      members: members.map(({ memberId, instanceId, clientId, clientHost, assignment }) => ({
        id: memberId,
        instanceId,
        clientId,
        host: clientHost.replace(/^\//, ''),
        assignment: protocolType === CONSUMER_PROTOCOL_TYPE ? readAssignment(assignment) : [],
      })),
    }));
}

async function describeModern(link: Link, groupIds: string[]): Promise<Description[]> {
  const { groups } = await link.call(ConsumerGroupDescribe, { groupIds });
  return groups.filter(isAnswered).map(({ groupId, state, assignor, groupEpoch, members }) => ({
    id: groupId,
    state,
    protocol: assignor,
    generation: groupEpoch,
    members: members.map(({ memberId, instanceId, clientId, clientHost, assignment }) => ({
      id: memberId,
      instanceId,
      clientId,
      host: clientHost.replace(/^\//, ''),
      assignment: assignment.topics.map(({ name, partitions }) => ({ topic: name, partitions })),
    })),
  }));
}

function toSnapshot({ members, ...group }: Description, commits: Commits): GroupSnapshot {
  const places = new Map<string, GroupPartitionSnapshot>();
  const place = (topic: string, partition: number): GroupPartitionSnapshot => {
    const key = `${partition} ${topic}`;
    if (!places.has(key))
      places.set(key, { topic, partition, committed: null, owner: null, nextTimestampMs: null });
    return places.get(key)!;
  };
  for (const { name, partitions } of commits) {
    for (const { index, offset, errorCode } of partitions)
      if (errorCode === 0 && offset >= 0) place(name, index).committed = offset;
  }
  for (const { id, assignment } of members) {
    for (const { topic, partitions } of assignment ?? [])
      for (const index of partitions) place(topic, index).owner = id;
  }
  return {
    ...group,
    paused: false,
    members: members.map(({ assignment, ...member }) => ({
      ...member,
      assignmentReadable: assignment !== null,
    })),
    partitions: [...places.values()],
  };
}
