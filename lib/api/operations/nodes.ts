import type { NodeDetail } from '@/lib/model/api/nodes';
import type { NodeId } from '@/lib/model/snapshot';
import type { ClusterView } from '@/lib/monitor/collecting/cluster-view';
import { previewStop } from '@/lib/monitor/diagnosis/stop-preview';
import { Refusal } from '@/lib/support/refusal';
import { few } from '@/lib/support/words';
import { facet, findNode, wholeNumber } from '../lookup';
import type { Operations } from '../operation';
import type { ManagedCluster } from '@/lib/registry/managed-cluster';

const QUEUES_SHOWN = 1000;

/** Those of a silent node stay listed, with unknown figures. */
function queuesOn(view: ClusterView, node: NodeId): NodeDetail['queues'] {
  return [...view.topics.values()].flatMap((topic): NodeDetail['queues'] => {
    const { name, byNode = [], silentNodes = [] } = topic.snapshot;
    if (silentNodes.includes(node)) return [{ topic: name, depth: null, published: null, paused: false }];
    return byNode
      .filter((queue) => queue.node === node)
      .map((queue) => ({
        topic: name,
        depth: topic.depthOn(queue),
        published: queue.published,
        paused: queue.paused,
      }));
  });
}

function nodeNumber(managed: ManagedCluster, params: { node: string }): number {
  return Number(findNode(managed, params).snapshot.id);
}

export const nodeOperations = {
  'node.list': ({ managed }) => {
    const { nodes, quorum = null } = managed.collector.requireView();
    return { nodes: [...nodes.values()].map((node) => node.row()), quorum: quorum?.allNodes ? null : quorum };
  },

  'node.get': ({ managed, params }) => {
    const node = findNode(managed, params);
    const { view } = managed.collector;
    const queues = queuesOn(view, node.snapshot.id).sort((a, b) => (b.depth ?? 0) - (a.depth ?? 0));
    return { ...node.row(), ifStopped: previewStop(view, node), queues: queues.slice(0, QUEUES_SHOWN) };
  },

  'node.retire': ({ managed, params, change }) => {
    const { id, up } = findNode(managed, params).snapshot;
    if (up) throw new Refusal('conflict', `Node ${id} still answers. Stop it first.`);
    const topics = queuesOn(managed.collector.view, id).map(({ topic }) => topic);
    const held =
      topics.length > 0
        ? ` Whatever it held of ${few(topics)} stops counting as unknown, and may never be delivered.`
        : '';
    change.before = { topics };
    return {
      preview: {
        summary: `Sluice stops waiting for node ${id}.${held} Nothing on the node is deleted, and it is listed again if it returns.`,
        topics,
      },
      apply: () => Promise.resolve(facet(managed, 'roster').retire(String(id))),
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

  'election.preferred': async ({ managed, change }) => {
    const held = [...managed.collector.view.topics.values()]
      .flatMap(({ snapshot }) => snapshot.partitions)
      .filter(({ replicas: [preferred], isr }) => preferred !== undefined && !isr.includes(preferred)).length;
    const moved = await facet(managed, 'elections').electPreferred();
    change.after = { moved };
    return { moved, held };
  },

  'election.force': async ({ managed, params }) => {
    const elect = (dryRun: boolean): Promise<{ node: number; lost: number }> =>
      facet(managed, 'nodeControl').forceElection(params.topic, wholeNumber('partition', params.partition), {
        dryRun,
      });
    return { preview: await elect(true), apply: () => elect(false) };
  },
} satisfies Partial<Operations>;
