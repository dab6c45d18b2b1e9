import { z } from 'zod';
import { aclOperations, aclPatterns, aclPermissions, aclResourceTypes } from '../kafka-admin';
import type { Endpoint } from './endpoint';
import { listPage, listQuery, summaryPreview } from './values';

const text = z.string().min(1).max(1024);

export const acl = z.strictObject({
  principal: text.regex(/^\w+:./, 'Use a type and a name, as in User:billing.'),
  host: text.default('*'),
  permission: z.enum(aclPermissions).default('allow'),
  operation: z.enum(aclOperations),
  resourceType: z.enum(aclResourceTypes),
  resourceName: text,
  pattern: z.enum(aclPatterns).default('literal'),
});

const preset = acl
  .pick({ principal: true, host: true, pattern: true })
  .extend({
    as: z.enum(['producer', 'consumer']),
    topic: text,
    group: text.optional(),
    transactionalId: text.optional(),
  })
  .refine(({ as, group }) => as === 'producer' || group, {
    path: ['group'],
    error: 'Name the consumer’s group.',
  });

const access = z.array(
  z.object({
    principal: z.string(),
    host: z.string(),
    allowed: z.boolean(),
    rule: acl.describe('The rule that decides it.'),
  }),
);

const cluster = '/clusters/{cluster}';

export const aclEndpoints = {
  'acl.list': {
    method: 'GET',
    path: `${cluster}/acls`,
    summary: 'The cluster’s own access rules',
    role: 'admin',
    scope: 'path',
    facet: 'acls',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: listQuery,
    response: z.object({ acls: z.array(acl), ...listPage }),
  },
  'acl.create': {
    method: 'POST',
    path: `${cluster}/acls`,
    summary: 'Add an access rule',
    role: 'admin',
    scope: 'path',
    facet: 'acls',
    changes: 'cluster',
    payloads: 'none',
    audit: 'acl.create',
    body: acl,
    status: 201,
  },
  'acl.delete': {
    method: 'POST',
    path: `${cluster}/acls/delete`,
    summary: 'Remove exactly this access rule',
    role: 'admin',
    scope: 'path',
    facet: 'acls',
    changes: 'cluster',
    payloads: 'none',
    audit: 'acl.delete',
    reversible: true,
    body: acl,
    preview: summaryPreview,
  },
  'acl.grant': {
    method: 'POST',
    path: `${cluster}/acls/grant`,
    summary: 'Add the rules that a producer or a consumer needs',
    role: 'admin',
    scope: 'path',
    facet: 'acls',
    changes: 'cluster',
    payloads: 'none',
    audit: 'acl.grant',
    reversible: true,
    body: preset,
    preview: summaryPreview.extend({ acls: z.array(acl) }),
  },
  'acl.access': {
    method: 'GET',
    path: `${cluster}/acls/access`,
    summary: 'Who can read and write a topic',
    role: 'admin',
    scope: 'path',
    facet: 'acls',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: z.strictObject({ topic: text }),
    response: z.object({
      read: access,
      write: access,
      superUsers: z
        .array(z.string())
        .nullable()
        .describe('They pass every check. Null where the cluster does not tell.'),
      unguarded: z
        .boolean()
        .describe('No rule covers the topic, so `allow.everyone.if.no.acl.found` decides.'),
    }),
  },
} as const satisfies Record<string, Endpoint>;
