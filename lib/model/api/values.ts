/** How plain values travel: offsets as decimal strings, times as ISO 8601, and unknown as null. */
import { z } from 'zod';
import { refusalCodes } from '@/lib/support/refusal';
import { consumerKinds } from './choices';

export const count = z.number();
export const figure = z.number().nullable();
export const optionalText = z.string().nullable();
export const time = z.iso
  .datetime({
    offset: true,
    error: 'Use an ISO 8601 time with its zone, such as 2026-01-31T09:00:00Z.',
  })
  .max(64);
export const offset = z.string().regex(/^\d{1,15}$/, 'Use a whole number of up to 15 digits, as a string.');
export const nodeId = z.union([z.number(), z.string()]);

/** From publish to finish. Empty where the cluster does not measure it. */
export const latency = z.array(z.object({ quantile: z.number(), ms: z.number() }));

/** One figure a sample, oldest first, over about the last minute. */
export const sparkline = z.array(figure);

export const bytes = z
  .union([z.string(), z.strictObject({ base64: z.base64() }), z.null()], {
    error: 'Use a string, {"base64": "…"} or null.',
  })
  .describe('A string when valid UTF-8, else base64.');
export type Bytes = z.infer<typeof bytes>;

export const queryFlag = z.stringbool({ error: 'Use true or false.' });
export const queryInteger = z.coerce
  .number({ error: ({ code }) => (code === 'invalid_type' ? 'Use a whole number.' : undefined) })
  .int('Use a whole number.');

export function pageLimit(usual: number, most: number): z.ZodDefault<typeof queryInteger> {
  return queryInteger.min(1).max(most).default(usual);
}

/** The query of a list that is searched, sorted and paged on the server. */
export const listQuery = z.strictObject({
  search: z.string().max(256).optional(),
  limit: pageLimit(100, 1000),
  cursor: z
    .string()
    .regex(/^\d{1,9}$/, 'Pass the `next` of the page before.')
    .optional(),
});

/** The query of something that comes with its partitions. */
export const partitionPage = z.strictObject({
  limit: queryInteger.min(0).optional().describe('The most partitions to give. All by default.'),
  cursor: listQuery.shape.cursor.describe('How many partitions to skip.'),
});

export const listPage = { total: count, next: optionalText };

export const errorBody = z.object({
  error: z.object({
    code: z.enum([...refusalCodes, 'internal']),
    message: z.string(),
    field: z
      .string()
      .optional()
      .describe('The offending part of the request, such as `partitions` or `messages.0.key`.'),
    approval: z.string().optional().describe('With `approval_required`: the id of the request for approval.'),
  }),
});
export type ErrorBody = z.infer<typeof errorBody>;

export const configEntry = z.object({
  name: z.string(),
  value: optionalText.describe('Null when it is secret, or not set.'),
  overridden: z.boolean().describe('Whether the value was set here, or is inherited.'),
  inherited: z
    .string()
    .optional()
    .describe('What it would be if it were not set here, where the cluster tells.'),
  readOnly: z.boolean(),
  description: optionalText,
});

export const summaryPreview = z.object({ summary: z.string().describe('What the call would do, in words.') });

export const diffPreview = summaryPreview.extend({
  changes: z.array(z.object({ name: z.string(), before: optionalText, after: optionalText })),
});

/** What emptying, deleting or discarding would cost. */
export const lossPreview = summaryPreview.extend({
  messages: figure,
  upperBound: z.boolean(),
  sizeBytes: figure,
  partitions: z.array(z.object({ topic: z.string(), partition: count, messages: figure })),
  consumers: z.array(z.object({ kind: z.enum(consumerKinds), name: z.string(), unread: figure })),
});
export type LossPreview = z.infer<typeof lossPreview>;
