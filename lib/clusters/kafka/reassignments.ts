import { setTimeout as sleep } from 'node:timers/promises';
import { isEqual } from 'es-toolkit';
import type { Reassignment } from '@/lib/model/kafka-admin';
import type { ReassignmentsFacet } from '../cluster';
import { AnswerCache } from '../answer-cache';
import { checkAll, checked } from './broker-errors';
import { BROKER_TIMEOUT_MS as timeoutMs, type Brokers, type ClusterMetadata } from './brokers';
import {
  AlterPartitionReassignments,
  ListPartitionReassignments,
} from '@/lib/wire/kafka/schemas/reassignments';
import { readDiskUse } from './slow-figures';

const FRESH_MS = 1000;
const SETTLE_MS = 250;

export function reassignmentsFacet(brokers: Brokers): ReassignmentsFacet {
  const moves = new AnswerCache<void, Reassignment[]>(FRESH_MS, () => listMoves(brokers));
  return {
    list: () => moves.get(),

    async sizes() {
      const largest = new Map<string, (number | undefined)[]>();
      for (const { sizes } of await Promise.all(brokers.live.map((node) => readDiskUse(brokers, node)))) {
        for (const [topic, own] of sizes) {
          const known = largest.get(topic) ?? largest.set(topic, []).get(topic)!;
          own.forEach((bytes = 0, index) => (known[index] = Math.max(known[index] ?? 0, bytes)));
        }
      }
      return largest;
    },

    async locate(wanted) {
      const names = [...new Set(wanted.map(({ topic }) => topic))];
      const replicasIn = ({ topics }: ClusterMetadata): number[][] =>
        wanted.map(
          ({ topic, partition }) =>
            topics.find(({ name }) => name === topic)?.partitions.find(({ index }) => index === partition)
              ?.replicas ?? [],
        );
      // A broker hears of a change a moment after the controller, so the answer has to stand still.
      let replicas = replicasIn(await brokers.metadata(names));
      for (let earlier, tries = 0; !isEqual(earlier, replicas) && tries < 10; tries++) {
        await sleep(SETTLE_MS);
        [earlier, replicas] = [replicas, replicasIn(await brokers.metadata(names))];
      }
      return { replicas, upNodes: brokers.live };
    },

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
