import { partitionStates } from '@/lib/model/api/choices';
import type { PlacementRow } from '@/lib/model/api/nodes';
import type { PartitionState } from '@/lib/model/api/topics';
import type { NodeId, PartitionSnapshot } from '@/lib/model/snapshot';
import { partitionState } from '@/lib/monitor/diagnosis/replication';
import type { TopicTracker } from '@/lib/monitor/collecting/topic-tracker';
import { paged, searchFor, sorted } from '../listing';
import { findTopic } from '../lookup';
import type { Operations } from '../operation';

function worstState({ states }: TopicTracker): PartitionState {
  return partitionStates.find((state) => states[state] > 0) ?? 'healthy';
}

function isOn(node: string, { snapshot: { partitions, byNode = [] } }: TopicTracker): boolean {
  return (
    partitions.some(({ replicas }) => replicas.map(String).includes(node)) ||
    byNode.some((queue) => String(queue.node) === node)
  );
}

function placementRow(topic: TopicTracker): PlacementRow {
  const { name, partitions, byNode = [] } = topic.snapshot;
  const nodes = new Map<NodeId, PlacementRow['nodes'][number]>();
  for (const queue of byNode)
    nodes.set(queue.node, {
      node: queue.node,
      leaders: 0,
      inSync: 0,
      outOfSync: 0,
      depth: topic.depthOn(queue),
    });
  for (const { leader, replicas, isr } of partitions) {
    for (const node of replicas) {
      const share = nodes.get(node) ?? { node, leaders: 0, inSync: 0, outOfSync: 0, depth: null };
      nodes.set(node, share);
      if (node === leader) share.leaders++;
      share[leader !== null && isr.includes(node) ? 'inSync' : 'outOfSync']++;
    }
  }
  return {
    topic: name,
    state: worstState(topic),
    partitionCount: partitions.length,
    nodes: [...nodes.values()],
  };
}

export const placementOperations = {
  'partition.list': ({ managed, query }) => {
    const view = managed.collector.requireView();
    const matches = searchFor(query.search);
    const topics =
      query.topic === undefined ? [...view.topics.values()] : [findTopic(managed, { topic: query.topic })];
    const named = topics.filter(({ subject }) => matches(subject.name));
    const chosen: { topic: TopicTracker; partition: PartitionSnapshot }[] = [];
    for (const state of partitionStates) {
      if (query.problems && state === 'healthy') continue;
      for (const topic of named) {
        for (const partition of topic.states[state] > 0 ? topic.snapshot.partitions : []) {
          if (query.node !== undefined && !partition.replicas.map(String).includes(query.node)) continue;
          if (partitionState(partition, topic.snapshot) === state) chosen.push({ topic, partition });
        }
      }
    }
    const { page, ...rest } = paged(chosen, query);
    return {
      nodes: [...view.nodes.values()].map(({ snapshot: { id, up } }) => ({ id, up })),
      counts: view.states,
      partitions: page.map(({ topic, partition }) => ({
        ...topic.partitionRow(partition),
        topic: topic.subject.name,
        minInSyncReplicas: topic.snapshot.minInSyncReplicas,
      })),
      ...rest,
    };
  },

  'placement.list': ({ managed, query }) => {
    const matches = searchFor(query.search);
    const chosen = [...managed.collector.requireView().topics.values()].filter(
      (topic) =>
        matches(topic.subject.name) &&
        !(query.problems && worstState(topic) === 'healthy') &&
        (query.node === undefined || isOn(query.node, topic)),
    );
    const { page, ...rest } = paged(
      sorted(chosen, 'state', { state: (topic) => partitionStates.indexOf(worstState(topic)) }),
      query,
    );
    return { topics: page.map(placementRow), ...rest };
  },
} satisfies Partial<Operations>;
