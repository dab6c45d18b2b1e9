/** What routes messages to queues, and the connections that they come by. */
import { z } from 'zod';
import { destinationTypes } from '../routing';
import type { Endpoint } from './endpoint';
import { newMessage } from './messages';
import { inVhost, settings, shortName, vhost, vhostListQuery } from './queues';
import { count, figure, listPage, optionalText, summaryPreview, time } from './values';

const routingKey = shortName.default('').describe('The routing key, or in a binding its pattern.');
const destinationType = z.enum(destinationTypes).describe('What the destination is.');

export const exchangeRow = z.object({
  name: z.string(),
  vhost,
  type: z.string().describe('Such as `direct`, `fanout`, `topic` or `headers`.'),
  durable: z.boolean(),
  autoDelete: z.boolean().describe('It goes with its last binding.'),
  internal: z.boolean().describe('Only other exchanges may publish to it.'),
  arguments: settings,
  alternate: optionalText.describe('The exchange that gets what matches no binding.'),
  inRate: figure,
  outRate: figure,
});
export type ExchangeRow = z.infer<typeof exchangeRow>;

export const binding = inVhost.extend({
  source: shortName.min(1).describe('An exchange.'),
  destination: shortName.min(1).describe('A queue or an exchange.'),
  destinationType: destinationType.default('queue'),
  routingKey,
  arguments: settings.default({}),
});

const route = z.object({
  summary: z.string(),
  queues: z.array(z.string()).describe('Those that would get it.'),
  steps: z
    .array(
      z.object({
        from: z.string().describe('An exchange.'),
        to: z.string().describe('A queue or an exchange.'),
        toType: destinationType,
        by: z.string().describe('What leads there.'),
      }),
    )
    .describe('The way there.'),
  unknown: z
    .array(z.string())
    .describe('Exchanges on the way that a plugin routes, so that more queues may get it.'),
});
export type RouteAnswer = z.infer<typeof route>;

const policy = z.object({
  name: z.string(),
  vhost,
  pattern: z.string().describe('A regular expression for the names that it applies to.'),
  applyTo: z.string().describe('Such as `queues` or `exchanges`.'),
  priority: count.describe('Of those that match, only the highest applies.'),
  definition: settings.describe('What it sets.'),
});

export const connectionRow = z.object({
  name: z.string(),
  vhost,
  label: optionalText.describe('What the client calls itself.'),
  user: z.string(),
  node: z.string(),
  protocol: optionalText,
  tls: z.boolean().nullable().describe('Whether it is encrypted.'),
  state: optionalText.describe('Such as `running`, or `blocked` by an alarm.'),
  channels: figure.describe('How many it has open.'),
  connectedAt: time.nullable(),
});

const cluster = '/clusters/{cluster}';
const exchange = `${cluster}/exchanges/{exchange}` as const;
/** These ask the server each time. */
const listing = {
  method: 'GET',
  role: 'viewer',
  scope: 'visible',
  facet: 'exchanges',
  changes: 'nothing',
  payloads: 'none',
  audit: null,
  watchable: false,
  query: vhostListQuery,
} as const;
const changing = {
  method: 'POST',
  role: 'operator',
  scope: 'path',
  facet: 'exchanges',
  changes: 'cluster',
  payloads: 'none',
  preview: summaryPreview,
} as const;

export const exchangeEndpoints = {
  'exchange.list': {
    ...listing,
    path: `${cluster}/exchanges`,
    summary: 'Exchanges',
    response: z.object({ exchanges: z.array(exchangeRow), ...listPage }),
  },
  'exchange.create': {
    ...changing,
    method: 'PUT',
    path: exchange,
    summary: 'Create a durable exchange',
    audit: 'exchange.create',
    query: inVhost,
    body: z.strictObject({
      type: shortName.default('direct').describe('Such as `direct`, `fanout`, `topic` or `headers`.'),
      arguments: settings.default({}),
    }),
    status: 201,
    reversible: true,
  },
  'exchange.delete': {
    ...changing,
    method: 'DELETE',
    path: exchange,
    summary: 'Delete an exchange and its bindings',
    audit: 'exchange.delete',
    query: inVhost,
  },
  'exchange.route': {
    method: 'POST',
    path: `${exchange}/route`,
    summary: 'Where a routing key would go. Nothing is published',
    role: 'viewer',
    scope: 'path',
    facet: 'exchanges',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: inVhost,
    body: z.strictObject({ routingKey, headers: settings.default({}) }),
    response: route,
  },
  'exchange.publish': {
    ...changing,
    path: `${exchange}/publish`,
    summary: 'Publish a message, and wait until it is confirmed. One that reaches no queue is refused',
    changes: 'traffic',
    payloads: 'taken',
    audit: 'exchange.publish',
    query: inVhost,
    body: newMessage.pick({ value: true, headers: true }).extend({ routingKey }),
    preview: route,
  },
  'binding.list': {
    ...listing,
    path: `${cluster}/bindings`,
    summary: 'Bindings, without those of the default exchange',
    query: vhostListQuery.extend({
      queue: shortName.optional().describe('Only those that lead to this queue.'),
    }),
    response: z.object({ bindings: z.array(binding), ...listPage }),
  },
  'binding.create': {
    ...changing,
    path: `${cluster}/bindings`,
    summary: 'Bind a queue or an exchange to an exchange',
    scope: 'named',
    audit: 'binding.create',
    body: binding,
    status: 201,
    reversible: true,
  },
  'binding.delete': {
    ...changing,
    path: `${cluster}/bindings/delete`,
    summary: 'Remove exactly this binding',
    scope: 'named',
    audit: 'binding.delete',
    body: binding,
  },
  'policy.list': {
    ...listing,
    path: `${cluster}/policies`,
    summary: 'Policies',
    response: z.object({ policies: z.array(policy).describe('Highest priority first.'), ...listPage }),
  },
  'connection.list': {
    ...listing,
    path: `${cluster}/connections`,
    summary: 'Clients’ connections, blocked ones first',
    facet: 'connections',
    response: z.object({ connections: z.array(connectionRow), ...listPage }),
  },
  'connection.close': {
    ...changing,
    method: 'DELETE',
    path: `${cluster}/connections/{connection}`,
    summary: 'Close a client’s connection. What it has not acknowledged is delivered again',
    facet: 'connections',
    audit: 'connection.close',
    query: inVhost,
    reversible: true,
  },
} as const satisfies Record<string, Endpoint>;
