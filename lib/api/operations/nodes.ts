import type { StopPreview } from '@/lib/model/api/nodes';
import { counted } from '@/lib/support/words';
import type { ClusterView } from '@/lib/monitor/collecting/cluster-view';
import type { ConsumerTracker } from '@/lib/monitor/collecting/consumer-tracker';
import type { NodeTracker } from '@/lib/monitor/collecting/node-tracker';
import { stateWithout } from '@/lib/monitor/diagnosis/replication';
import { facet, findNode, wholeNumber } from '../lookup';
import type { Operations } from '../operation';
import type { ManagedCluster } from '@/lib/registry/managed-cluster';

const SHOWN = 100;

function previewStop(view: ClusterView, { snapshot: { id, up } }: NodeTracker): StopPreview {
  const hit = { offline: [], belowMinimum: [] } as Record<
    'offline' | 'belowMinimum',
    StopPreview['offline']['partitions']
  >;
  const consumers = new Set<ConsumerTracker>();
  let leadersMoved = 0;
  for (const topic of view.topics.values()) {
    let topicHit = false;
    for (const partition of topic.snapshot.partitions) {
      const state = stateWithout(Number(id), partition, topic.snapshot);
      if (partition.leader === id && state !== 'offline') leadersMoved++;
      if (state !== 'offline' && state !== 'belowMinimum') continue;
      hit[state].push({ topic: topic.subject.name, partition: partition.id });
      topicHit = true;
    }
    if (topicHit)
      for (const consumer of [...topic.channels.values(), ...topic.groups]) consumers.add(consumer);
  }
  const costs = [
    hit.offline.length > 0 && `${counted(hit.offline.length, 'partition')} would go offline`,
    hit.belowMinimum.length > 0 &&
      `${counted(hit.belowMinimum.length, 'partition')} would refuse writes, for want of in-sync replicas`,
  ].filter(Boolean);
  let summary = `Node ${id} is safe to stop: every partition stays writable, and ${counted(leadersMoved, 'leader')} would move.`;
  if (typeof id !== 'number')
    summary = `Without node ${id}, the messages that it holds are out of reach until it returns.`;
  if (costs.length > 0) summary = `Without node ${id}, ${costs.join(' and ')}.`;
  if (!up) summary = `Node ${id} is already down.`;
  return {
    summary,
    leadersMoved,
    offline: { count: hit.offline.length, partitions: hit.offline.slice(0, SHOWN) },
    belowMinimum: { count: hit.belowMinimum.length, partitions: hit.belowMinimum.slice(0, SHOWN) },
    consumers: [...consumers]
      .slice(0, SHOWN)
      .map(({ status: { kind, name, topic } }) => ({ kind, name, topic })),
  };
}

function nodeNumber(managed: ManagedCluster, params: { node: string }): number {
  return Number(findNode(managed, params).snapshot.id);
}

export const nodeOperations = {
  'node.list': ({ managed }) => ({
    nodes: [...managed.collector.requireView().nodes.values()].map((node) => node.row()),
  }),

  'node.get': ({ managed, params }) => {
    const node = findNode(managed, params);
    const { view } = managed.collector;
    const queues = [...view.topics.values()].flatMap((topic) =>
      (topic.snapshot.byNode ?? [])
        .filter((queue) => queue.node === node.snapshot.id)
        .map((queue) => ({
          topic: topic.subject.name,
          depth: topic.depthOn(queue),
          published: queue.published,
          paused: queue.paused,
        })),
    );
    return {
      ...node.row(),
      ifStopped: previewStop(view, node),
      queues: queues.sort((a, b) => b.depth - a.depth).slice(0, 1000),
    };
  },

  'node.config': async ({ managed, params }) => ({
    config: await facet(managed, 'nodeConfig').describe(nodeNumber(managed, params)),
  }),

  'node.stop': ({ managed, params }) => {
    const control = facet(managed, 'nodeControl');
    return {
      preview: previewStop(managed.collector.view, findNode(managed, params)),
      apply: () => control.stop(nodeNumber(managed, params)),
    };
  },

  'node.start': ({ managed, params }) => facet(managed, 'nodeControl').start(nodeNumber(managed, params)),

  'node.slowDown': ({ managed, params, body, change }) => {
    change.before = { delayMs: findNode(managed, params).snapshot.slowdownMs };
    change.after = body;
    return facet(managed, 'nodeControl').slowDown(nodeNumber(managed, params), body.delayMs);
  },

  'election.preferred': async ({ managed, change }) =>
    (change.after = { moved: await facet(managed, 'elections').electPreferred() }),

  'election.force': async ({ managed, params }) => {
    const elect = (dryRun: boolean): Promise<{ node: number; lost: number }> =>
      facet(managed, 'nodeControl').forceElection(params.topic, wholeNumber('partition', params.partition), {
        dryRun,
      });
    return { preview: await elect(true), apply: () => elect(false) };
  },
} satisfies Partial<Operations>;
