import { z } from 'zod';
import { grant, grantList } from '../grant-schema';
import { LEAST_PASSWORD_LENGTH } from './choices';
import type { Endpoint } from './endpoint';
import { optionalText, time } from './values';

const NAME_RULE = 'Use 1 to 64 letters, digits, dots, dashes, underscores or @.';
const name = z
  .string()
  .trim()
  .regex(/^\w[\w.@-]{0,63}$/, NAME_RULE);
/** The audit trail's words for people without an account. */
const RESERVED_NAMES = ['local', 'unknown', 'anonymous'];
const userName = name
  .toLowerCase()
  .refine((text) => !RESERVED_NAMES.includes(text), 'That name is reserved.');

const typed = z.string().max(1024);
const newPassword = typed.min(LEAST_PASSWORD_LENGTH, `Use at least ${LEAST_PASSWORD_LENGTH} characters.`);

export const session = z.object({
  user: z.string(),
  via: z
    .enum(['local', 'password', 'oidc', 'ldap', 'token'])
    .describe('`local` is whoever is at the machine, while the console needs no login.'),
  grants: z.array(grant),
  readOnly: z.boolean(),
  version: z.string(),
});
export type Session = z.infer<typeof session>;

const loginOptions = z.object({
  passwords: z.boolean().describe('Whether there are users with passwords, here or in a directory.'),
  provider: optionalText.describe('What the OIDC provider is called.'),
});
export type LoginOptions = z.infer<typeof loginOptions>;

const userRow = z.object({ name: z.string(), grants: z.array(grant), createdAt: time });
export type UserRow = z.infer<typeof userRow>;

const tokenRow = userRow.extend({ createdBy: z.string(), expiresAt: time.nullable() });

const signInRow = z.object({
  id: z.string(),
  user: z.string(),
  address: optionalText,
  browser: optionalText,
  createdAt: time,
  expiresAt: time,
  current: z.boolean().describe("Whether it is the asker's own."),
});

