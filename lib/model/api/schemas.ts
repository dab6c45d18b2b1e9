import { z } from 'zod';
import { compatibilityLevels, schemaTypes } from '../schemas';
import type { Endpoint } from './endpoint';
import {
  count,
  diffPreview,
  figure,
  listPage,
  listQuery,
  optionalText,
  queryFlag,
  queryInteger,
  summaryPreview,
} from './values';

const reference = z.object({ name: z.string(), subject: z.string(), version: z.int() });
const versionOf = z.object({ subject: z.string(), version: count });

export const newSchema = z.strictObject({
  schema: z
    .string()
    .min(1)
    .max(1024 ** 2),
  type: z.enum(schemaTypes).default('AVRO'),
  references: z.array(reference).max(100).default([]),
});
export type NewSchema = z.infer<typeof newSchema>;

const schemaVersion = z.object({ ...newSchema.shape, version: count, id: count });
export type SchemaVersion = z.infer<typeof schemaVersion>;

const compatibility = z.object({
  level: optionalText,
  inherited: z.boolean().describe('The registry’s default applies.'),
});
export type Compatibility = z.infer<typeof compatibility>;

const schemaCheck = summaryPreview.extend({
  compatible: z.boolean(),
  reasons: z.array(z.string()),
  registeredAs: figure.describe('The version that already holds this schema.'),
});
export type SchemaCheck = z.infer<typeof schemaCheck>;

const cluster = '/clusters/{cluster}';
const subject = `${cluster}/subjects/{subject}`;

export const schemaEndpoints = {
  'subject.list': {
    method: 'GET',
    path: `${cluster}/subjects`,
    summary: 'The subjects of the schema registry',
    role: 'viewer',
    scope: 'path',
    facet: 'schemas',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    watchable: false,
    query: listQuery,
    response: z.object({
      subjects: z.array(
        z.object({ subject: z.string(), type: optionalText, latestVersion: figure, compatibility }),
      ),
      ...listPage,
    }),
  },
  'subject.get': {
    method: 'GET',
    path: subject,
    summary: 'A subject’s versions, and one of them in full',
    role: 'viewer',
    scope: 'path',
    facet: 'schemas',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    watchable: false,
    query: z.strictObject({ version: queryInteger.min(1).optional().describe('By default, the latest.') }),
    response: schemaVersion.extend({
      versions: z.array(count),
      compatibility,
      referencedBy: z.array(versionOf).describe('The schemas that refer to this version.'),
    }),
  },
  'subject.register': {
    method: 'POST',
    path: `${subject}/versions`,
    summary: 'Register a new version; the preview checks it',
    role: 'operator',
    scope: 'path',
    facet: 'schemas',
    changes: 'cluster',
    payloads: 'none',
    audit: 'subject.register',
    reversible: true,
    body: newSchema,
    preview: schemaCheck,
    response: z.object({ id: count }),
  },
  'subject.setCompatibility': {
    method: 'PUT',
    path: `${subject}/compatibility`,
    summary: 'Set what new versions must be compatible with; null returns to the default',
    role: 'admin',
    scope: 'path',
    facet: 'schemas',
    changes: 'cluster',
    payloads: 'none',
    audit: 'subject.setCompatibility',
    reversible: true,
    body: z.strictObject({ level: z.enum(compatibilityLevels).nullable() }),
    preview: diffPreview,
  },
  'subject.delete': {
    method: 'DELETE',
    path: subject,
    summary: 'Delete a subject, or one version',
    role: 'admin',
    scope: 'path',
    facet: 'schemas',
    changes: 'cluster',
    payloads: 'none',
    audit: 'subject.delete',
    query: z.strictObject({
      version: queryInteger.min(1).optional(),
      permanent: queryFlag
        .default(false)
        .describe('Also makes its id unknown, so that nothing can decode with it.'),
    }),
    preview: summaryPreview.extend({
      neededBy: z.array(z.object({ topic: z.string(), versions: z.array(count) })),
      unchecked: count.describe('Topics that could not be sampled.'),
      referencedBy: z.array(versionOf),
    }),
  },
  'topic.schemas': {
    method: 'GET',
    path: `${cluster}/topics/{topic}/schemas`,
    summary: 'The schemas that a topic’s recent messages were written with',
    role: 'viewer',
    scope: 'path',
    facet: 'schemas',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    watchable: false,
    response: z.object({
      sampled: count,
      uses: z.array(
        z.object({
          part: z.enum(['key', 'value']),
          id: optionalText.describe('Null for the messages that name no schema.'),
          messages: count,
          subject: optionalText.describe('Null where the id is of no subject that the caller may see.'),
          version: figure,
          latestVersion: figure,
        }),
      ),
    }),
  },
} as const satisfies Record<string, Endpoint>;
