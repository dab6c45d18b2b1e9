import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '@/lib/support/refusal';
import { few, messageOf } from '@/lib/support/words';
import { FindCoordinator } from '@/lib/wire/kafka/schemas/cluster';
import { DeleteGroups, LeaveGroup, OffsetCommit, OffsetDelete } from '@/lib/wire/kafka/schemas/groups';
import type { GroupsFacet } from '../cluster';
import { checkAll, checked } from './broker-errors';
import type { Brokers } from './brokers';
import { readGroups } from './group-figures';
import type { Link } from './link';
import type { GroupRepairsFacet } from '../admin-facets';

const COORDINATOR_WAIT_MS = 15_000;

/** A cluster sets up its coordinators only when it is first asked for one. */
async function onceCoordinated(attempt: () => Promise<void>): Promise<void> {
  for (const deadlineMs = Date.now() + COORDINATOR_WAIT_MS; ; await sleep(250)) {
    try {
      return await attempt();
    } catch (error) {
      if (!/^Kafka refused \(\w*COORDINATOR/.test(messageOf(error)) || Date.now() > deadlineMs) throw error;
    }
  }
}

async function coordinatorOf(brokers: Brokers, groupId: string): Promise<Link> {
  const response = await (
    await brokers.controller()
  ).call(FindCoordinator, { key: groupId, keys: [groupId] });
  return brokers.link(checked(response.coordinators[0] ?? response).nodeId, 'admin');
}

export function groupRepairsFacet(brokers: Brokers): GroupRepairsFacet {
  return {
    async forgetTopic(groupId, name, partitions) {
      const link = await coordinatorOf(brokers, groupId);
      const topics = [{ name, partitions: partitions.map((index) => ({ index })) }];
      checkAll(
        checked(await link.call(OffsetDelete, { groupId, topics })).topics.flatMap((each) => each.partitions),
      );
    },

    async removeStaticMember(groupId, instanceId) {
      const link = await coordinatorOf(brokers, groupId);
      checked(checked(await link.call(LeaveGroup, { groupId, members: [{ instanceId }] })).members[0]);
    },
  };
}

export function groupsFacet(brokers: Brokers, onDeleted: (group: string) => void): GroupsFacet {
  /** Kafka refuses a group with members too, but cannot name them. */
  async function idleCoordinator(groupId: string, action: string): Promise<Link> {
    const link = await coordinatorOf(brokers, groupId);
    const [group] = await readGroups(link, (id) => id === groupId);
    if (!group || group.members.length === 0) return link;
    const members = few(group.members.map(({ clientId, host }) => `${clientId} at ${host}`));
    throw new Refusal(
      'conflict',
      `Group "${groupId}" has active members: ${members}. Stop them to ${action}.`,
    );
  }

  return {
    setOffsets: (groupId, offsets) =>
      onceCoordinated(async () => {
        const link = await idleCoordinator(groupId, 'change its offsets');
        const byTopic = (
          isRemoval: boolean,
        ): { name: string; partitions: { index: number; offset?: number }[] }[] => {
          const chosen = offsets.filter(({ offset }) => (offset === null) === isRemoval);
          return [...new Set(chosen.map(({ topic }) => topic))].map((name) => ({
            name,
            partitions: chosen
              .filter(({ topic }) => topic === name)
              .map(({ partition, offset }) => ({ index: partition, offset: offset ?? undefined })),
          }));
        };
        const [commits, removals] = [byTopic(false), byTopic(true)];
        const answered = [
          ...(commits.length > 0 ? (await link.call(OffsetCommit, { groupId, topics: commits })).topics : []),
          ...(removals.length > 0
            ? checked(await link.call(OffsetDelete, { groupId, topics: removals })).topics
            : []),
        ];
        checkAll(answered.flatMap(({ partitions }) => partitions));
      }),

    async delete(groupId) {
      const link = await idleCoordinator(groupId, 'delete it');
      checked((await link.call(DeleteGroups, { groupIds: [groupId] })).groups[0]);
      onDeleted(groupId);
    },
  };
}
