import { z } from 'zod';
import { DEFAULT_ENTITY, quotaKeys, scramMechanisms } from '../kafka-admin';
import type { Endpoint } from './endpoint';
import { count, diffPreview, listPage, listQuery, summaryPreview } from './values';

const entityName = z
  .string()
  .min(1)
  .max(1024)
  .optional()
  .describe(`${DEFAULT_ENTITY} stands for each without a quota of its own.`);

export const quota = z
  .strictObject({
    user: entityName,
    clientId: entityName,
    ip: entityName,
    limits: z
      .partialRecord(z.enum(quotaKeys), z.number().positive().nullable())
      .describe('Null removes a limit.'),
  })
  .refine(
    ({ user, clientId, ip }) => (ip === undefined) !== ((user ?? clientId) === undefined),
    'Give a user, a client id or both, or else an address.',
  );

const cluster = '/clusters/{cluster}';
const scramUser = `${cluster}/scram-users/{user}`;
const mechanism = z.enum(scramMechanisms).default('SCRAM-SHA-512');

export const quotaEndpoints = {
  'quota.list': {
    method: 'GET',
    path: `${cluster}/quotas`,
    summary: 'Limits on what clients may use',
    role: 'viewer',
    scope: 'path',
    facet: 'quotas',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: listQuery,
    response: z.object({ quotas: z.array(quota), ...listPage }),
  },
  'quota.set': {
    method: 'PATCH',
    path: `${cluster}/quotas`,
    summary: 'Set or remove limits of a user, a client id or an address',
    role: 'admin',
    scope: 'path',
    facet: 'quotas',
    changes: 'cluster',
    payloads: 'none',
    audit: 'quota.set',
    reversible: true,
    body: quota,
    preview: diffPreview,
  },
  'scramUser.list': {
    method: 'GET',
    path: `${cluster}/scram-users`,
    summary: 'Who can log in to the cluster with SCRAM',
    role: 'admin',
    scope: 'path',
    facet: 'scramUsers',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: listQuery,
    response: z.object({
      users: z.array(z.object({ name: z.string(), mechanism: z.enum(scramMechanisms), iterations: count })),
      ...listPage,
    }),
  },
  'scramUser.set': {
    method: 'PUT',
    path: scramUser,
    summary: 'Create a SCRAM user, or replace its password',
    role: 'admin',
    scope: 'path',
    facet: 'scramUsers',
    changes: 'cluster',
    payloads: 'none',
    audit: 'scramUser.set',
    reversible: true,
    body: z.strictObject({ mechanism, password: z.string().min(1).max(1024) }),
    preview: summaryPreview,
  },
  'scramUser.delete': {
    method: 'DELETE',
    path: scramUser,
    summary: 'Delete a SCRAM user’s password',
    role: 'admin',
    scope: 'path',
    facet: 'scramUsers',
    changes: 'cluster',
    payloads: 'none',
    audit: 'scramUser.delete',
    query: z.strictObject({ mechanism }),
    preview: summaryPreview,
  },
} as const satisfies Record<string, Endpoint>;
