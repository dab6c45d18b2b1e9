import { z } from 'zod';
import type { Endpoint } from './endpoint';
import { count, figure, listPage, listQuery, offset, optionalText, summaryPreview, time } from './values';

const transaction = z.object({
  producerId: optionalText.describe('Null where Sluice may not ask who writes to the partition.'),
  transactionalId: optionalText,
  startedAt: time,
  ageMs: count,
  ageIsLowerBound: z.boolean(),
  timeoutMs: figure,
  hanging: z.boolean().describe('No coordinator will ever end it.'),
  partitions: z.array(z.object({ topic: z.string(), partition: count, firstOffset: offset.nullable() })),
  blockedGroups: z.array(z.string()),
});
export type Transaction = z.infer<typeof transaction>;

const producer = z.object({
  producerId: z.string(),
  partition: count,
  epoch: count,
  lastSequence: count,
  lastWriteAt: time.nullable(),
  openSinceOffset: offset.nullable().describe('Where its open transaction begins.'),
});

const cluster = '/clusters/{cluster}';

export const transactionEndpoints = {
  'transaction.list': {
    method: 'GET',
    path: `${cluster}/transactions`,
    summary: 'Open transactions, oldest first',
    role: 'viewer',
    scope: 'path',
    facet: 'transactions',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: listQuery,
    response: z.object({
      transactions: z.array(transaction),
      problem: optionalText.describe('Why only those that hold up a partition are listed.'),
      ...listPage,
    }),
  },
  'transaction.abort': {
    method: 'POST',
    path: `${cluster}/transactions/{producer}/abort`,
    summary: 'Abort the open transaction of a producer id',
    role: 'admin',
    scope: 'path',
    facet: 'transactions',
    changes: 'cluster',
    payloads: 'none',
    audit: 'transaction.abort',
    preview: summaryPreview.extend({ transaction }),
  },
  'producer.list': {
    method: 'GET',
    path: `${cluster}/topics/{topic}/producers`,
    summary: 'The idempotent and transactional producers of a topic, latest write first',
    role: 'viewer',
    scope: 'path',
    facet: 'transactions',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: listQuery.omit({ search: true }),
    response: z.object({ producers: z.array(producer), ...listPage }),
  },
} as const satisfies Record<string, Endpoint>;
