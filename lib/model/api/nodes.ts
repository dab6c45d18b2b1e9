import { z } from 'zod';
import { consumerKinds, partitionStates } from './choices';
import type { Endpoint } from './endpoint';
import { health } from './monitoring';
import { partitionRow } from './topics';
import {
  configEntry,
  count,
  figure,
  listPage,
  listQuery,
  nodeId,
  optionalText,
  queryFlag,
  queryInteger,
  sparkline,
  summaryPreview,
} from './values';

export const nodeRow = z.object({
  id: nodeId,
  address: z.string(),
  up: z.boolean(),
  health,
  problem: optionalText,
  version: optionalText,
  rack: optionalText,
  controller: z.enum(['active', 'standby']).nullable().describe("Its role in the controllers' quorum."),
  directory: optionalText,
  storedBytes: figure,
  disk: z.object({ freeBytes: count, totalBytes: count }).nullable(),
  slowdownMs: figure,
  leaders: count.describe('Counts of partitions.'),
  replicas: count,
  outOfSync: count,
  preferred: count.describe('Those that prefer this node as their leader.'),
  topicCount: count,
  inRate: figure.describe(
    'Messages a second into the partitions that it leads, or the queues that it holds.',
  ),
  inSparkline: sparkline,
  safeToStop: z
    .boolean()
    .nullable()
    .describe(
      'Without it every partition stays writable, and the controllers keep their majority. Null without replication, or where the cluster hides what decides it.',
    ),
});
export type NodeRow = z.infer<typeof nodeRow>;

const quorum = z
  .object({
    leader: nodeId.nullable().describe('Null while no controller answers.'),
    voters: z.array(
      z.object({ id: nodeId, up: z.boolean(), lag: figure.describe('Metadata records behind the leader.') }),
    ),
  })
  .describe('The KRaft controllers, which need not be nodes. Null where there are none, or they are hidden.');

const affected = z.object({
  count,
  partitions: z.array(z.object({ topic: z.string(), partition: count })).describe('The first 100.'),
});

export const stopPreview = z.object({
  summary: z.string(),
  leadersMoved: count,
  offline: affected,
  belowMinimum: affected,
  singleRack: affected.describe('Partitions whose in-sync replicas span racks now, and would all be in one.'),
  quorumLost: z.boolean().describe('The controllers would have no majority, so no leader could be elected.'),
  rack: z
    .object({ name: z.string(), nodes: z.array(nodeId), safeToStop: z.boolean().nullable() })
    .nullable()
    .describe('Its rack, and whether all of that could be stopped at once.'),
  consumers: z
    .array(z.object({ kind: z.enum(consumerKinds), name: z.string(), topic: optionalText }))
    .describe('The first 100 consumers of those partitions.'),
});
export type StopPreview = z.infer<typeof stopPreview>;

export const nodeDetail = nodeRow.extend({
  ifStopped: stopPreview.describe('What losing it would cost.'),
  queues: z
    .array(z.object({ topic: z.string(), depth: figure, published: figure, paused: z.boolean() }))
    .describe('Its 1,000 deepest queues, where nodes hold separate ones.'),
});
export type NodeDetail = z.infer<typeof nodeDetail>;

const stateCounts = z.record(z.enum(partitionStates), count);

export const isrMap = z.object({
  nodes: z.array(z.object({ id: nodeId, up: z.boolean() })),
  counts: stateCounts.describe('Of the whole cluster, whatever the filter.'),
  partitions: z
    .array(partitionRow.extend({ topic: z.string(), minInSyncReplicas: figure }))
    .describe('The matching partitions: worst first, then by topic and id.'),
  ...listPage,
});

export const placementRow = z.object({
  topic: z.string(),
  state: z.enum(partitionStates),
  partitionCount: count,
  nodes: z
    .array(z.object({ node: nodeId, leaders: count, inSync: count, outOfSync: count, depth: figure }))
    .describe('Its share of each node that has any. `depth` is for nodes that hold separate queues.'),
});
export type PlacementRow = z.infer<typeof placementRow>;

