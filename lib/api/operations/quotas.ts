import { diffOf } from '@/lib/model/diff';
import { quotaEntity, type ScramMechanism } from '@/lib/model/kafka-admin';
import type { ManagedCluster } from '@/lib/registry/managed-cluster';
import { Refusal } from '@/lib/support/refusal';
import { counted } from '@/lib/support/words';
import { paged, searchFor } from '../listing';
import { facet } from '../lookup';
import type { Operations } from '../operation';

async function hasPassword(
  managed: ManagedCluster,
  name: string,
  mechanism: ScramMechanism,
): Promise<boolean> {
  return (await facet(managed, 'scramUsers').list()).some(
    (user) => user.name === name && user.mechanism === mechanism,
  );
}

export const quotaOperations = {
  'quota.list': async ({ managed, query }) => {
    const matches = searchFor(query.search);
    const all = await facet(managed, 'quotas').list();
    const { page, ...rest } = paged(
      all.filter((quota) => matches(quotaEntity(quota))),
      query,
    );
    return { quotas: page, ...rest };
  },

  'quota.set': async ({ managed, body, change }) => {
    const quotas = facet(managed, 'quotas');
    const entity = quotaEntity(body);
    const before = (await quotas.list()).find((quota) => quotaEntity(quota) === entity)?.limits ?? {};
    const changes = diffOf(before, { ...before, ...body.limits });
    change.target = { quota: entity };
    return {
      preview: {
        summary: `This changes ${counted(changes.length, 'limit')} of ${entity}. Each broker applies a limit by itself.`,
        changes,
      },
      apply: () => quotas.set(body),
    };
  },

  'scramUser.list': async ({ managed, query }) => {
    const matches = searchFor(query.search);
    const all = await facet(managed, 'scramUsers').list();
    const { page, ...rest } = paged(
      all.filter(({ name }) => matches(name)),
      query,
    );
    return { users: page, ...rest };
  },

  'scramUser.set': async ({ managed, params: { user }, body: { mechanism, password } }) => ({
    preview: {
      summary: (await hasPassword(managed, user, mechanism))
        ? `This replaces the ${mechanism} password of ${user}. Clients with the old one fail at their next login.`
        : `This lets ${user} log in with ${mechanism}. ACLs decide what it may do.`,
    },
    apply: () => facet(managed, 'scramUsers').set(user, mechanism, password),
  }),

  'scramUser.delete': async ({ managed, params: { user }, query: { mechanism } }) => {
    if (!(await hasPassword(managed, user, mechanism)))
      throw new Refusal('not_found', `There is no ${mechanism} user "${user.slice(0, 300)}".`);
    return {
      preview: {
        summary: `${user} can no longer log in with ${mechanism}. Its open connections, ACLs and quotas stay.`,
      },
      apply: () => facet(managed, 'scramUsers').delete(user, mechanism),
    };
  },
} satisfies Partial<Operations>;
