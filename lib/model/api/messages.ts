import { z } from 'zod';
import { heldStates } from '../channel';
import { importFormats, partitioners } from './message-choices';
import type { Endpoint } from './endpoint';
import {
  bytes,
  count,
  figure,
  offset,
  optionalText,
  pageLimit,
  queryFlag,
  queryInteger,
  time,
} from './values';
import { MAX_EXPRESSION_LENGTH } from './choices';

export const MAX_EXPORT_BYTES = 1024 ** 3;

/** A switch that is off unless given, in a query or in a body. */
export const flag = z.union([z.boolean(), queryFlag], 'Use true or false.').optional();

export const partitioner = z.enum(partitioners);
export type Partitioner = z.infer<typeof partitioner>;
export const chosenPartitioner = partitioner
  .optional()
  .describe('How a key chooses its partition. By default, the way that the topic’s recent keys agree with.');

export const partitioning = z.object({
  partitioner: partitioner.describe(
    '`murmur2` is Java’s default, `crc32` librdkafka’s, and `fnv1a` Sarama’s.',
  ),
  detected: z.boolean().describe('Whether recent keys agree with it.'),
  reason: z.string().describe('Why this one, in words.'),
});
export type Partitioning = z.infer<typeof partitioning>;
export const usedPartitioning = partitioning
  .nullable()
  .describe('How keys choose their partitions. Null where none has to.');

const header = z.strictObject({ name: z.string(), value: bytes });
export const delayMs = z
  .int()
  .min(0)
  .max(7 * 86_400_000);

export const reading = z.object({
  format: z.enum(['null', 'json', 'text', 'binary', 'msgpack', 'avro', 'protobuf', 'jsonSchema']),
  json: optionalText.describe(
    'The decoded value as JSON with its digits intact. Null where the value itself is all there is to show.',
  ),
  schema: optionalText.describe('Such as `schema 12` or a Protobuf type.'),
  encoder: optionalText.describe('The encoder that writes `json` the way that this was written.'),
  problem: optionalText.describe('Why it could not be decoded, or not all of it.'),
});
export type Reading = z.infer<typeof reading>;

export const message = z.object({
  partition: figure.describe('Both are null in the tail of a cluster that has no log.'),
  offset: offset.nullable(),
  timestamp: time,
  key: bytes,
  value: bytes,
  headers: z.array(header),
  valueBytes: figure.describe('The size of the whole value.'),
  truncated: z.boolean().describe('`value` or `decoded.json` was cut at `maxValueBytes`.'),
  decoded: reading,
  decodedKey: reading.nullable().describe('Null unless the key has a schema in the registry.'),
  masked: z.literal(true).optional().describe('Masking has rewritten it, so these are not its bytes.'),
  marks: z
    .array(z.string())
    .optional()
    .describe('In a search for `text`, the pieces of the message that matched.'),
});
export type Message = z.infer<typeof message>;

export const messageDetail = message.extend({
  consumers: z.array(
    z.object({
      kind: z.enum(['channel', 'group']),
      name: z.string(),
      state: z.enum([...heldStates, 'waiting', 'passed', 'noCommit']),
    }),
  ),
});
export type MessageDetail = z.infer<typeof messageDetail>;

export const newMessage = z.strictObject({
  value: bytes,
  key: bytes.optional(),
  headers: z.array(header).max(1000).optional(),
  partition: z.int().min(0).optional(),
  delayMs: delayMs.optional(),
});

/** The id of one of `format.list`'s decoders. By default each value is recognised by its bytes. */
const decoder = z.string().max(512).optional();

export const unmask = z
  .string()
  .trim()
  .min(1, 'Give a reason.')
  .max(500)
  .optional()
  .describe('Why masked fields must be seen, for the audit trail. It takes the right to unmask.');

/** A message must pass all of these that are given. */
export const messageFilter = z.strictObject({
  text: z
    .string()
    .max(1024)
    .optional()
    .describe('Occurs in the key, the value or a header, also behind JSON’s escapes.'),
  ignoreCase: flag.describe('Whether `text` matches in any case.'),
  regex: flag.describe('Whether `text` is a regular expression, in RE2’s syntax.'),
  key: z.string().max(1024).optional(),
  header: z.string().max(1024).optional().describe('`name`, or `name=value`.'),
  filter: z
    .string()
    .max(MAX_EXPRESSION_LENGTH)
    .optional()
    .describe('CEL over `key`, `value`, `headers`, `partition`, `offset` and `timestamp`.'),
  decoder,
  unmask,
});
export type MessageFilter = z.infer<typeof messageFilter>;