const placementQuery = listQuery.extend({ node: z.string().optional(), problems: queryFlag.default(false) });
const election = z.object({ node: count, lost: count });
const node = '/clusters/{cluster}/nodes/{node}';

export const nodeEndpoints = {
  'node.list': {
    method: 'GET',
    path: '/clusters/{cluster}/nodes',
    summary: 'Nodes',
    role: 'viewer',
    scope: 'visible',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: z.object({ nodes: z.array(nodeRow), quorum: quorum.nullable() }),
  },
  'node.get': {
    method: 'GET',
    path: node,
    summary: 'A node, and what depends on it',
    role: 'viewer',
    scope: 'path',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: nodeDetail,
  },
  'node.config': {
    method: 'GET',
    path: `${node}/config`,
    summary: 'The settings of a node. Secret ones have no value',
    role: 'viewer',
    scope: 'path',
    facet: 'nodeConfig',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: z.object({ config: z.array(configEntry) }),
  },
  'node.stop': {
    method: 'POST',
    path: `${node}/stop`,
    summary: 'Hand over leadership and stop a node',
    role: 'operator',
    scope: 'path',
    facet: 'nodeControl',
    changes: 'cluster',
    payloads: 'none',
    audit: 'node.stop',
    preview: stopPreview,
  },
  'node.start': {
    method: 'POST',
    path: `${node}/start`,
    summary: 'Start a stopped node',
    role: 'operator',
    scope: 'path',
    facet: 'nodeControl',
    changes: 'cluster',
    payloads: 'none',
    audit: 'node.start',
  },
  'node.retire': {
    method: 'POST',
    path: `${node}/retire`,
    summary: 'Give up a silent node, and forget what it held',
    role: 'operator',
    scope: 'path',
    facet: 'roster',
    changes: 'cluster',
    payloads: 'none',
    audit: 'node.retire',
    preview: summaryPreview.extend({
      topics: z.array(z.string()).describe('Those that it held a share of.'),
    }),
  },
  'node.slowDown': {
    method: 'POST',
    path: `${node}/slowdown`,
    summary: 'Delay the flushes of a node; 0 restores it',
    role: 'operator',
    scope: 'path',
    facet: 'nodeControl',
    changes: 'cluster',
    payloads: 'none',
    audit: 'node.slowDown',
    body: z.strictObject({ delayMs: z.int().min(0).max(60_000) }),
  },
  'partition.list': {
    method: 'GET',
    path: '/clusters/{cluster}/partitions',
    summary: 'The ISR map: partitions by nodes, problems first',
    role: 'viewer',
    scope: 'visible',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: placementQuery.extend({
      topic: z.string().optional(),
      limit: queryInteger.min(1).max(10_000).default(200),
    }),
    response: isrMap,
  },
  'placement.list': {
    method: 'GET',
    path: '/clusters/{cluster}/placement',
    summary: 'The ISR map folded to one row a topic, problems first',
    role: 'viewer',
    scope: 'visible',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: placementQuery,
    response: z.object({ topics: z.array(placementRow), ...listPage }),
  },
  'election.preferred': {
    method: 'POST',
    path: '/clusters/{cluster}/elections',
    summary: 'Hand partitions back to their preferred leaders',
    role: 'operator',
    scope: 'path',
    facet: 'elections',
    changes: 'cluster',
    payloads: 'none',
    audit: 'election.preferred',
    response: z.object({
      moved: count,
      held: count.describe('Partitions whose preferred replica is down or out of sync, and so cannot lead.'),
    }),
  },
  'election.force': {
    method: 'POST',
    path: '/clusters/{cluster}/topics/{topic}/partitions/{partition}/election',
    summary: 'Let an out-of-sync replica lead an offline partition, losing what it lacks',
    role: 'admin',
    scope: 'path',
    facet: 'nodeControl',
    changes: 'cluster',
    payloads: 'none',
    audit: 'election.force',
    response: election,
    preview: election,
  },
} as const satisfies Record<string, Endpoint>;
