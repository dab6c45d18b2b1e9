import { z } from 'zod';
import { comparisons, historyMetrics, historyRanges } from './choices';
import type { Endpoint } from './endpoint';
import { ownership } from './owners';
import { count, figure, nodeId, offset, optionalText, pageLimit, queryFlag, time } from './values';

/** Best first. */
export const healths = ['ok', 'unknown', 'warning', 'critical'] as const;
export const health = z.enum(healths);
export type Health = z.infer<typeof health>;

export const severity = z.enum(['warning', 'critical']);
export type Severity = z.infer<typeof severity>;

/** Something in a cluster that has a page. `name` is a group's or node's id; a channel also has a `topic`. */
export const subject = z.object({
  kind: z.enum(['cluster', 'node', 'topic', 'channel', 'group', 'queue', 'connector']),
  name: z.string(),
  topic: z.string().optional(),
});
export type Subject = z.infer<typeof subject>;

export const messageLocation = z.object({ topic: z.string(), partition: count, offset });
export type MessageLocation = z.infer<typeof messageLocation>;

/** Causes come before their effects. */
export const findingRules = [
  'cluster_unreachable',
  'node_down',
  'quorum_lost',
  'controller_down',
  'resource_alarm',
  'node_failing',
  'disk_filling',
  'queue_unavailable',
  'partitions_offline',
  'below_min_isr',
  'under_replicated',
  'open_transaction',
  'connector_failed',
  'paused_backlog',
  'hot_partition',
  'consumer_stuck',
  'prefetch_held',
  'consumer_falling_behind',
  'no_consumers',
  'messages_expired',
  'retention_risk',
  'queue_near_limit',
  'unroutable',
  'key_blocked',
  'retry_storm',
  'dead_letters_growing',
  'rebalance_loop',
  'incomplete_view',
  'threshold',
] as const;
export type FindingRule = (typeof findingRules)[number];

export const trouble = z
  .enum(findingRules)
  .nullable()
  .describe('The rule of the finding that gives it its health.');

export const finding = z.object({
  id: z.string().describe('The same for as long as the finding lasts.'),
  rule: z.enum(findingRules),
  severity,
  subject: z.string().describe('In words, such as `channel orders/billing`.'),
  target: subject.describe('Where to repair it.'),
  cause: z
    .string()
    .optional()
    .describe('The subject that is to blame, where that is another. The two page together.'),
  message: z.string().describe('What is wrong, with its evidence.'),
  advice: z.string(),
  since: time,
  stuckOn: messageLocation.nullable(),
  topics: z
    .array(ownership.extend({ name: z.string() }))
    .optional()
    .describe('The topics that it concerns, and who answers for them.'),
});
export type Finding = z.infer<typeof finding>;

export type Metric = (typeof historyMetrics)[Subject['kind']][number];
export const metric = z.enum([...new Set(Object.values(historyMetrics).flat())]);

export const history = z.object({
  from: time.describe(
    'Value `i` of each series is the peak of the step that starts `i` steps after `from`. Null is a gap.',
  ),
  stepMs: count,
  series: z.partialRecord(metric, z.array(figure)),
  since: time.nullable().describe("When this cluster's history begins."),
  marks: z.array(z.object({ at: time, kind: z.enum(['action', 'election']), label: z.string() })),
  parts: z
    .array(z.object({ metric, subject, values: z.array(figure).describe('As in `series`.') }))
    .optional()
    .describe('With `split`: the largest topics by `in`, and the largest consumers by `backlog`.'),
  earlier: z
    .partialRecord(metric, z.array(figure))
    .optional()
    .describe('With `compare`: `series` as it was that long before.'),
});
export type History = z.infer<typeof history>;

export const timelineEvent = z.object({
  sequence: count,
  at: time,
  kind: z.enum(['election', 'offline', 'isrShrink', 'isrExpand', 'nodeDown', 'nodeUp', 'damage', 'repair']),
  node: nodeId.nullable(),
  topic: optionalText,
  partition: figure,
  message: z.string(),
});
export type TimelineEvent = z.infer<typeof timelineEvent>;

export const monitoringEndpoints = {
  'finding.list': {
    method: 'GET',
    path: '/clusters/{cluster}/findings',
    summary: 'What is wrong, worst first',
    role: 'viewer',
    scope: 'visible',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: z.strictObject({ limit: pageLimit(1000, 10_000) }),
    response: z.object({ findings: z.array(finding), total: count }),
  },
  'history.get': {
    method: 'GET',
    path: '/clusters/{cluster}/history',
    summary: 'Past figures of a cluster, node, topic, channel or group',
    role: 'viewer',
    scope: 'named',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: z.strictObject({
      kind: subject.shape.kind.default('cluster'),
      name: z.string().default(''),
      topic: z.string().optional(),
      range: z.enum(historyRanges).default('15m'),
      from: time.optional().describe('These take the place of `range`.'),
      to: time.optional(),
      points: pageLimit(300, 2000),
      split: queryFlag.optional().describe('For the cluster: also give its largest `parts`.'),
      compare: z.enum(comparisons).optional().describe('Also give the figures of a day or a week `earlier`.'),
    }),
    response: history,
  },
  'event.list': {
    method: 'GET',
    path: '/clusters/{cluster}/events',
    summary: 'Elections, ISR changes and repairs, newest first',
    role: 'viewer',
    scope: 'visible',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: z.strictObject({
      node: z.string().optional(),
      topic: z.string().optional(),
      limit: pageLimit(100, 1000),
    }),
    response: z.object({ events: z.array(timelineEvent) }),
  },
} as const satisfies Record<string, Endpoint>;
