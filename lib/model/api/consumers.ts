/** What channels and groups have in common. */
import { z } from 'zod';
import { consumerKinds, consumerSorts, verdicts } from './choices';
import type { Endpoint } from './endpoint';
import { health, messageLocation } from './monitoring';
import { count, figure, listPage, listQuery, optionalText, sparkline } from './values';

export type Verdict = (typeof verdicts)[number];

/** `estimated` is read off the topic's past rates; `atLeast` lies further back than those are known. */
export const age = z.object({ ms: count, basis: z.enum(['exact', 'estimated', 'atLeast']) });
export type Age = z.infer<typeof age>;

export const consumerRow = z.object({
  kind: z.enum(consumerKinds),
  name: z.string().describe("A channel's name or a group's id."),
  topic: optionalText.describe("A channel's topic. Null for a group."),
  topics: z.array(z.string()).describe('The first 20 that it reads.'),
  paused: z.boolean(),
  clientCount: count.describe('Connected clients, or members.'),
  verdict: z.enum(verdicts),
  explanation: z.string().describe('The evidence for the verdict, as a sentence.'),
  health,
  backlog: figure.describe("A channel's depth plus its messages in flight, or a group's lag."),
  backlogIsUpperBound: z.boolean(),
  backlogIsPartial: z.boolean().describe('Some partitions have no commit or no known end, and are left out.'),
  backlogSparkline: sparkline,
  inRate: figure,
  outRate: figure,
  growthRate: figure.describe('How fast the backlog grows, a second. Negative while it shrinks.'),
  age: age.nullable().describe('Of the oldest unread message.'),
  catchUpMs: figure.describe('Null unless the backlog is shrinking or gone.'),
  expiresInMs: figure.describe(
    'Until retention deletes the oldest unread message. Null when it never will, or that is unknown.',
  ),
  stuckOn: messageLocation.nullable(),
});
export type ConsumerRow = z.infer<typeof consumerRow>;

export const consumerListQuery = listQuery.extend({
  sort: z.enum(consumerSorts).default('verdict').describe('`verdict` puts the worst first.'),
  topic: z.string().optional(),
  verdict: z.enum(verdicts).optional(),
});

export const consumerEndpoints = {
  'consumer.list': {
    method: 'GET',
    path: '/clusters/{cluster}/consumers',
    summary: 'Channels and groups together, worst first',
    role: 'viewer',
    scope: 'visible',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: consumerListQuery.extend({ kind: consumerRow.shape.kind.optional() }),
    response: z.object({ consumers: z.array(consumerRow), ...listPage }),
  },
} as const satisfies Record<string, Endpoint>;