export const messageSelection = messageFilter.extend({
  from: z
    .string()
    .max(1024)
    .default('earliest')
    .describe('`earliest`, `latest`, a time, an offset, `group:ID` or `channel:NAME`.'),
  until: time.optional().describe('The last time to include, in the direction of reading.'),
  assumeOrdered: flag.describe(
    'Stop at the first message that is too new. It saves reading to the end, but misses any whose time is out of order.',
  ),
  partition: queryInteger.min(0).optional(),
});
export type MessageSelection = z.infer<typeof messageSelection>;

const maxValueBytes = queryInteger.min(1).optional();

const pageQuery = messageSelection.extend({
  from: messageSelection.shape.from
    .unwrap()
    .default('latest')
    .describe('Reading from `latest` goes backward, newest first. From anywhere else it goes forward.'),
  direction: z.enum(['forward', 'backward']).optional(),
  cursor: z
    .string()
    .optional()
    .describe('Takes the place of `from` and `direction`. Send the filter again with it.'),
  limit: pageLimit(100, 1000),
  maxValueBytes,
});
export type PageQuery = z.infer<typeof pageQuery>;

export const scanProgress = z.object({
  scanned: count,
  scannedBytes: count,
  total: count,
  matched: count,
  waiting: optionalText.describe('Why the cluster is holding the scan up, such as a quota.'),
});
export type ScanProgress = z.infer<typeof scanProgress>;

const nearMiss = z.object({
  message: z.string().describe('The likely slip, in words.'),
  fix: messageFilter.nullable().describe('The parts of the filter to change, where that is clear.'),
});
export type NearMiss = z.infer<typeof nearMiss>;

const pageEnd = scanProgress.extend({
  next: optionalText.describe('Null at the end. A filtered page can be short, or empty, before the end.'),
  previous: optionalText.describe('The page before this one, or null at the start.'),
  problems: z
    .array(z.string())
    .describe(
      'What was left out: offline partitions, unreadable batches, and what an open transaction holds back.',
    ),
  openTransaction: z.boolean().describe('Whether an open transaction holds messages back.'),
  nearMiss: nearMiss.nullable().describe('Why a search may have found nothing.'),
  complete: z.boolean().describe('Every message in range was read.'),
});
export type PageEnd = z.infer<typeof pageEnd>;

export const messagePage = pageEnd.extend({ messages: z.array(message) });

export type ImportFormat = (typeof importFormats)[number];

const exportQuery = messageSelection.extend({
  format: z
    .enum(['jsonl', 'csv', 'xlsx'])
    .default('jsonl')
    .describe('Only `jsonl` imports to the same bytes. `xlsx` is for spreadsheets.'),
  limit: queryInteger.min(1).optional().describe('Stop after this many.'),
  skipOpenTransactions: flag.describe('Leave out what an open transaction holds back, instead of refusing.'),
});
export type ExportQuery = z.infer<typeof exportQuery>;
export type ExportFormat = ExportQuery['format'];

const importQuery = z.strictObject({
  format: z.enum(importFormats).optional().describe('By default the file’s start decides.'),
  filename: z
    .string()
    .max(1024)
    .optional()
    .describe('A name that ends in .csv or .tsv says that it is a table.'),
  keyColumn: z
    .string()
    .max(1024)
    .optional()
    .describe('Of a table. Empty for none. By default, the one named `key`.'),
  wholeRows: flag.describe('Send each row of a table as JSON, even if it has a `value` column.'),
  partitioner: chosenPartitioner,
  keepPartitions: queryFlag.default(false).describe('For an export. By default the key picks the partition.'),
  keepTimestamps: queryFlag.default(false).describe('For an export. By default the time is now.'),
});
export type ImportQuery = z.infer<typeof importQuery>;

export const importSummary = z.object({
  table: z
    .object({
      delimiter: z.string().describe('What separates its cells.'),
      columns: z.array(z.string()).describe('Their names.'),
      keyColumn: optionalText.describe('The one that gives the key.'),
      valueColumn: optionalText.describe(
        'The one that gives the value. Null where each row is sent as JSON.',
      ),
      skippedLines: z.array(count).describe('Titles above the names of the columns, which are not sent.'),
    })
    .nullable()
    .describe('How a CSV or TSV file was read.'),
  partitioning: usedPartitioning,
  format: z.enum(importFormats),
  messages: count,
  sizeBytes: count,
  sample: z
    .array(z.object({ line: count, key: bytes, value: bytes, headers: z.array(header) }))
    .describe('The first five, with values cut at a kilobyte.'),
});
export type ImportSummary = z.infer<typeof importSummary>;

