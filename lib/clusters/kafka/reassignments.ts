import type { Reassignment } from '@/lib/model/kafka-admin';
import type { ReassignmentsFacet } from '../cluster';
import { AnswerCache } from '../answer-cache';
import { checkAll, checked } from './broker-errors';
import { BROKER_TIMEOUT_MS as timeoutMs, type Brokers } from './brokers';
import {
  AlterPartitionReassignments,
  ListPartitionReassignments,
} from '@/lib/wire/kafka/schemas/reassignments';
import { readDiskUse } from './slow-figures';

const FRESH_MS = 1000;

export function reassignmentsFacet(brokers: Brokers): ReassignmentsFacet {
  const moves = new AnswerCache<void, Reassignment[]>(FRESH_MS, () => listMoves(brokers));
  return {
    list: () => moves.get(),

    async assign(name, partitions) {
      const topics = [
        { name, partitions: partitions.map(({ partition, replicas }) => ({ index: partition, replicas })) },
      ];
      const response = checked(
        await (await brokers.controller()).call(AlterPartitionReassignments, { timeoutMs, topics }),
      );
      moves.forget();
      checkAll(response.topics.flatMap((topic) => topic.partitions));
    },
  };
}

async function listMoves(brokers: Brokers): Promise<Reassignment[]> {
  const { topics } = checked(
    await (await brokers.controller()).call(ListPartitionReassignments, { timeoutMs, topics: null }),
  );
  if (topics.length === 0) return [];
  const moving = topics.map(({ name, partitions }) => ({
    name,
    partitions: partitions.map(({ index }) => index),
  }));
  const disks = new Map(
    await Promise.all(
      brokers.live.map(
        async (node) => [node, await readDiskUse(brokers, node, moving).catch(() => null)] as const,
      ),
    ),
  );
  return topics.flatMap(({ name, partitions }) =>
    partitions.map(({ index, replicas, adding, removing }) => {
      const sizeOn = (node: number): number => disks.get(node)?.sizes.get(name)?.[index] ?? 0;
      const fullBytes = Math.max(...replicas.map(sizeOn));
      const progress = fullBytes > 0 ? Math.min(fullBytes, ...adding.map(sizeOn)) / fullBytes : null;
      return { topic: name, partition: index, replicas, adding, removing, progress };
    }),
  );
}
