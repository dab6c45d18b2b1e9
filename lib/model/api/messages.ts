import { z } from 'zod';
import { heldStates } from '../channel';
import { importFormats } from './choices';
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

export const MAX_EXPORT_BYTES = 1024 ** 3;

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

/** A message must pass all of these that are given. */
export const messageFilter = z.strictObject({
  text: z.string().max(1024).optional().describe('Occurs in the key, the value or a header. Case matters.'),
  key: z.string().max(1024).optional(),
  header: z.string().max(1024).optional().describe('`name`, or `name=value`.'),
  filter: z
    .string()
    .max(2048)
    .optional()
    .describe('CEL over `key`, `value`, `headers`, `partition`, `offset` and `timestamp`.'),
  decoder,
});
export type MessageFilter = z.infer<typeof messageFilter>;

export const messageSelection = messageFilter.extend({
  from: z
    .string()
    .max(1024)
    .default('earliest')
    .describe('`earliest`, `latest`, a time, an offset, `group:ID` or `channel:NAME`.'),
  until: time.optional().describe('Where to stop, in the direction of reading.'),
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

export const scanProgress = z.object({ scanned: count, scannedBytes: count, total: count, matched: count });
export type ScanProgress = z.infer<typeof scanProgress>;

const pageEnd = scanProgress.extend({
  next: optionalText.describe('Null at the end. A filtered page can be short, or empty, before the end.'),
  previous: optionalText.describe('The page before this one, or null at the start.'),
  problems: z.array(z.string()).describe('Offline partitions and unreadable batches that were left out.'),
  complete: z.boolean().describe('Every message in range was read.'),
});
export type PageEnd = z.infer<typeof pageEnd>;

export const messagePage = pageEnd.extend({ messages: z.array(message) });

export type ImportFormat = (typeof importFormats)[number];

export const importSummary = z.object({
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
    }),
    response: z.object({ messages: z.array(z.object({ partition: figure, offset: offset.nullable() })) }),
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
    query: z.strictObject({ decoder }),
    response: messageDetail,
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
    query: messageSelection.extend({
      format: z.enum(['jsonl', 'csv']).default('jsonl'),
      limit: queryInteger.min(1).optional(),
    }),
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
    query: z.strictObject({
      format: z.enum(importFormats).optional(),
      keepPartitions: queryFlag
        .default(false)
        .describe('For an export. By default the key picks the partition, and the time is now.'),
      keepTimestamps: queryFlag.default(false),
    }),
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
