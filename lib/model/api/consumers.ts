/** What channels and groups have in common. */
import { z } from 'zod';
import { consumerKinds, consumerSorts, verdicts } from './choices';
import type { Endpoint } from './endpoint';
import { health, messageLocation, trouble } from './monitoring';
import { count, figure, listPage, listQuery, optionalText, queryFlag, sparkline } from './values';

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
  clientCount: figure.describe('Connected clients, or members.'),
  verdict: z.enum(verdicts),
  explanation: z.string().describe('The evidence for the verdict, as a sentence.'),
  health,
  trouble,
  backlog: figure.describe(
    "A channel's depth, its messages in flight and those that its topic holds back; or a group's lag.",
  ),
  backlogIsUpperBound: z.boolean(),
  backlogIsPartial: z
    .boolean()
    .describe('Part of it is unknown and left out, such as a silent node or a partition with no commit.'),
  dead: figure.describe('Dead letters. Null where the cluster keeps none.'),
  backlogSparkline: sparkline,
  inRate: figure,
  outRate: figure,
  growthRate: figure.describe('How fast the backlog grows, a second. Negative while it shrinks.'),
  age: age.nullable().describe('Of the oldest unread message.'),
  catchUpMs: figure.describe('Null unless the backlog is shrinking or gone.'),
  expiresInMs: figure.describe(
    'Until retention deletes the oldest unread message. Null when it never will, or that is unknown.',
  ),
  stuckOn: messageLocation.nullable().describe('The message that it is stuck on, or may be.'),
});
export type ConsumerRow = z.infer<typeof consumerRow>;

export const consumerListQuery = listQuery.extend({
  sort: z.enum(consumerSorts).default('verdict').describe('`verdict` puts the worst first.'),
  topic: z.string().optional(),
  verdict: z.enum(verdicts).optional(),
  dead: queryFlag.default(false).describe('Only those with dead letters.'),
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
