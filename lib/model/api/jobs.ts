import { z } from 'zod';
import type { Endpoint } from './endpoint';
import { chosenPartitioner, message, messageSelection, partitioner, usedPartitioning } from './messages';
import { count, offset, optionalText, time } from './values';

const topicAddress = z.strictObject({ cluster: z.string(), topic: z.string() });

export const copyRequest = z.strictObject({
  id: z
    .string()
    .regex(/^[\w-]{1,64}$/, 'Use 1 to 64 letters, digits, dashes or underscores.')
    .optional()
    .describe('Chosen by the caller. The same id again starts nothing, and answers with the same job.'),
  destination: topicAddress,
  selection: messageSelection.extend({ partition: z.int().min(0).optional() }).prefault({}),
  trial: z
    .boolean()
    .default(false)
    .describe('Pause after the first message, as a test. Resuming sends the rest.'),
  limit: z.int().min(1).optional().describe('Stop after this many.'),
  ratePerSecond: z.number().min(0.1).optional(),
  keepPartitions: z.boolean().default(false).describe('By default the key picks the partition.'),
  partitioner: chosenPartitioner,
  keepTimestamps: z
    .boolean()
    .default(false)
    .describe('By default a copy is stamped when it is sent, so that retention counts from then.'),
  moveGroups: z
    .boolean()
    .default(false)
    .describe("Give the source's groups the same positions in the copy. Needs `keepPartitions`."),
});
export type CopyRequest = z.infer<typeof copyRequest>;

export const deathFilter = z.strictObject({
  reason: z
    .string()
    .max(255)
    .optional()
    .describe('Only dead letters with this cause, such as `rejected` or `expired`.'),
  origin: z
    .string()
    .max(1024)
    .optional()
    .describe('Only those that died in this queue, by its qualified name.'),
});
export type DeathFilter = z.infer<typeof deathFilter>;

export const job = z.object({
  id: z.string(),
  source: topicAddress,
  request: copyRequest.extend({
    move: deathFilter
      .extend({ toOrigin: z.boolean().describe('Each goes back to the queue in which it died.') })
      .optional()
      .describe('Set where the messages leave their source.'),
  }),
  user: z.string(),
  state: z.enum(['running', 'paused', 'done', 'cancelled', 'failed']),
  startedAt: time,
  endedAt: time.nullable(),
  scanned: count,
  total: count,
  copied: count,
  possiblyRepeated: count.describe(
    'At most this many were sent twice, because a batch was under way at a crash or failure.',
  ),
  refused: z
    .object({
      partition: count.describe('In the source.'),
      offset: offset.describe('In the source.'),
      reason: z.string().describe('In the destination’s words.'),
    })
    .nullable()
    .describe('The message on which the job failed. Resume with `skip` to leave it out.'),
  skipped: count.describe('How many such messages were left out.'),
  partitioner: partitioner.nullable().describe('How keys choose their partitions in the destination.'),
  waiting: optionalText.describe('Why the source is holding the job up, such as a quota.'),
  movedGroups: z.array(z.string()),
  problems: z.array(z.string()),
  receipt: z.string().describe('The outcome so far, in words.'),
  error: optionalText,
});
export type Job = z.infer<typeof job>;

export const copyPreview = z.object({
  summary: z.string(),
  matched: count,
  scanned: count,
  total: count,
  complete: z.boolean().describe('False when the dry run ran out of time, or could not read everything.'),
  partitioning: usedPartitioning,
  sample: z.array(message),
  groups: z.array(z.string()),
});
export type CopyPreview = z.infer<typeof copyPreview>;

const jobs = '/clusters/{cluster}/jobs';

export const jobEndpoints = {
  'job.copy': {
    method: 'POST',
    path: '/clusters/{cluster}/topics/{topic}/copy',
    summary: 'Copy the matching messages to a topic of any cluster, in the background',
    role: 'operator',
    scope: 'pathAndNamed',
    facet: 'log',
    changes: 'destination',
    payloads: 'shown',
    audit: 'job.copy',
    body: copyRequest,
    status: 202,
    response: job,
    preview: copyPreview,
  },
  'job.list': {
    method: 'GET',
    path: jobs,
    summary: 'The copies out of a cluster, newest first',
    role: 'reader',
    scope: 'visible',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: z.object({ jobs: z.array(job) }),
  },
  'job.get': {
    method: 'GET',
    path: `${jobs}/{job}`,
    summary: 'The progress or receipt of a job',
    role: 'reader',
    scope: 'named',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: job,
  },
  'job.cancel': {
    method: 'POST',
    path: `${jobs}/{job}/cancel`,
    summary: 'Stop a job',
    role: 'operator',
    scope: 'named',
    facet: null,
    changes: 'destination',
    payloads: 'none',
    audit: 'job.cancel',
    response: job,
  },
  'job.resume': {
    method: 'POST',
    path: `${jobs}/{job}/resume`,
    summary: 'Go on with a paused, cancelled or failed job',
    role: 'operator',
    scope: 'named',
    facet: null,
    changes: 'destination',
    payloads: 'none',
    audit: 'job.resume',
    query: z.strictObject({
      skip: z
        .enum(['message', 'all'])
        .optional()
        .describe('Leave out the `refused` message, or that and all that are refused later.'),
    }),
    response: job,
  },
} as const satisfies Record<string, Endpoint>;
