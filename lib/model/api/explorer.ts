/** Looking at many messages at once: counts, fields, one id across topics, and saved searches. */
import { z } from 'zod';
import type { Endpoint } from './endpoint';
import { flag, messageDetail, messageSelection, partitioning, scanProgress } from './messages';
import { count, figure, optionalText, pageLimit, time } from './values';

const MAX_FOLLOWED_TOPICS = 20;

const fieldPath = z.string().max(512).optional();
const valueType = z.enum(['text', 'number', 'boolean', 'null', 'bytes', 'structure', 'missing']);

const aggregateQuery = messageSelection.extend({
  by: fieldPath.describe(
    'The field to group by, such as `key`, `partition`, `headers.error` or `value.country`.',
  ),
  of: fieldPath.describe('The field whose numbers are summed. Text that is a number counts too.'),
  sort: z
    .enum(['count', 'sum', 'min', 'max'])
    .default('count')
    .describe('The greatest first, but for `min` the least.'),
  limit: pageLimit(50, 1000).describe('The most groups to give.'),
  sample: flag.describe('Of a large selection, read only the newest 250,000 messages or 64 MiB.'),
});
export type AggregateQuery = z.infer<typeof aggregateQuery>;

const figures = z.object({
  count: count.describe('Messages.'),
  numbers: count.describe('How many of them have a number in the field `of`.'),
  sum: figure.describe('Of those numbers, as doubles. Null if there are none.'),
  min: figure.describe('The least of them.'),
  max: figure.describe('The greatest of them.'),
});

const aggregateGroup = figures.extend({
  value: z
    .string()
    .describe('The field’s text, or else its value as a CEL literal. Long ones are grouped by their start.'),
  type: valueType.describe('`missing` gathers the messages that lack the field.'),
  filter: optionalText.describe('An expression that selects this group, for a search, an export or a copy.'),
});
export type AggregateGroup = z.infer<typeof aggregateGroup>;

const aggregate = scanProgress.extend({
  inRange: count.describe(
    'The offsets in the selection. It is more than `total` where only a sample is read.',
  ),
  complete: z.boolean().describe('Every message in the selection was counted.'),
  problems: z.array(z.string()).describe('What could not be read or decoded.'),
  overall: figures.describe('Of all the matches.'),
  groups: z.array(aggregateGroup).describe('The first `limit` groups.'),
  groupCount: figure.describe('How many groups there are. Null where there were too many to keep.'),
  undercount: count.describe(
    'Zero if all is exact. Otherwise rare groups were forgotten, and a count may be short by this much.',
  ),
  histogram: z
    .object({
      start: time.nullable().describe('Of the first bucket.'),
      bucketMs: count.describe('The width of each.'),
      counts: z.array(count).describe('The matches in each.'),
      undated: count.describe('Matches without a usable time.'),
    })
    .describe('The matches over time.'),
  profile: z
    .object({
      sizeBytes: count.describe('Of all keys, values and headers, uncompressed.'),
      largestBytes: count.describe('Of the largest message.'),
      tombstones: count.describe('Messages with a null value.'),
      keyless: count.describe('Messages with a null key.'),
      sizes: z
        .array(
          z.object({
            upToBytes: count.describe('A power of two.'),
            count: count.describe('Messages over half that size.'),
          }),
        )
        .describe('The matches by size.'),
      partitions: z
        .array(
          z.object({
            partition: count.describe('Its number.'),
            count: count.describe('Its matches.'),
            sizeBytes: count.describe('Their size.'),
          }),
        )
        .describe('The matches by partition.'),
    })
    .describe('What the matches are like.'),
});
export type Aggregate = z.infer<typeof aggregate>;

const fieldSummary = z.object({
  path: z.string().describe('As a filter or an aggregate names it.'),
  types: z.array(valueType).describe('Of its values.'),
  messages: count.describe('How many of the sampled messages have it.'),
  distinct: count.describe('How many different values they have.'),
});
export type FieldSummary = z.infer<typeof fieldSummary>;