const formatChoice = z.object({ id: z.string(), label: z.string() });
const topic = '/clusters/{cluster}/topics/{topic}';

export const messageEndpoints = {
  'message.publish': {
    method: 'POST',
    path: `${topic}/messages`,
    summary: 'Publish messages',
    role: 'operator',
    scope: 'pathAndNamed',
    facet: null,
    changes: 'traffic',
    payloads: 'taken',
    audit: 'message.publish',
    body: z.strictObject({
      messages: z.array(newMessage).min(1).max(10_000),
      encoder: z
        .string()
        .max(512)
        .optional()
        .describe("The id of one of `format.list`'s encoders. Values are then JSON text."),
      keyEncoder: z.string().max(512).optional().describe('The same for keys.'),
      partitioner: chosenPartitioner,
    }),
    response: z.object({
      messages: z.array(z.object({ partition: figure, offset: offset.nullable() })),
      partitioning: usedPartitioning,
    }),
  },
  'message.browse': {
    method: 'GET',
    path: `${topic}/messages`,
    summary: 'A page of messages',
    role: 'reader',
    scope: 'path',
    facet: 'log',
    changes: 'nothing',
    payloads: 'shown',
    audit: null,
    watchable: false,
    query: pageQuery,
    response: messagePage,
  },
  'message.search': {
    method: 'GET',
    path: `${topic}/search`,
    summary: 'Scan until `limit` messages match, however long it takes; disconnect to cancel',
    role: 'reader',
    scope: 'path',
    facet: 'log',
    changes: 'nothing',
    payloads: 'shown',
    audit: null,
    query: pageQuery,
    events: {
      messages: z.array(message),
      progress: scanProgress,
      done: pageEnd,
    },
  },
  'message.get': {
    method: 'GET',
    path: `${topic}/messages/{partition}/{offset}`,
    summary: 'One whole message, and who has consumed it',
    role: 'reader',
    scope: 'path',
    facet: 'log',
    changes: 'nothing',
    payloads: 'shown',
    audit: null,
    query: messageFilter.pick({ decoder: true, text: true, ignoreCase: true, regex: true, unmask: true }),
    response: messageDetail,
  },
  'message.find': {
    method: 'GET',
    path: `${topic}/find`,
    summary: 'The messages with a key or a message id, from the cluster’s own index',
    role: 'reader',
    scope: 'path',
    facet: 'messageIndex',
    changes: 'nothing',
    payloads: 'shown',
    audit: null,
    watchable: false,
    query: messageFilter
      .pick({ decoder: true, unmask: true })
      .extend({ key: z.string().min(1).max(1024).describe('A key, or either of a message’s two ids.') }),
    response: z.object({
      messages: z.array(message),
      problems: z.array(z.string()).describe('Why there may be more.'),
    }),
  },
  'message.tail': {
    method: 'GET',
    path: `${topic}/tail`,
    summary: 'Messages as they are published',
    role: 'reader',
    scope: 'path',
    facet: null,
    changes: 'nothing',
    payloads: 'shown',
    audit: null,
    query: messageFilter.extend({ partition: messageSelection.shape.partition, maxValueBytes }),
    events: {
      ready: z.object({ skipped: z.array(z.object({ node: z.string(), reason: z.string() })) }),
      messages: z.array(message),
      dropped: z.object({ count }).describe('How many more were passed over to stay at the live edge.'),
      problem: z.object({ message: z.string() }).describe('Why some messages could not be read or filtered.'),
    },
  },
  'message.export': {
    method: 'GET',
    path: `${topic}/export`,
    summary: 'The matching messages as a file, oldest first',
    role: 'reader',
    scope: 'path',
    facet: 'log',
    changes: 'nothing',
    payloads: 'shown',
    audit: null,
    query: exportQuery,
    download: true,
  },
  'message.import': {
    method: 'POST',
    path: `${topic}/import`,
    summary: 'Check a whole file, then publish its messages',
    role: 'operator',
    scope: 'path',
    facet: null,
    changes: 'cluster',
    payloads: 'taken',
    audit: 'message.import',
    query: importQuery,
    upload: true,
    response: importSummary,
    preview: importSummary,
  },
  'format.list': {
    method: 'GET',
    path: `${topic}/formats`,
    summary: 'The ways to decode and encode the values of a topic',
    role: 'reader',
    scope: 'path',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: z.object({
      decoders: z.array(formatChoice),
      encoders: z.array(formatChoice),
      suggestedEncoder: optionalText.describe("The encoder for this topic's schema, where it has one."),
      suggestedKeyEncoder: optionalText,
      problem: optionalText,
    }),
  },
} as const satisfies Record<string, Endpoint>;
