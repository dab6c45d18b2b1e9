/** Apart from the clients of LDAP and OpenID Connect, which load only where they are set up. */
import { z } from 'zod';
import { grantsByGroup } from '@/lib/model/grant-schema';
import { isLoopback } from './local';

export const ldapSettings = z
  .strictObject({
    url: z.url({ protocol: /^ldaps?$/, error: 'Use a URL such as ldaps://ldap.example.com.', abort: true }),
    startTls: z.boolean().default(false),
    /** PEM text: the configuration's path is read at the start. */
    tls: z.strictObject({ ca: z.string() }).optional(),
    /** The account that looks people up. Without one, the search is anonymous. */
    bindDn: z.string().optional(),
    bindPassword: z.string('Use text, in quotes if it looks like a number.').optional(),
    userBase: z.string('Give the DN under which people are found.'),
    userFilter: z.string().includes('{name}', 'It must hold {name}.').default('(uid={name})'),
    nameAttribute: z.string().default('uid'),
    groupBase: z.string('Give the DN under which groups are found.'),
    groupFilter: z
      .string()
      .regex(/\{(dn|name)\}/, 'It must hold {dn} or {name}.')
      .default('(|(member={dn})(uniqueMember={dn})(memberUid={name}))'),
    /** By a group's `cn` or its DN. */
    groups: grantsByGroup,
  })
  .refine(({ url, startTls }) => url.startsWith('ldaps:') || startTls || isLoopback(new URL(url).hostname), {
    path: ['url'],
    error: 'Passwords would cross the network in the clear. Use ldaps://, or add startTls: true.',
  })
  .refine(({ bindDn, bindPassword }) => !bindDn === !bindPassword, 'Give bindDn and bindPassword together.');
export type LdapSettings = z.infer<typeof ldapSettings>;

export const oidcSettings = z.strictObject({
  /** For the button. */
  name: z.string().default('single sign-on'),
  issuer: z
    .url({ protocol: /^https?$/, error: 'Use the URL of the provider.', abort: true })
    .refine((url) => url.startsWith('https:') || isLoopback(new URL(url).hostname), 'Use an https URL.'),
  clientId: z.string('Use text, in quotes if it looks like a number.'),
  clientSecret: z.string().optional(),
  clientAuthMethod: z.enum(['client_secret_basic', 'client_secret_post']).optional(),
  scopes: z.array(z.string()).default(['openid', 'email', 'profile']),
  groupsClaim: z.string().default('groups'),
  groups: grantsByGroup,
});
export type OidcSettings = z.infer<typeof oidcSettings>;

/** Kept by the browser while it is with the provider. */
export const oidcAttempt = z.object({ state: z.string(), nonce: z.string(), verifier: z.string() });
export type OidcAttempt = z.infer<typeof oidcAttempt>;