const followed = z.object({
  cluster: z.string().describe('The cluster’s id.'),
  topic: z.string().describe('The topic’s name.'),
});

const hop = followed.extend({
  message: messageDetail.describe('With its value cut at a kilobyte.'),
  sincePreviousMs: figure.describe('By the producers’ clocks. Null for the first.'),
});
export type Hop = z.infer<typeof hop>;

const newSearch = z.strictObject({
  name: z
    .string()
    .trim()
    .min(1)
    .max(100)
    .describe('It replaces the caller’s search of the same name on this topic.'),
  shared: z.boolean().default(false).describe('Whether everyone who may read the topic sees it.'),
  query: z.string().max(8192).describe('The query string of the topic’s Messages tab.'),
});

export const savedSearch = z.object({
  ...newSearch.shape,
  id: z.string().describe('Names it for deleting.'),
  owner: z.string().describe('Who saved it.'),
  savedAt: time.describe('When.'),
});
export type SavedSearch = z.infer<typeof savedSearch>;

const topic = '/clusters/{cluster}/topics/{topic}';
const ofReaders = { role: 'reader', scope: 'path', facet: 'log' } as const;
const read = { method: 'GET', ...ofReaders, changes: 'nothing', audit: null } as const;

export const explorerEndpoints = {
  'message.aggregate': {
    ...read,
    path: `${topic}/aggregate`,
    summary:
      'Count the matching messages by a field, over time, by size and by partition; disconnect to cancel',
    payloads: 'shown',
    query: aggregateQuery,
    events: { progress: aggregate, done: aggregate },
  },
  'message.fields': {
    ...read,
    path: `${topic}/fields`,
    summary: 'The fields of the topic’s recent messages',
    payloads: 'shown',
    watchable: false,
    query: messageSelection.pick({ decoder: true, unmask: true }),
    response: z.object({
      sampled: count.describe('How many messages were looked at.'),
      fields: z.array(fieldSummary).describe('The commonest first.'),
    }),
  },
  'message.partitioner': {
    ...read,
    path: `${topic}/partitioner`,
    summary: 'The partitioner that the topic’s recent keys agree with',
    payloads: 'none',
    watchable: false,
    response: partitioning,
  },
  'message.follow': {
    ...read,
    path: `${topic}/follow`,
    summary: 'One timeline of the matching messages in this topic and others, with who has consumed each',
    payloads: 'shown',
    query: messageSelection.omit({ partition: true, decoder: true }).extend({
      also: z
        .array(z.string().regex(/^[^/]+\/./, 'Use CLUSTER/TOPIC.'))
        .max(MAX_FOLLOWED_TOPICS - 1)
        .default([])
        .describe('A further topic, as `CLUSTER/TOPIC`. Repeat it for each.'),
    }),
    events: {
      progress: scanProgress.extend({
        ...followed.shape,
        topicsDone: count.describe('How many came before this one.'),
      }),
      done: z.object({
        hops: z.array(hop).describe('Oldest first, and at most 100 from each topic.'),
        problems: z.array(z.string()).describe('What could not be read.'),
        complete: z.boolean().describe('Every message of every topic was read.'),
      }),
    },
  },
  'savedSearch.list': {
    ...read,
    path: `${topic}/searches`,
    summary: 'The caller’s saved searches of a topic, and those that others share',
    payloads: 'none',
    response: z.object({ searches: z.array(savedSearch).describe('By name.') }),
  },
  'savedSearch.save': {
    method: 'POST',
    ...ofReaders,
    path: `${topic}/searches`,
    summary: 'Save a search, for oneself or for the team',
    changes: 'console',
    payloads: 'taken',
    audit: 'savedSearch.save',
    body: newSearch,
    status: 201,
    response: savedSearch,
  },
  'savedSearch.delete': {
    method: 'DELETE',
    ...ofReaders,
    path: `${topic}/searches/{id}`,
    summary: 'Delete one’s own saved search, or as an operator a shared one',
    changes: 'console',
    payloads: 'none',
    audit: 'savedSearch.delete',
  },
} as const satisfies Record<string, Endpoint>;
