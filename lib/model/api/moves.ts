import { z } from 'zod';
import type { Endpoint } from './endpoint';
import { count, optionalText, summaryPreview, time } from './values';

const nodeId = z.int().min(0);

const pace = z.strictObject({
  exclude: z.array(nodeId).optional().describe('Nodes that get no new replicas.'),
  throttleBytesPerSecond: z
    .int()
    .min(1024)
    .default(50 * 1024 ** 2)
    .describe('For each node, in each direction.'),
  batchSize: z.int().min(1).max(1000).default(50).describe('How many partitions move at once.'),
});

const moveRequest = z.discriminatedUnion('goal', [
  pace.extend({ goal: z.literal('drain'), node: nodeId }),
  pace.extend({ goal: z.literal('balance') }),
  pace.extend({ goal: z.literal('replicas'), topic: z.string(), replicas: z.int().min(1).max(100) }),
]);
export type MoveGoal = z.input<typeof moveRequest>;

export const move = z.object({
  topic: z.string(),
  partition: count,
  before: z.array(count),
  after: z.array(count),
  sizeBytes: count,
});
export type Move = z.infer<typeof move>;

export const moveJob = z.object({
  id: z.string(),
  user: z.string(),
  request: moveRequest,
  state: z.enum(['running', 'stopping', 'done', 'cancelled', 'failed']),
  problem: optionalText.describe('Why it failed, or what it is waiting out.'),
  startedAt: time,
  endedAt: time.nullable(),
  partitions: count,
  moved: count,
  skipped: count.describe('Partitions that somebody else moved or deleted meanwhile.'),
  bytes: count,
  copiedBytes: count.describe('Of the batches that have finished.'),
  throttled: z.boolean().describe('A throttle of this job may be in place.'),
});
export type MoveJob = z.infer<typeof moveJob>;

const load = z.object({ bytes: count, replicas: count, leaders: count });

const moves = '/clusters/{cluster}/moves';

export const moveEndpoints = {
  'move.list': {
    method: 'GET',
    path: moves,
    summary: 'Planned moves of partitions, newest first',
    role: 'viewer',
    scope: 'path',
    facet: 'reassignments',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: z.object({ jobs: z.array(moveJob) }),
  },
  'move.start': {
    method: 'POST',
    path: moves,
    summary: 'Drain a node, balance the cluster or change a topic’s replica count; the preview is the plan',
    role: 'admin',
    scope: 'path',
    facet: 'reassignments',
    changes: 'cluster',
    payloads: 'none',
    audit: 'move.start',
    reversible: true,
    status: 202,
    body: moveRequest,
    preview: summaryPreview.extend({
      partitions: count,
      bytes: count,
      estimatedMs: count,
      nodes: z.array(z.object({ id: count, rack: optionalText, before: load, after: load })),
      moves: z.array(move).describe('The first 200.'),
      warnings: z.array(z.string()),
    }),
    response: moveJob,
  },
  'move.cancel': {
    method: 'POST',
    path: `${moves}/{job}/cancel`,
    summary: 'Take back the batch under way, remove the throttle and stop',
    role: 'admin',
    scope: 'path',
    facet: 'reassignments',
    changes: 'cluster',
    payloads: 'none',
    audit: 'move.cancel',
  },
} as const satisfies Record<string, Endpoint>;
