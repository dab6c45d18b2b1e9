import { z } from 'zod';
import { topicScope } from '../topic-scope';
import type { Endpoint } from './endpoint';

export const ownership = z.strictObject({
  owner: z
    .string()
    .trim()
    .min(1)
    .max(100)
    .optional()
    .describe('A team or a person. Alerts can be routed by it.'),
  description: z.string().trim().min(1).max(500).optional(),
  runbook: z
    .url({ protocol: /^https?$/, error: 'Use an http or https URL.' })
    .max(1000)
    .optional(),
});
export type Ownership = z.infer<typeof ownership>;

export const ownerRule = ownership.extend(topicScope);
export type OwnerRule = z.infer<typeof ownerRule>;

const path = '/clusters/{cluster}/topics/{topic}/owner';

export const ownerEndpoints = {
  'owner.get': {
    method: 'GET',
    path,
    summary: 'A topic’s owner, description and runbook',
    role: 'viewer',
    scope: 'path',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: ownership,
  },
  'owner.set': {
    method: 'PUT',
    path,
    summary: 'Set a topic’s owner, description and runbook; what is left out comes from the configuration',
    role: 'operator',
    scope: 'path',
    facet: null,
    changes: 'console',
    payloads: 'none',
    audit: 'owner.set',
    body: ownership,
    response: ownership,
  },
} as const satisfies Record<string, Endpoint>;
