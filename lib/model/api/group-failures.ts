/** For a cluster that keeps each group's retries and dead letters in topics of their own. */
import { z } from 'zod';
import type { Endpoint } from './endpoint';
import { count, figure, optionalText, summaryPreview } from './values';

const group = '/clusters/{cluster}/groups/{group}';
const onDeadLetters = {
  method: 'POST',
  role: 'operator',
  scope: 'named',
  facet: 'groupDeadLetters',
  changes: 'cluster',
  payloads: 'none',
  body: z.strictObject({ limit: z.int().min(1).optional().describe('Only so many, the oldest first.') }),
  preview: summaryPreview.extend({ messages: count }),
} as const;

export const groupFailureEndpoints = {
  'group.failures': {
    method: 'GET',
    path: `${group}/failures`,
    summary: 'A group’s retries and dead letters',
    role: 'viewer',
    scope: 'named',
    facet: 'groupDeadLetters',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: z.object({
      retryTopic: optionalText.describe('Where its retries are, once it has any.'),
      retriesDue: figure.describe('Those whose delay is over.'),
      deadLetterTopic: optionalText.describe('Where its dead letters are, once it has any.'),
      dead: figure.describe('Dead letters that were neither replayed nor dismissed.'),
    }),
  },
  'group.replayDead': {
    ...onDeadLetters,
    path: `${group}/dead-letters/replay`,
    summary: 'Deliver a group’s dead letters again, to that group alone',
    audit: 'group.replayDead',
    response: z.object({ replayed: count }),
    reversible: true,
  },
  'group.dismissDead': {
    ...onDeadLetters,
    path: `${group}/dead-letters/dismiss`,
    summary: 'Stop counting a group’s dead letters',
    audit: 'group.dismissDead',
  },
} as const satisfies Record<string, Endpoint>;
