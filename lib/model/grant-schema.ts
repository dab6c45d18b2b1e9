import { z } from 'zod';
import { time } from './api/values';
import { type Grant, roles } from './grants';
import { clusterId, limitTo } from './topic-scope';

export const grant = z.strictObject({
  role: z.enum(roles, `Use one of ${roles.join(', ')}.`),
  clusters: limitTo(clusterId),
  topics: limitTo(z.string().regex(/^[\w.#*%|:/@-]{1,512}$/, 'Use a topic’s name, with * for any text.')),
  unmask: z.boolean().optional().describe('The right to see masked fields, on giving a reason.'),
  expiresAt: time.optional().describe('When the role ends. Without this it lasts until it is taken away.'),
}) satisfies z.ZodType<Grant>;

/** As it is read back from a file. */
export const storedGrant = z.strictObject({
  role: z.enum(roles),
  clusters: z.array(z.string()).optional(),
  topics: z.array(z.string()).optional(),
  unmask: z.boolean().optional(),
  expiresAt: z.string().optional(),
}) satisfies z.ZodType<Grant>;

export const grantList = z.array(grant).min(1, 'Give at least one role.').max(50);

/** What the members of each group of a login provider may do: a role's name, or a list of limited roles. */
export const grantsByGroup = z.record(
  z.string(),
  z.preprocess(
    (value) => [value].flat().map((item) => (typeof item === 'string' ? { role: item } : item)),
    grantList,
  ),
);
