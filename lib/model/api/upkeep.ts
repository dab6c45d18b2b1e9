/** Repairs of groups, settings of nodes, and clearing out topics. */
import { z } from 'zod';
import type { Endpoint } from './endpoint';
import {
  count,
  diffPreview,
  figure,
  lossPreview,
  offset,
  optionalText,
  queryInteger,
  summaryPreview,
  time,
} from './values';

const cluster = '/clusters/{cluster}';
const group = `${cluster}/groups/{group}`;
const name = z.string().min(1).max(1024);

export const upkeepEndpoints = {
  'group.forgetTopic': {
    method: 'POST',
    path: `${group}/forget-topic`,
    summary: 'Delete a group’s offsets for one topic',
    role: 'operator',
    scope: 'named',
    facet: 'groupRepairs',
    changes: 'cluster',
    payloads: 'none',
    audit: 'group.forgetTopic',
    body: z.strictObject({ topic: name }),
    preview: lossPreview,
  },
  'group.removeMember': {
    method: 'POST',
    path: `${group}/remove-member`,
    summary: 'Remove a static member, so that its partitions go to the others at once',
    role: 'operator',
    scope: 'named',
    facet: 'groupRepairs',
    changes: 'cluster',
    payloads: 'none',
    audit: 'group.removeMember',
    reversible: true,
    body: z.strictObject({ instanceId: name }),
    preview: summaryPreview,
  },
  'group.copyOffsets': {
    method: 'POST',
    path: `${group}/copy-offsets`,
    summary: 'Give another group, new or without members, this group’s offsets',
    role: 'operator',
    scope: 'path',
    facet: 'groups',
    changes: 'cluster',
    payloads: 'none',
    audit: 'group.copyOffsets',
    body: z.strictObject({ to: name }),
    preview: diffPreview,
  },
  'topic.deleteRecords': {
    method: 'POST',
    path: `${cluster}/topics/{topic}/delete-records`,
    summary: 'Delete the messages before an offset or a time',
    role: 'operator',
    scope: 'path',
    facet: 'trimming',
    changes: 'cluster',
    payloads: 'none',
    audit: 'topic.deleteRecords',
    body: z
      .strictObject({
        offset: offset.optional(),
        time: time.optional(),
        partitions: z.array(z.int().min(0)).min(1).optional().describe('All by default.'),
      })
      .refine(
        (body) => (body.offset === undefined) !== (body.time === undefined),
        'Give either offset or time.',
      ),
    preview: lossPreview,
  },
  'topic.unused': {
    method: 'GET',
    path: `${cluster}/unused-topics`,
    summary: 'Topics that nobody writes or reads, largest first',
    role: 'viewer',
    scope: 'visible',
    facet: 'log',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    watchable: false,
    query: z.strictObject({
      hours: queryInteger
        .min(0)
        .max(100_000)
        .default(168)
        .describe('How long nothing must have been written.'),
    }),
    response: z.object({
      topics: z.array(
        z.object({ name: z.string(), sizeBytes: figure, messages: figure, idleConsumers: count }),
      ),
      unchecked: count.describe('Topics without a reader whose last write could not be looked up.'),
    }),
  },
  'node.configure': {
    method: 'PATCH',
    path: `${cluster}/nodes/{node}/config`,
    summary: 'Change settings of a running node; null returns one to its default',
    role: 'admin',
    scope: 'path',
    facet: 'nodeTuning',
    changes: 'cluster',
    payloads: 'none',
    audit: 'node.configure',
    reversible: true,
    body: z.strictObject({
      config: z.record(name, z.string().max(32_000).nullable()),
      everyNode: z.boolean().default(false).describe('Make the same change on the other nodes too.'),
    }),
    preview: diffPreview,
  },
  'node.differences': {
    method: 'GET',
    path: `${cluster}/node-differences`,
    summary: 'The settings in which nodes differ',
    role: 'viewer',
    scope: 'path',
    facet: 'nodeConfig',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: z.object({
      settings: z.array(
        z.object({
          name: z.string(),
          values: z.array(z.object({ value: optionalText, nodes: z.array(count) })),
        }),
      ),
      silentNodes: z.array(count).describe('These are left out of the comparison.'),
    }),
  },
  'node.logDirectories': {
    method: 'GET',
    path: `${cluster}/nodes/{node}/log-directories`,
    summary: 'Where a node keeps its replicas',
    role: 'viewer',
    scope: 'path',
    facet: 'nodeTuning',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: z.object({
      directories: z.array(
        z.object({
          path: z.string(),
          problem: optionalText,
          replicas: figure,
          storedBytes: figure,
          freeBytes: figure,
          totalBytes: figure,
        }),
      ),
    }),
  },
} as const satisfies Record<string, Endpoint>;
