import { z } from 'zod';
import { channelOrders, heldStates } from '../channel';
import { consumerRow } from './consumers';
import type { Endpoint } from './endpoint';
import { delayMs } from './messages';
import { messageLocation } from './monitoring';
import {
  bytes,
  count,
  figure,
  latency,
  lossPreview,
  nodeId,
  offset,
  optionalText,
  pageLimit,
  sparkline,
  summaryPreview,
  time,
} from './values';
import { unmask } from './messages';

export const channelRow = consumerRow.extend({
  depth: figure.describe('With `backlogIsPartial`, these three are lower bounds, or null.'),
  inFlight: figure,
  deferred: figure,
  blocked: figure,
  requeueRate: figure,
  timeoutRate: figure,
  settings: z
    .object({ order: z.enum(channelOrders), maxAttempts: figure, backoffMs: figure, route: optionalText })
    .nullable(),
});
export type ChannelRow = z.infer<typeof channelRow>;

export const channelClient = z.object({
  id: z.string(),
  hostname: z.string(),
  userAgent: z.string(),
  address: z.string(),
  node: nodeId.nullable(),
  connectedAt: time,
  ready: count,
  inFlight: count,
  delivered: count,
  finished: count,
  requeued: count,
  features: z.array(z.string()),
});
export type ChannelClient = z.infer<typeof channelClient>;

export const channelDetail = channelRow.extend({
  topicPaused: z.boolean(),
  silentNodes: z.array(nodeId).describe('Nodes that hold a share of it and do not answer.'),
  finished: figure.describe('Counters, since the broker started.'),
  requeued: count,
  timedOut: count,
  skipped: figure,
  oldest: messageLocation.nullable(),
  limitReached: optionalText,
  clients: z.array(channelClient).describe('The first 1,000 of `clientCount`.'),
  latency,
  byNode: z
    .array(z.object({ node: nodeId, depth: count, inFlight: count, deferred: count, paused: z.boolean() }))
    .nullable(),
  sparklines: z.object({
    out: sparkline,
    inFlight: sparkline,
    deferred: sparkline,
    requeues: sparkline,
    timeouts: sparkline,
  }),
});
export type ChannelDetail = z.infer<typeof channelDetail>;

export const heldMessage = z.object({
  id: z.string(),
  partition: count,
  offset,
  attempts: count,
  at: time
    .nullable()
    .describe('When an in-flight message times out, a deferred one is due, or a dead one died.'),
  lastCause: z.enum(['requeued', 'timedOut', 'disconnected']).nullable(),
  client: optionalText,
  blocking: count,
  timestamp: time.nullable(),
  key: bytes,
  value: bytes.describe('The first kilobyte of `valueBytes`.'),
  valueBytes: figure,
});
export type HeldMessageRow = z.infer<typeof heldMessage>;

const replayPoint = z.union([z.literal('earliest'), time], {
  error: 'Use `earliest`, or an ISO 8601 time with its zone.',
});
const retryPolicy = z.strictObject({
  maxAttempts: z.int().min(1).max(65_535).nullish(),
  backoffMs: z.int().min(1).max(3_600_000).nullish(),
});

export const newChannel = retryPolicy.extend({
  name: z.string('Give a name.').max(1024).describe('It must follow the cluster’s `traits.names.channel`.'),
  order: z.enum(channelOrders).optional(),
  route: z.string().min(1).max(255).nullish(),
  from: replayPoint.optional(),
});

const heldSelection = z.strictObject({
  which: z.enum(heldStates).describe('`blocked` takes the messages that others wait behind.'),
  ids: z.array(z.string().max(64)).max(10_000).optional().describe('Without it, all in that state.'),
});

export const rewind = z.object({
  replayed: count,
  partitions: z.array(z.object({ partition: count, before: offset, after: offset })),
});
export type RewindResult = z.infer<typeof rewind>;

const channels = '/clusters/{cluster}/topics/{topic}/channels';
const channel = `${channels}/{channel}` as const;