export const accountEndpoints = {
  'login.options': {
    method: 'GET',
    path: '/login',
    summary: 'The ways to sign in',
    role: 'anyone',
    scope: 'path',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: loginOptions,
  },
  'login.password': {
    method: 'POST',
    path: '/login',
    summary: 'Sign in with a password',
    role: 'anyone',
    scope: 'path',
    facet: null,
    changes: 'signIn',
    payloads: 'none',
    audit: 'login.password',
    body: z.strictObject({ name: typed.trim().toLowerCase(), password: typed }),
  },
  'login.firstAdmin': {
    method: 'POST',
    path: '/login/first-admin',
    summary: 'Create the first admin, with the secret of the link that the start printed',
    role: 'anyone',
    scope: 'path',
    facet: null,
    changes: 'signIn',
    payloads: 'none',
    audit: 'login.firstAdmin',
    body: z.strictObject({ secret: typed, name: userName, password: newPassword }),
  },
  'login.reset': {
    method: 'POST',
    path: '/login/reset',
    summary: 'Choose a password, with the secret of a link from `sluice reset-password`',
    role: 'anyone',
    scope: 'path',
    facet: null,
    changes: 'signIn',
    payloads: 'none',
    audit: 'login.reset',
    body: z.strictObject({ secret: typed, password: newPassword }),
  },
  'login.startOidc': {
    method: 'GET',
    path: '/login/oidc',
    summary: 'Send the browser to the OIDC provider',
    role: 'anyone',
    scope: 'path',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: z.strictObject({ next: z.string().optional() }),
    redirect: true,
  },
  'login.oidc': {
    method: 'GET',
    path: '/login/oidc/callback',
    summary: 'Where the OIDC provider sends the browser back',
    role: 'anyone',
    scope: 'path',
    facet: null,
    changes: 'signIn',
    payloads: 'none',
    audit: 'login.oidc',
    query: z.looseObject({}),
    redirect: true,
  },
  'session.get': {
    method: 'GET',
    path: '/session',
    summary: 'Who is asking',
    role: 'viewer',
    scope: 'visible',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: session,
  },
  'session.end': {
    method: 'DELETE',
    path: '/session',
    summary: 'Sign out',
    role: 'viewer',
    scope: 'visible',
    facet: null,
    changes: 'signIn',
    payloads: 'none',
    audit: 'session.end',
  },
  'session.changePassword': {
    method: 'PUT',
    path: '/session/password',
    summary: 'Change your own password, and end your other sign-ins',
    role: 'viewer',
    scope: 'visible',
    facet: null,
    changes: 'signIn',
    payloads: 'none',
    audit: 'session.changePassword',
    body: z.strictObject({ current: typed, password: newPassword }),
  },
  'user.list': {
    method: 'GET',
    path: '/users',
    summary: 'Users with passwords',
    role: 'admin',
    scope: 'path',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: z.object({ users: z.array(userRow) }),
  },
  'user.create': {
    method: 'POST',
    path: '/users',
    summary: 'Add a user. With the first one, the console starts to demand a login',
    role: 'admin',
    scope: 'path',
    facet: null,
    changes: 'accounts',
    payloads: 'none',
    audit: 'user.create',
    body: z.strictObject({ name: userName, password: newPassword, grants: grantList }),
    status: 201,
  },
  'user.update': {
    method: 'PATCH',
    path: '/users/{user}',
    summary: 'Change the roles of a user, or their password, which ends their sign-ins',
    role: 'admin',
    scope: 'path',
    facet: null,
    changes: 'accounts',
    payloads: 'none',
    audit: 'user.update',
    body: z.strictObject({ password: newPassword.optional(), grants: grantList.optional() }),
  },
  'user.delete': {
    method: 'DELETE',
    path: '/users/{user}',
    summary: 'Remove a user',
    role: 'admin',
    scope: 'path',
    facet: null,
    changes: 'accounts',
    payloads: 'none',
    audit: 'user.delete',
  },
  'token.list': {
    method: 'GET',
    path: '/tokens',
    summary: 'Tokens, without their secrets',
    role: 'admin',
    scope: 'path',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: z.object({ tokens: z.array(tokenRow) }),
  },
  'token.create': {
    method: 'POST',
    path: '/tokens',
    summary: 'Make a token for the API and the broker. Its secret is shown only here',
    role: 'admin',
    scope: 'path',
    facet: null,
    changes: 'accounts',
    payloads: 'none',
    audit: 'token.create',
    body: z.strictObject({
      name,
      grants: grantList,
      expiresInDays: z.number().positive().max(3650).optional(),
    }),
    status: 201,
    response: z.object({ secret: z.string() }),
  },
  'token.revoke': {
    method: 'DELETE',
    path: '/tokens/{token}',
    summary: 'Revoke a token',
    role: 'admin',
    scope: 'path',
    facet: null,
    changes: 'accounts',
    payloads: 'none',
    audit: 'token.revoke',
  },
  'signIn.list': {
    method: 'GET',
    path: '/sign-ins',
    summary: 'The browsers that are signed in, newest first',
    role: 'admin',
    scope: 'path',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: z.object({ signIns: z.array(signInRow) }),
  },
  'signIn.revoke': {
    method: 'DELETE',
    path: '/sign-ins/{id}',
    summary: 'Sign a browser out',
    role: 'admin',
    scope: 'path',
    facet: null,
    changes: 'accounts',
    payloads: 'none',
    audit: 'signIn.revoke',
  },
} as const satisfies Record<string, Endpoint>;

/** The page to show after a login. It comes from a URL, so it must not be able to name another site. */
export function pageAfterLogin(next: string | null | undefined): string {
  return next && /^\/(?![/\\])[!-~]{0,2000}$/.test(next) && !/\\|\/\/|(\.|%2e){2}/i.test(next.split('?')[0]!)
    ? next
    : '/';
}
