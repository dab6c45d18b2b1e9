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
} as const satisfies Record<string, Endpoint>;
