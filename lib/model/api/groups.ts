import { z } from 'zod';
import { groupPartitionSorts } from './choices';
import { age, consumerListQuery, consumerRow } from './consumers';
import type { Endpoint } from './endpoint';
import {
  count,
  figure,
  listPage,
  lossPreview,
  offset,
  optionalText,
  partitionPage,
  queryFlag,
  time,
} from './values';

export const groupRow = consumerRow.extend({ id: z.string(), state: z.string(), lag: figure });
export type GroupRow = z.infer<typeof groupRow>;

export const groupPartition = z.object({
  topic: z.string(),
  partition: count,
  committed: offset.nullable().describe('Null without a commit.'),
  next: offset
    .nullable()
    .describe('The first unread message, if any. Without a commit, the first of the partition.'),
  startOffset: offset.nullable(),
  endOffset: offset.nullable(),
  lag: figure.describe('Without a commit, only what the group is known to have to read, or else null.'),
  inRate: figure.describe('Messages a second into the partition.'),
  expired: count.describe('How many offsets retention deleted before the group read them.'),
  beyondEnd: z.boolean().describe("The commit lies past the log's end, which was cut back or created anew."),
  owner: optionalText,
  age: age.nullable(),
  stuck: z.boolean(),
  blocked: z.boolean().describe('An open transaction keeps the group from reading on.'),
  abandoned: z.boolean().describe('The group no longer reads this topic, so its lag is not in the total.'),
});
export type GroupPartition = z.infer<typeof groupPartition>;

export const groupMember = z.object({
  id: z.string(),
  instanceId: optionalText,
  clientId: z.string(),
  host: z.string(),
  assignmentReadable: z.boolean(),
});

const armedReset = z.object({
  state: z.enum(['waiting', 'applied', 'lapsed']).describe('It waits until the group is empty.'),
  user: z.string().describe('Who armed it.'),
  until: time.describe('When it lapses.'),
  problem: optionalText.describe('Why it lapsed.'),
});
export type ArmedReset = z.infer<typeof armedReset>;

export const groupDetail = groupRow.extend({
  type: z.enum(['consumer', 'share', 'streams']),
  pausing: z.boolean().describe('A pause is saved, but some members still read.'),
  protocol: optionalText,
  members: z.array(groupMember.extend({ partitionCount: count })),
  partitionCount: count,
  partitions: z.array(groupPartition),
  armed: armedReset.optional().describe('A reset that waits, or did until lately.'),
});
export type GroupDetail = z.infer<typeof groupDetail>;

const scope = z.strictObject({
  topic: z.string().optional().describe("By default, every partition of the group's topics."),
  partitions: z.array(z.int().min(0)).min(1).optional(),
});
const exactOffsets = z.strictObject({
  to: z.literal('offsets'),
  offsets: z
    .array(z.strictObject({ topic: z.string(), partition: z.int().min(0), offset: offset.nullable() }))
    .min(1)
    .describe('A null offset removes the commit.'),
});

export const offsetReset = z.discriminatedUnion('to', [
  scope.extend({ to: z.enum(['earliest', 'latest']) }),
  scope.extend({ to: z.literal('time'), time }),
  scope.extend({ to: z.literal('offset'), offset }),
  scope.extend({ to: z.literal('shift'), by: z.int() }),
  z
    .strictObject({ to: z.literal('skip'), topic: z.string(), partition: z.int().min(0), offset })
    .describe('Past this one message, which must be the next that the group would read there.'),
  exactOffsets,
]);
export type OffsetReset = z.infer<typeof offsetReset>;

export const resetPlan = z.object({
  partitions: z.array(
    z.object({
      topic: z.string(),
      partition: count,
      before: offset.nullable(),
      after: offset.nullable(),
      startOffset: offset,
      endOffset: offset,
      clamped: z.boolean().describe('What was asked for lies outside the log, so the nearest end was taken.'),
    }),
  ),
  skipped: count,
  skippedIsUpperBound: z
    .boolean()
    .describe('Partitions without a commit are counted from their first message.'),
  replayed: count,
  activeMembers: z.array(groupMember).describe('These must stop first. Pass `arm` to wait for that.'),
  pauses: z.boolean().describe('The group is paused for the move, and then resumed.'),
  armed: armedReset.optional().describe('Nothing has moved yet: the reset waits.'),
  undo: exactOffsets.describe('Send this as another reset to take this one back.'),
});
export type ResetPlan = z.infer<typeof resetPlan>;

const group = '/clusters/{cluster}/groups/{group}';

export const groupEndpoints = {
  'group.list': {
    method: 'GET',
    path: '/clusters/{cluster}/groups',
    summary: 'Consumer groups, worst first',
    role: 'viewer',
    scope: 'visible',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: consumerListQuery,
    response: z.object({ groups: z.array(groupRow), ...listPage }),
  },
  'group.get': {
    method: 'GET',
    path: group,
    summary: 'A group, its members and its lag',
    role: 'viewer',
    scope: 'visible',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: partitionPage.extend({ sort: z.enum(groupPartitionSorts).default('topic') }),
    response: groupDetail,
  },
  'group.delete': {
    method: 'DELETE',
    path: group,
    summary: 'Delete a group and its commits',
    role: 'operator',
    scope: 'named',
    facet: 'groups',
    changes: 'cluster',
    payloads: 'none',
    audit: 'group.delete',
    preview: lossPreview,
  },
  'group.pause': {
    method: 'POST',
    path: `${group}/pause`,
    summary: 'Hold back messages from a group',
    role: 'operator',
    scope: 'named',
    facet: 'groupPausing',
    changes: 'cluster',
    payloads: 'none',
    audit: 'group.pause',
  },
  'group.resume': {
    method: 'POST',
    path: `${group}/resume`,
    summary: 'Let a group read again',
    role: 'operator',
    scope: 'named',
    facet: 'groupPausing',
    changes: 'cluster',
    payloads: 'none',
    audit: 'group.resume',
  },
  'group.reset': {
    method: 'POST',
    path: `${group}/reset`,
    summary: 'Move the commits of a group',
    role: 'operator',
    scope: 'named',
    facet: 'groups',
    changes: 'cluster',
    payloads: 'none',
    audit: 'group.reset',
    query: z.strictObject({
      arm: queryFlag
        .optional()
        .describe('If members must stop first, apply it as soon as they have, within five minutes.'),
    }),
    body: offsetReset,
    response: resetPlan,
    preview: resetPlan,
  },
  'group.disarm': {
    method: 'POST',
    path: `${group}/disarm`,
    summary: 'Call off a reset that waits for the group to be empty',
    role: 'operator',
    scope: 'named',
    facet: 'groups',
    changes: 'cluster',
    payloads: 'none',
    audit: 'group.disarm',
  },
} as const satisfies Record<string, Endpoint>;
