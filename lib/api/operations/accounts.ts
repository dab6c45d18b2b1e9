import type { Grant } from '@/lib/model/grants';
import { Refusal } from '@/lib/support/refusal';
import { findCluster } from '../lookup';
import type { Operations } from '../operation';
import type { Services } from '../services';

const DAY_MS = 86_400_000;

const iso = (ms: number): string => new Date(ms).toISOString();
const byName = (a: { name: string }, b: { name: string }): number => a.name.localeCompare(b.name);

/** A misspelt cluster would grant nothing, in silence. */
function checked(services: Services, grants: Grant[]): Grant[] {
  for (const id of grants.flatMap(({ clusters = [] }) => clusters)) findCluster(services, id);
  return grants;
}

export const accountOperations = {
  'user.list': ({ services }) => ({
    users: services.gate.users.all
      .map(({ name, grants, createdAtMs }) => ({ name, grants, createdAt: iso(createdAtMs) }))
      .sort(byName),
  }),

  'user.create': ({ services, body: { name, password, grants }, change }) => {
    change.target = { user: name };
    change.after = { grants };
    return services.gate.users.create(name, password, checked(services, grants));
  },

  'user.update': async ({ services, params: { user }, body: { password, grants }, identity, change }) => {
    const { gate } = services;
    const before = gate.users.get(user).grants;
    change.before = { grants: before };
    change.after = { grants: grants ?? before, newPassword: password !== undefined };
    if (grants) await gate.users.update(user, { grants: checked(services, grants) });
    if (password !== undefined) await gate.setPassword(user, password, identity);
  },

  'user.delete': async ({ services: { gate }, params, change }) => {
    change.before = { grants: gate.users.get(params.user).grants };
    await gate.users.delete(params.user);
    await gate.signIns.end(({ user }) => user === params.user);
  },

  'token.list': ({ services }) => ({
    tokens: services.gate.tokens.all
      .map(({ name, grants, createdBy, createdAtMs, expiresAtMs }) => ({
        name,
        grants,
        createdBy,
        createdAt: iso(createdAtMs),
        expiresAt: expiresAtMs === null ? null : iso(expiresAtMs),
      }))
      .sort(byName),
  }),

  'token.create': async ({ services, body: { name, grants, expiresInDays }, identity, change }) => {
    change.target = { token: name };
    change.after = { grants, expiresInDays };
    const { secret } = await services.gate.tokens.create({
      name,
      grants: checked(services, grants),
      expiresAtMs: expiresInDays === undefined ? null : Date.now() + Math.round(expiresInDays * DAY_MS),
      createdBy: identity.user,
    });
    return { secret };
  },

  'token.revoke': async ({ services, params, change }) => {
    change.before = { grants: (await services.gate.tokens.revoke(params.token)).grants };
  },

  'signIn.list': ({ services, identity }) => ({
    signIns: services.gate.signIns.live().map(({ id, user, address, browser, createdAtMs, expiresAtMs }) => ({
      id,
      user,
      address,
      browser,
      createdAt: iso(createdAtMs),
      expiresAt: iso(expiresAtMs),
      current: id === identity.signInId,
    })),
  }),

  'signIn.revoke': ({ services: { gate }, params, change }) => {
    const signIn = gate.signIns.live().find(({ id }) => id === params.id);
    if (!signIn) throw new Refusal('not_found', 'That sign-in has ended already.');
    change.target = { user: signIn.user };
    return gate.signIns.end(({ id }) => id === params.id);
  },
} satisfies Partial<Operations>;
