import { z } from 'zod';
import { type Gate, readCookie, SIGN_IN_COOKIE } from '@/lib/access/gate';
import type { Oidc } from '@/lib/access/oidc';
import { oidcAttempt } from '@/lib/access/provider-settings';
import { pageAfterLogin } from '@/lib/model/api/accounts';
import { invalidField, Refusal } from '@/lib/support/refusal';
import type { Call, Operations } from '../operation';

const ATTEMPT_COOKIE = 'sluice-oidc';
const ATTEMPT_MS = 10 * 60_000;
const storedAttempt = oidcAttempt.extend({ next: z.string() });

type Caller = Pick<Call<'login.password'>, 'services' | 'headers' | 'address' | 'change' | 'setCookie'>;

async function signIn(
  { services, headers, address, change, setCookie }: Caller,
  user: string,
  groups: string[] | null = null,
): Promise<void> {
  const browser = headers.get('user-agent')?.slice(0, 300) ?? null;
  change.user = user;
  if (groups) change.after = { groups };
  setCookie(await services.gate.signIn({ user, groups, address, browser }, headers));
}

function oidcOf({ oidc }: Gate): Oidc {
  if (!oidc) throw new Refusal('unsupported', 'This console has no OIDC provider.');
  return oidc;
}

export const loginOperations = {
  'login.options': ({ services: { gate } }) => ({
    passwords: gate.users.all.length > 0 || gate.ldap !== undefined,
    provider: gate.oidc?.settings.name ?? null,
  }),

  'login.password': async (call) => {
    const { gate } = call.services;
    const { name, password } = call.body;
    // What is not a user's name may be a password in the wrong field.
    if (gate.users.find(name)) call.change.target = { user: name };
    const person = await gate.logIn(name, password, call.address);
    if (!person) throw new Refusal('unauthenticated', 'The name or the password is wrong.');
    await signIn(call, person.user, person.groups);
  },

  'login.firstAdmin': async (call) => {
    const { secret, name, password } = call.body;
    await call.services.gate.createFirstAdmin(secret, name, password);
    await signIn(call, name);
  },

  'login.reset': async (call) =>
    signIn(call, await call.services.gate.resetPassword(call.body.secret, call.body.password)),

  'login.startOidc': async ({ services: { gate }, query, headers, setCookie }) => {
    const { url, attempt } = await oidcOf(gate).start();
    const stored = new URLSearchParams({ ...attempt, next: pageAfterLogin(query.next) });
    setCookie(gate.cookie(ATTEMPT_COOKIE, stored.toString(), ATTEMPT_MS, headers));
    return url.href;
  },

  'login.oidc': async (call) => {
    const { services, headers, query, setCookie } = call;
    const oidc = oidcOf(services.gate);
    const stored = new URLSearchParams(readCookie(headers, ATTEMPT_COOKIE));
    const attempt = storedAttempt.safeParse(Object.fromEntries(stored)).data;
    if (!attempt)
      throw new Refusal('unauthenticated', 'The login took too long, or began in another browser.');
    setCookie(services.gate.cookie(ATTEMPT_COOKIE, '', 0, headers));
    const { user, groups } = await oidc.finish(
      `?${new URLSearchParams(query as Record<string, string>)}`,
      attempt,
    );
    await signIn(call, user, groups);
    return services.basePath + pageAfterLogin(attempt.next);
  },

  'session.get': ({ identity: { user, via, grants }, services: { readOnly, version } }) => ({
    user,
    via,
    grants,
    readOnly,
    version,
  }),

  'session.end': async ({ services: { gate }, identity, headers, setCookie }) => {
    await gate.signIns.end(({ id }) => id === identity.signInId);
    setCookie(gate.cookie(SIGN_IN_COOKIE, '', 0, headers));
  },

  'session.changePassword': async ({ services: { gate }, identity, body, address }) => {
    if (identity.via !== 'password')
      throw new Refusal('unsupported', 'Your password is not kept by this console.');
    if (!(await gate.isPassword(identity.user, body.current, address)))
      throw invalidField('current', 'That is not your password.');
    await gate.setPassword(identity.user, body.password, identity);
  },
} satisfies Partial<Operations>;
