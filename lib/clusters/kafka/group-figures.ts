import { CONSUMER_PROTOCOL_TYPE, readAssignment } from '@/lib/wire/kafka/consumer-protocol';
import type { GroupPartitionSnapshot, GroupSnapshot, MemberSnapshot } from '@/lib/model/snapshot';
import { DescribeGroups, ListGroups, OffsetFetch } from '@/lib/wire/kafka/schemas/groups';
import { type Answer, checked, errorName } from './broker-errors';
import { inChunks } from './in-chunks';
import type { Link } from './link';
import { ConsumerGroupDescribe } from '@/lib/wire/kafka/schemas/consumer-groups';
import { DescribeShareGroupOffsets, ShareGroupDescribe, StreamsGroupDescribe } from './group-type-schemas';

const GROUPS_A_REQUEST = 500;
const FIRST_BATCHED_OFFSET_FETCH = 8;

interface Description extends Omit<GroupSnapshot, 'paused' | 'members' | 'partitions'> {
  members: (Omit<MemberSnapshot, 'assignmentReadable'> & {
    assignment: { topic: string; partitions: number[] }[] | null;
  })[];
}

interface Commits extends Answer {
  topics: { name: string; partitions: (Answer & { index: number; offset: number })[] }[];
}

type Assignment = Description['members'][number]['assignment'];

/** The groups of every type that one broker coordinates, with their members and commits. */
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
  const states = new Map(listed.map(({ groupId, state }) => [groupId, state]));
  const described: Description[] = [];
  for (const ids of chunksOf('', 'classic')) described.push(...(await describeClassic(link, ids)));
  for (const ids of chunksOf('consumer')) described.push(...(await describeModern(link, ids, states)));
  for (const ids of chunksOf('streams')) described.push(...(await describeStreams(link, ids, states)));

  const commits = new Map<string, Commits>();
  const isBatched = ((await link.versionOf(OffsetFetch)) ?? 0) >= FIRST_BATCHED_OFFSET_FETCH;
  for (const chunk of inChunks(described, isBatched ? GROUPS_A_REQUEST : 1)) {
    const groupId = chunk[0]!.id;
    const response = await link.call(OffsetFetch, {
      groupId,
      groups: chunk.map(({ id }) => ({ groupId: id })),
    });
    for (const group of (isBatched ? response.groups : [{ ...response, groupId }]).filter(exists))
      commits.set(group.groupId, group);
  }
  for (const ids of chunksOf('share')) {
    described.push(...(await describeShare(link, ids, states)));
    const { groups } = await link.call(DescribeShareGroupOffsets, {
      groups: ids.map((groupId) => ({ groupId })),
    });
    for (const group of groups.filter(exists)) commits.set(group.groupId, group);
  }
  return described
    .filter(({ id }) => commits.has(id))
    .map((group) => toSnapshot(group, commits.get(group.id)!));
}

/** A group that has gone, or that we may not see at all, is left out. */
function exists(group: Answer): boolean {
  return !['GROUP_ID_NOT_FOUND', 'GROUP_AUTHORIZATION_FAILED'].includes(errorName(group));
}

/** One group's failure says nothing about the others of its broker. */
function problemOf(group: Answer): Pick<GroupSnapshot, 'problem'> {
  return group.errorCode === 0 ? {} : { problem: `Its coordinator refused (${errorName(group)}).` };
}

async function describeClassic(link: Link, groupIds: string[]): Promise<Description[]> {
  const { groups } = await link.call(DescribeGroups, { groupIds });
  return groups
    .filter((group) => exists(group) && group.state !== 'Dead')
    .map(({ groupId, errorCode, state, protocolType, protocolName, members }) => ({
      id: groupId,
      ...problemOf({ errorCode }),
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

const assignedTopics = ({
  assignment,
}: {
  assignment: { topics: { name: string; partitions: number[] }[] };
}): Assignment => assignment.topics.map(({ name, partitions }) => ({ topic: name, partitions }));

async function describeModern(
  link: Link,
  groupIds: string[],
  states: Map<string, string>,
): Promise<Description[]> {
  const { groups } = await link.call(ConsumerGroupDescribe, { groupIds });
  return groups.filter(exists).map((group) => fromEpochGroup(group, states, assignedTopics));
}

async function describeShare(
  link: Link,
  groupIds: string[],
  states: Map<string, string>,
): Promise<Description[]> {
  const { groups } = await link.call(ShareGroupDescribe, { groupIds });
  return groups
    .filter(exists)
    .map((group) => ({ ...fromEpochGroup(group, states, assignedTopics), type: 'share' }));
}

/** A task reads one partition of each of its subtopology's topics. */
async function describeStreams(
  link: Link,
  groupIds: string[],
  states: Map<string, string>,
): Promise<Description[]> {
  const { groups } = await link.call(StreamsGroupDescribe, { groupIds });
  return groups.filter(exists).map((group) => {
    const topicsOf = (id: string): string[] =>
      (group.topology?.subtopologies ?? [])
        .filter((subtopology) => subtopology.id === id)
        .flatMap(({ sourceTopics, repartitionSources }) => [
          ...sourceTopics,
          ...repartitionSources.map(({ name }) => name),
        ]);
    const described = fromEpochGroup(group, states, ({ assignment }) =>
      assignment.active.flatMap(({ subtopology, partitions }) =>
        topicsOf(subtopology).map((topic) => ({ topic, partitions })),
      ),
    );
    return { ...described, type: 'streams' };
  });
}

/** Kafka refuses to describe such a group to one who may not describe every topic that it reads. */
function fromEpochGroup<
  Member extends { memberId: string; instanceId?: string | null; clientId: string; clientHost: string },
>(
  group: Answer & {
    groupId: string;
    state: string;
    assignor?: string;
    groupEpoch: number;
    members: Member[];
  },
  listedStates: Map<string, string>,
  assignmentOf: (member: Member) => Assignment,
): Description {
  const { groupId, errorCode, state, assignor, groupEpoch, members } = group;
  return {
    id: groupId,
    ...(errorName(group) === 'TOPIC_AUTHORIZATION_FAILED' ? { membersHidden: true } : problemOf(group)),
    state: state || (listedStates.get(groupId) ?? ''),
    protocol: assignor || null,
    generation: errorCode === 0 ? groupEpoch : null,
    members: members.map((member) => ({
      id: member.memberId,
      instanceId: member.instanceId ?? null,
      clientId: member.clientId,
      host: member.clientHost.replace(/^\//, ''),
      assignment: assignmentOf(member),
    })),
  };
}

function toSnapshot({ members, ...group }: Description, commits: Commits): GroupSnapshot {
  const places = new Map<string, GroupPartitionSnapshot>();
  const place = (topic: string, partition: number): GroupPartitionSnapshot => {
    const key = `${partition} ${topic}`;
    if (!places.has(key))
      places.set(key, { topic, partition, committed: null, owner: null, nextTimestampMs: null });
    return places.get(key)!;
  };
  for (const { name, partitions } of commits.topics) {
    for (const { index, offset, errorCode } of partitions)
      if (errorCode === 0 && offset >= 0) place(name, index).committed = offset;
  }
  for (const { id, assignment } of members) {
    for (const { topic, partitions } of assignment ?? [])
      for (const index of partitions) place(topic, index).owner = id;
  }
  return {
    ...group,
    ...problemOf(commits),
    paused: false,
    members: members.map(({ assignment, ...member }) => ({
      ...member,
      assignmentReadable: assignment !== null,
    })),
    partitions: [...places.values()],
  };
}
