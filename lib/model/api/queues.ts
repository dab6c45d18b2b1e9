/** Queues that stand alone. Each is also a topic, under its qualified name. */
import { z } from 'zod';
import { DEFAULT_NAMESPACE, everyNameIn, unqualify } from '../queue-names';
import { queueTypes } from '../routing';
import { queueSorts } from './choices';
import { consumerRow } from './consumers';
import type { Endpoint } from './endpoint';
import { copyRequest, deathFilter, job, type Job } from './jobs';
import { message, messageFilter } from './messages';
import {
  count,
  figure,
  listPage,
  listQuery,
  lossPreview,
  nodeId,
  optionalText,
  queryFlag,
  summaryPreview,
} from './values';

const MAX_PEEKED = 10_000;

export const shortName = z.string().max(255);
export const vhost = shortName.min(1);
export const inVhost = z.strictObject({ vhost: vhost.default(DEFAULT_NAMESPACE) });
export const vhostListQuery = listQuery.extend({ vhost: vhost.optional().describe('By default, all.') });
export const settings = z.record(z.string(), z.unknown());

export const queueRow = consumerRow.extend({
  name: z.string().describe('Qualified: `orders` in the default vhost, and `orders@prod` in another.'),
  queue: z.string().describe('Its name within its vhost.'),
  vhost,
  type: z.string().describe('Such as `classic`, `quorum` or `stream`.'),
  durable: z.boolean(),
  exclusive: z.boolean().describe('It belongs to one connection, and ends with it.'),
  purpose: z
    .enum(['work', 'deadLetters', 'delay'])
    .describe('As inferred from where other queues send their dead letters.'),
  ready: figure.describe(
    'Waiting for delivery. Null until the server has counted, and while the queue is down.',
  ),
  unacknowledged: figure.describe('Delivered, and not yet acknowledged.'),
});
export type QueueRow = z.infer<typeof queueRow>;

const queueConsumer = z.object({
  id: z.string(),
  tag: z.string().describe('Its consumer tag.'),
  connection: z.string().describe('The name of its connection.'),
  address: z.string(),
  user: z.string(),
  node: nodeId.nullable(),
  prefetch: count.describe('How many it may hold unacknowledged. 0 is no limit.'),
  active: z.boolean().describe('False while it stands by for a single active consumer.'),
  unacknowledged: figure.describe('Null where it shares its channel with other consumers.'),
  fullForMs: figure.describe('For how long it has held its whole prefetch without acknowledging.'),
});

export const queueDetail = queueRow.extend({
  sizeBytes: figure,
  redeliveryRate: figure.describe('Messages delivered again, a second.'),
  limit: z
    .object({ messages: figure, bytes: figure, overflow: z.string().describe('What happens at the limit.') })
    .nullable()
    .describe('Its length limit.'),
  deadLetterExchange: optionalText.describe('Where its dead letters go. Empty for the default exchange.'),
  deliveryLimit: figure.describe('After this many returns, a message is dropped or dead-lettered.'),
  leader: nodeId.nullable(),
  members: z
    .array(z.object({ node: nodeId, online: z.boolean().describe('Whether it is running.') }))
    .describe('The nodes that hold it.'),
  consumers: z.array(queueConsumer).describe('The first 1,000.'),
});
export type QueueDetail = z.infer<typeof queueDetail>;

const peekRequest = messageFilter.extend({
  ...deathFilter.shape,
  limit: z
    .int()
    .min(1)
    .max(MAX_PEEKED)
    .default(20)
    .describe('How many to take from the head. The first 100 that match are shown.'),
});
export type PeekRequest = z.infer<typeof peekRequest>;

const peek = z.object({
  messages: z.array(message),
  looked: count.describe('How many were taken, and put back.'),
  matched: count,
  ready: figure.describe('How many were ready before.'),
  deadLetters: z
    .array(
      z.object({
        reason: z.string().describe('Such as `rejected` or `expired`.'),
        origin: z.string().describe('The queue in which they died.'),
        count,
      }),
    )
    .describe('Of those that match, most first.'),
  problems: z.array(z.string()),
  disturbed: z.string().describe('What the look did to the queue.'),
});
export type Peek = z.infer<typeof peek>;

