import { z } from 'zod';
import { channelRow } from './channels';
import { partitionSorts, partitionStates, topicSorts } from './choices';
import type { Endpoint } from './endpoint';
import { groupRow } from './groups';
import { health, trouble } from './monitoring';
import {
  configEntry,
  count,
  figure,
  latency,
  listPage,
  listQuery,
  lossPreview,
  nodeId,
  offset,
  optionalText,
  partitionPage,
  queryFlag,
  sparkline,
  summaryPreview,
} from './values';

export const topicRow = z.object({
  name: z.string(),
  internal: z.boolean(),
  paused: z.boolean(),
  health,
  trouble,
  partitionCount: count,
  replicas: figure,
  underReplicated: count,
  offline: count,
  inRate: figure,
  inSparkline: sparkline,
  outRate: figure,
  sizeBytes: figure.describe('Of one copy. Null for a tiered topic.'),
  tiered: z
    .object({ localBytes: figure })
    .nullable()
    .describe('Set where older messages move to remote storage, whose size is unknown.'),
  messages: figure.describe('Messages stored. An upper bound when `compacted`.'),
  compacted: z.boolean(),
  consumerCount: count,
  backlog: figure.describe(
    'That of the consumer furthest behind, or what the topic holds back if that is more.',
  ),
  backlogIsPartial: z.boolean().describe('A node does not answer, so the backlog may be larger.'),
  dead: figure.describe('Dead letters, in all its channels.'),
});
export type TopicRow = z.infer<typeof topicRow>;

export type PartitionState = (typeof partitionStates)[number];

export const partitionRow = z.object({
  id: count,
  state: z.enum(partitionStates),
  label: z
    .string()
    .optional()
    .describe('What the cluster itself calls it, where that is more than its number.'),
  leader: nodeId.nullable(),
  replicas: z.array(nodeId).describe('The preferred leader comes first.'),
  isr: z.array(nodeId),
  replicaLag: z.array(figure).nullable().describe('How many messages each of `replicas` is behind.'),
  startOffset: offset.nullable(),
  endOffset: offset.nullable(),
  inRate: figure,
});
export type PartitionRow = z.infer<typeof partitionRow>;

export const topicDetail = topicRow.extend({
  published: figure,
  dueRate: figure.describe('`inRate`, counted once for each consumer. `outRate` must match it to keep up.'),
  dropped: figure,
  silentNodes: z.array(nodeId).describe('Nodes that hold a share of it and do not answer.'),
  held: figure.describe('Messages held back from channels, because the topic is paused or has none.'),
  minInSyncReplicas: figure,
  retentionMs: figure,
  config: z.array(configEntry),
  configProblem: optionalText.describe('Why `config` is empty, when the cluster refused to give it.'),
  partitions: z.array(partitionRow),
  byNode: z
    .array(
      z.object({
        node: nodeId,
        depth: count,
        published: count,
        paused: z.boolean(),
        tombstoned: z.boolean(),
      }),
    )
    .nullable(),
  latency,
  channels: z.array(channelRow),
  groups: z.array(groupRow).describe("Here a group's `lag` and `backlog` count this topic alone."),
});
export type TopicDetail = z.infer<typeof topicDetail>;

const partitionCount = z
  .int('Use a whole number.')
  .min(1, 'Use at least 1.')
  .max(100_000, 'Use at most 100,000.');
const settingValue = z.string('Give each setting as a string.').max(4096);

export const newTopic = z.strictObject({
  name: z.string('Give a name.').max(1024).describe('It must follow the cluster’s `traits.names.topic`.'),
  partitions: partitionCount.optional(),
  replicas: z.int('Use a whole number.').min(1, 'Use at least 1.').max(32_767).optional(),
  config: z.record(z.string(), settingValue).optional(),
});

const topics = '/clusters/{cluster}/topics';
const topic = `${topics}/{topic}` as const;

export const topicEndpoints = {
  'topic.list': {
    method: 'GET',
    path: topics,
    summary: 'Topics',
    role: 'viewer',
    scope: 'visible',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: listQuery.extend({
      sort: z.enum(topicSorts).default('name'),
      internal: queryFlag.default(false),
      dead: queryFlag.default(false).describe('Only those with dead letters.'),
    }),
    response: z.object({ topics: z.array(topicRow), internalCount: count, ...listPage }),
  },
  'topic.create': {
    method: 'POST',
    path: topics,
    summary: 'Create a topic',
    role: 'operator',
    scope: 'named',
    facet: null,
    changes: 'cluster',
    payloads: 'none',
    audit: 'topic.create',
    body: newTopic,
    status: 201,
  },
  'topic.get': {
    method: 'GET',
    path: topic,
    summary: 'A topic with its settings, partitions and consumers',
    role: 'viewer',
    scope: 'path',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: partitionPage.extend({
      sort: z.enum(partitionSorts).default('id'),
    }),
    response: topicDetail,
  },
  'topic.delete': {
    method: 'DELETE',
    path: topic,
    summary: 'Delete a topic',
    role: 'operator',
    scope: 'path',
    facet: null,
    changes: 'cluster',
    payloads: 'none',
    audit: 'topic.delete',
    preview: lossPreview,
  },
  'topic.pause': {
    method: 'POST',
    path: `${topic}/pause`,
    summary: 'Hold back what is published from now on',
    role: 'operator',
    scope: 'path',
    facet: 'pausing',
    changes: 'cluster',
    payloads: 'none',
    audit: 'topic.pause',
  },
  'topic.resume': {
    method: 'POST',
    path: `${topic}/resume`,
    summary: 'Release what a pause held back',
    role: 'operator',
    scope: 'path',
    facet: 'pausing',
    changes: 'cluster',
    payloads: 'none',
    audit: 'topic.resume',
  },
  'topic.empty': {
    method: 'POST',
    path: `${topic}/empty`,
    summary: 'Drop every message published so far',
    role: 'operator',
    scope: 'path',
    facet: 'emptying',
    changes: 'cluster',
    payloads: 'none',
    audit: 'topic.empty',
    preview: lossPreview,
  },
  'topic.configure': {
    method: 'PATCH',
    path: `${topic}/config`,
    summary: 'Change settings; null returns one to its default',
    role: 'operator',
    scope: 'path',
    facet: 'topicConfig',
    changes: 'cluster',
    payloads: 'none',
    audit: 'topic.configure',
    body: z.strictObject({ config: z.record(z.string(), settingValue.nullable()) }),
    preview: lossPreview,
  },
  'topic.grow': {
    method: 'POST',
    path: `${topic}/partitions`,
    summary: 'Add partitions, up to a total',
    role: 'operator',
    scope: 'path',
    facet: 'partitions',
    changes: 'cluster',
    payloads: 'none',
    audit: 'topic.grow',
    body: z.strictObject({ total: partitionCount }),
    preview: summaryPreview.extend({ before: count, after: count }),
  },
  'topic.tombstone': {
    method: 'POST',
    path: `${topic}/nodes/{node}/tombstone`,
    summary: 'Hide a node from a topic’s consumers, and delete the topic and its messages on that node',
    role: 'operator',
    scope: 'path',
    facet: 'tombstones',
    changes: 'cluster',
    payloads: 'none',
    audit: 'topic.tombstone',
    preview: summaryPreview.extend({ messages: count }),
  },
} as const satisfies Record<string, Endpoint>;
