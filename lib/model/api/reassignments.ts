import { z } from 'zod';
import type { Endpoint } from './endpoint';
import { count, figure, summaryPreview } from './values';

const nodeIds = z.array(count);

const reassignment = z.object({
  topic: z.string(),
  partition: count,
  replicas: nodeIds,
  adding: nodeIds,
  removing: nodeIds,
  progress: figure.describe('From 0 to 1.'),
});

const cluster = '/clusters/{cluster}';

export const reassignmentEndpoints = {
  'reassignment.list': {
    method: 'GET',
    path: `${cluster}/reassignments`,
    summary: 'Partitions that are moving between nodes',
    role: 'viewer',
    scope: 'visible',
    facet: 'reassignments',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: z.object({ reassignments: z.array(reassignment) }),
  },
  'partition.reassign': {
    method: 'POST',
    path: `${cluster}/topics/{topic}/reassignments`,
    summary: 'Move partitions to other nodes, the preferred leader first; null cancels a move',
    role: 'admin',
    scope: 'path',
    facet: 'reassignments',
    changes: 'cluster',
    payloads: 'none',
    audit: 'partition.reassign',
    reversible: true,
    body: z.strictObject({
      partitions: z
        .array(
          z.strictObject({ partition: z.int().min(0), replicas: z.array(z.int().min(0)).min(1).nullable() }),
        )
        .min(1)
        .max(10_000),
    }),
    preview: summaryPreview.extend({
      partitions: z.array(z.object({ partition: count, before: nodeIds, after: nodeIds.nullable() })),
    }),
  },
} as const satisfies Record<string, Endpoint>;