const moveRequest = copyRequest.pick({ id: true, trial: true, limit: true, ratePerSecond: true }).extend({
  ...deathFilter.shape,
  destination: copyRequest.shape.destination
    .optional()
    .describe('By default each dead letter goes back to the queue in which it died.'),
  selection: messageFilter.prefault({}).describe('What else a message must match.'),
});
export type MoveRequest = z.infer<typeof moveRequest>;

/** Going back to any origin reaches the whole vhost. */
export function destinationOf(
  { destination, origin }: MoveRequest,
  { cluster, topic }: Job['source'],
): Job['source'] {
  return destination ?? { cluster, topic: origin ?? everyNameIn(unqualify(topic).vhost) };
}

const queues = '/clusters/{cluster}/queues';
const queue = `${queues}/{queue}` as const;
const reading = {
  role: 'viewer',
  facet: 'queues',
  changes: 'nothing',
  payloads: 'none',
  audit: null,
} as const;
const changing = {
  role: 'operator',
  scope: 'path',
  facet: 'queues',
  changes: 'cluster',
  payloads: 'none',
  query: inVhost,
} as const;
const looking = {
  ...changing,
  method: 'POST',
  changes: 'traffic',
  payloads: 'shown',
  body: peekRequest,
  response: peek,
  preview: summaryPreview,
} as const;

export const queueEndpoints = {
  'vhost.list': {
    ...reading,
    method: 'GET',
    path: '/clusters/{cluster}/vhosts',
    summary: 'The names of the vhosts',
    scope: 'visible',
    response: z.object({ vhosts: z.array(z.string()).describe('Their names.') }),
  },
  'queue.list': {
    ...reading,
    method: 'GET',
    path: queues,
    summary: 'Queues, worst first',
    scope: 'visible',
    query: vhostListQuery.extend({
      sort: z.enum(queueSorts).default('verdict'),
      dead: queryFlag.default(false).describe('Only those with dead letters.'),
    }),
    response: z.object({ queues: z.array(queueRow), ...listPage }),
  },
  'queue.get': {
    ...reading,
    method: 'GET',
    path: queue,
    summary: 'A queue, its members and its consumers',
    scope: 'path',
    query: inVhost,
    response: queueDetail,
  },
  'queue.settings': {
    ...reading,
    method: 'GET',
    path: `${queue}/settings`,
    summary: 'A queue’s arguments and policy, and whether it is safe to peek at',
    scope: 'path',
    watchable: false,
    query: inVhost,
    response: z.object({
      arguments: settings,
      policy: optionalText.describe('The policy that applies to it.'),
      policySettings: settings.describe('What its policies add to its arguments.'),
      closedBecause: optionalText.describe('Why no message can be taken from it.'),
      returnRisk: optionalText.describe('Why a peek is refused. `rotate` is safe then.'),
    }),
  },
  'queue.create': {
    ...changing,
    method: 'PUT',
    path: queue,
    summary: 'Create a durable queue',
    audit: 'queue.create',
    body: z.strictObject({ type: z.enum(queueTypes).default('classic'), arguments: settings.default({}) }),
    status: 201,
    preview: summaryPreview,
    reversible: true,
  },
  'queue.delete': {
    ...changing,
    method: 'DELETE',
    path: queue,
    summary: 'Delete a queue and its messages',
    audit: 'queue.delete',
    preview: lossPreview,
  },
  'queue.purge': {
    ...changing,
    method: 'POST',
    path: `${queue}/purge`,
    summary: 'Drop the messages that are ready',
    audit: 'queue.purge',
    preview: lossPreview,
  },
  'queue.peek': {
    ...looking,
    path: `${queue}/peek`,
    summary: 'Look at the first messages and put them back. It is refused wherever that could lose one',
    role: 'reader',
    audit: 'queue.peek',
  },
  'queue.rotate': {
    ...looking,
    path: `${queue}/rotate`,
    summary: 'Look at the first messages by moving them to the back, which no delivery limit counts',
    audit: 'queue.rotate',
  },
  'queue.move': {
    ...changing,
    method: 'POST',
    path: `${queue}/move`,
    summary:
      'Move the matching messages back to where they died, or to a topic of any cluster, in the background',
    scope: 'pathAndNamed',
    audit: 'queue.move',
    body: moveRequest,
    status: 202,
    response: job,
    preview: summaryPreview.extend({ total: count.describe('How many it will look at.') }),
    reversible: true,
  },
} as const satisfies Record<string, Endpoint>;
