import type { GroupPartitionSnapshot, GroupSnapshot, MemberSnapshot } from '@/lib/model/snapshot';
import type { PartitionCommits } from './commits';
import type { GroupTopics } from './group-topics';
import type { Group } from './group';

export function snapshotGroup(
  id: string,
  group: Group,
  commits: ReadonlyMap<string, PartitionCommits>,
  topics: GroupTopics,
): GroupSnapshot {
  const rows = new Map<string, GroupPartitionSnapshot>();
  const row = (topic: string, partition: number): GroupPartitionSnapshot => {
    const key = `${partition}/${topic}`;
    if (!rows.has(key))
      rows.set(key, { topic, partition, committed: null, owner: null, nextTimestampMs: null });
    return rows.get(key)!;
  };

  for (const [topicId, partitions] of commits) {
    const topic = topics.byId(topicId);
    if (topic)
      for (const [partition, { offset }] of partitions) row(topic.name, partition).committed = offset;
  }
  const members: MemberSnapshot[] = [];
  for (const { id, instanceId, terms, owned } of group.members.values()) {
    members.push({
      id,
      instanceId,
      clientId: terms.clientId,
      host: terms.clientHost,
      assignmentReadable: owned !== null,
    });
    for (const { topic, partitions } of owned ?? []) {
      for (const partition of partitions)
        if (topics.get(topic)?.partitions[partition]) row(topic, partition).owner = id;
    }
  }
  return {
    id,
    state: group.state,
    paused: group.paused,
    pausing: group.readingPastPause.length > 0,
    protocol: group.protocolName,
    generation: group.generation,
    members,
    partitions: [...rows.values()].sort((a, b) =>
      a.topic === b.topic ? a.partition - b.partition : a.topic < b.topic ? -1 : 1,
    ),
  };
}
