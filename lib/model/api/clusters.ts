import { z } from 'zod';
import { capabilities } from '../capabilities';
import { sampleScenes } from './choices';
import { consumerRow } from './consumers';
import type { Endpoint } from './endpoint';
import { finding, health, subject } from './monitoring';
import { traits } from './traits';
import { count, figure, optionalText, pageLimit, sparkline, time } from './values';

export const clusterSummary = z.object({
  id: z.string(),
  name: z.string(),
  kind: z
    .string()
    .describe('`bundled`, or the key that its settings have in the configuration, such as `kafka`.'),
  traits,
  environment: optionalText,
  readOnly: z.boolean(),
  requireApproval: z.boolean().describe('Whether irreversible actions wait for a second person.'),
  fixed: z
    .boolean()
    .describe('It comes from a flag or the configuration file, and can be changed only there.'),
  capabilities: z.array(z.enum(capabilities)),
  addresses: z
    .record(z.string(), z.union([z.string(), z.array(z.string())]).optional())
    .describe('Where clients connect, by the `id` of each of `traits.addresses`.'),
  health,
  headline: z.string().describe('One sentence on the whole cluster.'),
  findingCount: count,
  sampledAt: time.nullable().describe('Null until the cluster has first answered.'),
  intervalMs: count,
  stale: z.boolean().describe('Three samples were missed. The figures are those of `sampledAt`.'),
  problem: optionalText.describe('Why the last sample failed.'),
  gaps: z
    .array(z.object({ source: z.string(), reason: z.string() }))
    .describe('Sources that did not answer. With any, the totals are incomplete.'),
  sampleTraffic: z.boolean(),
  totals: z
    .object({
      inRate: figure.describe('Messages a second.'),
      inBytesRate: figure.describe('Bytes a second, where the cluster counts them.'),
      dueRate: figure.describe(
        '`inRate`, counted once for each consumer. `outRate` must match it to keep up.',
      ),
      outRate: figure,
      backlog: figure,
      dead: figure.describe('Dead letters.'),
      sizeBytes: figure,
      topics: count,
      consumers: count,
      nodes: count,
      nodesUp: count,
      partitions: count,
      underReplicated: count,
      belowMinimum: count,
      offline: count,
    })
    .nullable(),
});
export type ClusterSummary = z.infer<typeof clusterSummary>;
export type ClusterTotals = NonNullable<ClusterSummary['totals']>;

export const overview = clusterSummary.extend({
  findings: z.array(finding).describe('The worst 50.'),
  furthestBehind: z.array(consumerRow),
  sparklines: z.object({ in: sparkline, out: sparkline, backlog: sparkline }),
});
export type Overview = z.infer<typeof overview>;

const boardEntry = z.object({
  cluster: z.string(),
  furthestBehind: z.array(consumerRow).describe('The three consumers that most need attention.'),
  trend: z
    .object({ in: sparkline, backlog: sparkline })
    .describe('The last hour. Empty for a caller who sees only some topics.'),
});
export type BoardEntry = z.infer<typeof boardEntry>;

export const liveUpdate = z.object({
  at: time,
  changes: z
    .array(z.object({ path: z.string(), status: count, body: z.unknown() }))
    .describe('The watched paths whose answers changed. With a status of 400 or more, the body is an error.'),
});
export type LiveUpdate = z.infer<typeof liveUpdate>;

export const clusterEndpoints = {
  'cluster.list': {
    method: 'GET',
    path: '/clusters',
    summary: 'All clusters, worst first',
    role: 'viewer',
    scope: 'visible',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: z.object({ clusters: z.array(clusterSummary) }),
  },
  'cluster.get': {
    method: 'GET',
    path: '/clusters/{cluster}',
    summary: 'What a cluster can do, its health and its totals',
    role: 'viewer',
    scope: 'visible',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: clusterSummary,
  },
  'cluster.overview': {
    method: 'GET',
    path: '/clusters/{cluster}/overview',
    summary: 'A cluster with its findings and the consumers furthest behind',
    role: 'viewer',
    scope: 'visible',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: overview,
  },
  'cluster.board': {
    method: 'GET',
    path: '/board',
    summary: 'The trend and the worst consumers of every cluster',
    role: 'viewer',
    scope: 'visible',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: z.object({ clusters: z.array(boardEntry).describe('In no order.') }),
  },
  'cluster.backUp': {
    method: 'POST',
    path: '/clusters/{cluster}/backup',
    summary: 'Write a consistent copy of the data to a new directory on the server',
    role: 'admin',
    scope: 'path',
    facet: 'nodeControl',
    changes: 'console',
    payloads: 'none',
    audit: 'cluster.backUp',
    body: z.strictObject({ directory: z.string().min(1).max(4096) }),
    response: z.object({ bytes: count }),
  },
  'sampleTraffic.start': {
    method: 'POST',
    path: '/clusters/{cluster}/sample-traffic/start',
    summary: 'Run real producers and consumers on the demo.* topics',
    role: 'operator',
    scope: 'path',
    facet: 'sampleTraffic',
    changes: 'cluster',
    payloads: 'none',
    audit: 'sampleTraffic.start',
  },
  'sampleTraffic.stop': {
    method: 'POST',
    path: '/clusters/{cluster}/sample-traffic/stop',
    summary: 'Stop the sample traffic',
    role: 'operator',
    scope: 'path',
    facet: 'sampleTraffic',
    changes: 'cluster',
    payloads: 'none',
    audit: 'sampleTraffic.stop',
  },
  'sampleTraffic.stage': {
    method: 'POST',
    path: '/clusters/{cluster}/sample-traffic/stage',
    summary: 'Make the sample traffic’s services fail in one way, or recover',
    role: 'operator',
    scope: 'path',
    facet: 'sampleTraffic',
    changes: 'cluster',
    payloads: 'none',
    audit: 'sampleTraffic.stage',
    body: z.strictObject({
      scene: z.enum(sampleScenes).describe('It takes the place of the one before. `calm` is none.'),
    }),
  },
  'name.search': {
    method: 'GET',
    path: '/search',
    summary: 'Clusters, topics, channels, groups and nodes by name, best match first',
    role: 'viewer',
    scope: 'visible',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: z.strictObject({ text: z.string().max(256).default(''), limit: pageLimit(20, 100) }),
    response: z.object({ results: z.array(subject.extend({ cluster: z.string() })) }),
  },
  'live.watch': {
    method: 'GET',
    path: '/live',
    summary: 'Repeat GET calls after each sample or action, and send the answers that changed',
    role: 'viewer',
    scope: 'visible',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: z.strictObject({ watch: z.array(z.string()).max(32).default([]) }),
    // The first update holds every path. One comes at least every few seconds, even with no changes.
    events: { update: liveUpdate },
  },
} as const satisfies Record<string, Endpoint>;
