import { z } from 'zod';
import { topicPattern, topicScope } from '../topic-scope';
import type { Endpoint } from './endpoint';
import { message } from './messages';

const field = z
  .string()
  .max(256)
  .regex(
    /^[^\s.,;[\]*$"'][^.,;[\]*"']*(\[\*?\])*(\.[^\s.,;[\]*"'][^.,;[\]*"']*(\[\*?\])*)*$/,
    'Use names with dots between them, such as card, customer.email, key or headers.authorization.',
  );

export const maskRule = z.strictObject({
  ...topicScope,
  fields: z
    .array(field)
    .min(1, 'Name at least one field.')
    .max(100)
    .describe('Each is found at any depth, in any case, and in every item of a list.'),
  show: z
    .enum(['nothing', 'last4', 'hash'], 'Use nothing, last4 or hash.')
    .default('nothing')
    .describe('`hash` is keyed, and equal values give equal hashes in every topic.'),
});
export type MaskRule = z.infer<typeof maskRule>;

const listedRule = maskRule.extend({ name: z.string(), fromConfig: z.boolean() });
export type ListedMaskRule = z.infer<typeof listedRule>;

const rule = '/masking/rules/{name}';
const topic = '/clusters/{cluster}/topics/{topic}';

export const maskingEndpoints = {
  'mask.list': {
    method: 'GET',
    path: '/masking/rules',
    summary: 'The rules that mask personal data',
    role: 'admin',
    scope: 'path',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: z.object({ rules: z.array(listedRule) }),
  },
  'mask.save': {
    method: 'PUT',
    path: rule,
    summary: 'Add or replace a masking rule',
    role: 'admin',
    scope: 'path',
    facet: null,
    changes: 'accounts',
    payloads: 'none',
    audit: 'mask.save',
    body: maskRule,
  },
  'mask.delete': {
    method: 'DELETE',
    path: rule,
    summary: 'Remove a masking rule',
    role: 'admin',
    scope: 'path',
    facet: null,
    changes: 'accounts',
    payloads: 'none',
    audit: 'mask.delete',
  },
  'mask.reach': {
    method: 'GET',
    path: '/masking/reach',
    summary: 'The topics that a rule would cover',
    role: 'admin',
    scope: 'path',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: z.strictObject({
      clusters: z.array(z.string()).max(100).default([]),
      topics: z.array(topicPattern).max(100).default([]),
    }),
    response: z.object({
      topics: z.array(z.object({ cluster: z.string(), topic: z.string(), hasMessages: z.boolean() })),
    }),
  },
  'mask.try': {
    method: 'GET',
    path: `${topic}/masking/trial`,
    summary: 'Recent messages as a rule would show them',
    role: 'admin',
    scope: 'path',
    facet: 'log',
    changes: 'nothing',
    payloads: 'shown',
    audit: null,
    watchable: false,
    query: z.strictObject({ fields: z.array(field).max(100).default([]), show: maskRule.shape.show }),
    response: z.object({ messages: z.array(message) }),
  },
  'mask.get': {
    method: 'GET',
    path: `${topic}/masking`,
    summary: 'The fields of a topic that are masked, and whether the caller may see them',
    role: 'reader',
    scope: 'path',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: z.object({
      fields: z.array(z.string()),
      unmasking: z.enum(['always', 'withReason', 'never']),
    }),
  },
} as const satisfies Record<string, Endpoint>;