export const channelEndpoints = {
  'channel.create': {
    method: 'POST',
    path: channels,
    summary: 'Create a channel',
    role: 'operator',
    scope: 'path',
    facet: 'channels',
    changes: 'cluster',
    payloads: 'none',
    audit: 'channel.create',
    body: newChannel,
    status: 201,
  },
  'channel.get': {
    method: 'GET',
    path: channel,
    summary: 'A channel and its clients',
    role: 'viewer',
    scope: 'path',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: channelDetail,
  },
  'channel.update': {
    method: 'PATCH',
    path: channel,
    summary: 'Change how a channel retries',
    role: 'operator',
    scope: 'path',
    facet: 'channelPolicies',
    changes: 'cluster',
    payloads: 'none',
    audit: 'channel.update',
    body: retryPolicy,
  },
  'channel.delete': {
    method: 'DELETE',
    path: channel,
    summary: 'Delete a channel',
    role: 'operator',
    scope: 'path',
    facet: 'channels',
    changes: 'cluster',
    payloads: 'none',
    audit: 'channel.delete',
    preview: lossPreview,
  },
  'channel.pause': {
    method: 'POST',
    path: `${channel}/pause`,
    summary: 'Stop delivering',
    role: 'operator',
    scope: 'path',
    facet: 'channels',
    changes: 'cluster',
    payloads: 'none',
    audit: 'channel.pause',
  },
  'channel.resume': {
    method: 'POST',
    path: `${channel}/resume`,
    summary: 'Deliver again',
    role: 'operator',
    scope: 'path',
    facet: 'channels',
    changes: 'cluster',
    payloads: 'none',
    audit: 'channel.resume',
  },
  'channel.empty': {
    method: 'POST',
    path: `${channel}/empty`,
    summary: 'Drop all that a channel has not finished',
    role: 'operator',
    scope: 'path',
    facet: 'channels',
    changes: 'cluster',
    payloads: 'none',
    audit: 'channel.empty',
    preview: lossPreview,
  },
  'channel.rewind': {
    method: 'POST',
    path: `${channel}/rewind`,
    summary: 'Deliver again what a channel has passed',
    role: 'operator',
    scope: 'path',
    facet: 'channelPolicies',
    changes: 'cluster',
    payloads: 'none',
    audit: 'channel.rewind',
    body: z.strictObject({ to: replayPoint }),
    response: rewind,
    preview: rewind,
  },
  'channel.held': {
    method: 'GET',
    path: `${channel}/messages`,
    summary: 'The messages in flight, deferred, dead, or blocking their key',
    role: 'reader',
    scope: 'path',
    facet: 'heldMessages',
    changes: 'nothing',
    payloads: 'shown',
    audit: null,
    query: z.strictObject({
      unmask,
      which: z.enum(heldStates).default('inFlight'),
      limit: pageLimit(100, 1000),
      cursor: z.string().max(64).optional(),
    }),
    response: z.object({ messages: z.array(heldMessage), total: count, next: optionalText }),
  },
  'channel.requeue': {
    method: 'POST',
    path: `${channel}/requeue`,
    summary: 'Deliver held messages again',
    role: 'operator',
    scope: 'path',
    facet: 'heldMessages',
    changes: 'cluster',
    payloads: 'none',
    audit: 'channel.requeue',
    body: heldSelection.extend({ delayMs: delayMs.default(0) }),
    response: z.object({ requeued: count }),
    preview: summaryPreview.extend({ messages: count }),
    reversible: true,
  },
  'channel.discard': {
    method: 'POST',
    path: `${channel}/discard`,
    summary: 'Drop held messages',
    role: 'operator',
    scope: 'path',
    facet: 'heldMessages',
    changes: 'cluster',
    payloads: 'none',
    audit: 'channel.discard',
    body: heldSelection,
    response: z.object({ discarded: count }),
    preview: lossPreview,
  },
} as const satisfies Record<string, Endpoint>;
