import { z } from 'zod';
import { auditOutcomes } from './choices';
import type { Endpoint } from './endpoint';
import { count, optionalText, pageLimit, queryInteger, time } from './values';

const auditOutcome = z.enum(auditOutcomes);

export const auditEntry = z.object({
  id: count,
  at: time,
  user: z.string(),
  via: z.enum(['api', 'nsq', 'kafka']),
  address: optionalText,
  action: z.string(),
  cluster: optionalText,
  target: z
    .record(z.string(), z.string())
    .describe('What was acted on: any of `topic`, `channel`, `group`, `node` and the like.'),
  reason: optionalText,
  outcome: auditOutcome.describe(
    '`partial` is saved, or done in part, but does not hold everywhere yet. With `unknown` it may or may not have happened.',
  ),
  error: optionalText,
  before: z.unknown(),
  after: z.unknown(),
});
export type AuditEntry = z.infer<typeof auditEntry>;

const auditFilter = z.strictObject({
  search: z.string().max(256).optional(),
  cluster: z.string().optional(),
  outcome: auditOutcome.optional(),
});
export type AuditFilter = z.infer<typeof auditFilter>;

export const auditEndpoints = {
  'audit.list': {
    method: 'GET',
    path: '/audit',
    summary: 'The audit trail, newest first',
    role: 'operator',
    scope: 'path',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: auditFilter.extend({ limit: pageLimit(100, 1000), cursor: queryInteger.optional() }),
    response: z.object({ entries: z.array(auditEntry), next: count.nullable() }),
  },
  'audit.export': {
    method: 'GET',
    path: '/audit/export',
    summary: 'The audit trail as a file',
    role: 'operator',
    scope: 'path',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: auditFilter.extend({ format: z.enum(['jsonl', 'csv']).default('jsonl') }),
    download: true,
  },
} as const satisfies Record<string, Endpoint>;
