import { z } from 'zod';
import type { Endpoint } from './endpoint';
import { findingRules, health, subject } from './monitoring';
import { count, figure, optionalText } from './values';

const flowNode = z.object({
  id: z.string().describe('Such as `topic orders`. The same for as long as the thing exists.'),
  kind: z
    .enum([
      'producer',
      'exchange',
      'topic',
      'queue',
      'channel',
      'group',
      'clients',
      'connector',
      'deadLetters',
      'copy',
      'fold',
    ])
    .describe('`clients` are a queue’s consumers. A `fold` stands for the names that begin with its own.'),
  name: z.string(),
  target: subject.nullable().describe('What has its page.'),
  health,
  trouble: z
    .object({ rule: z.enum(findingRules), message: z.string() })
    .nullable()
    .describe('Its worst finding.'),
  paused: z.boolean(),
  rate: figure.describe('Messages a second: into a topic, queue or exchange, and out of the others.'),
  backlog: figure.describe('The messages that wait here.'),
  count: figure.describe('Its clients or members; or the names in a fold.'),
});
export type FlowNode = z.infer<typeof flowNode>;

const flowEdge = z.object({
  from: z.string().describe('The id of a node.'),
  to: z.string().describe('The id of a node.'),
  rate: figure.describe('Messages a second.'),
  inferred: optionalText.describe('The evidence, where the cluster does not state this link itself.'),
});
export type FlowEdge = z.infer<typeof flowEdge>;

const flow = z.object({
  nodes: z.array(flowNode).describe('Trouble first.'),
  edges: z.array(flowEdge).describe('Which way messages go.'),
  omitted: count.describe('How many more are linked to the focus, and did not fit.'),
  problems: z.array(z.string()).describe('Why some links may be missing.'),
});
export type Flow = z.infer<typeof flow>;

export const flowEndpoints = {
  'flow.get': {
    method: 'GET',
    path: '/clusters/{cluster}/flow',
    summary: 'Who publishes where, and who reads it. A large cluster is folded by name around its trouble',
    role: 'viewer',
    scope: 'visible',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: z.strictObject({
      prefix: z
        .string()
        .max(1024)
        .default('')
        .describe('Only the names that begin so, and their neighbours.'),
      focus: z
        .string()
        .max(2048)
        .optional()
        .describe('Only this node, and all upstream and downstream of it.'),
    }),
    response: flow,
  },
} as const satisfies Record<string, Endpoint>;
