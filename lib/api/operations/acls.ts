import { isEqual } from 'es-toolkit';
import { accessTo, aclInWords, aclsOfPreset, coversTopic } from '@/lib/model/acl-rules';
import type { Acl } from '@/lib/model/kafka-admin';
import { counted } from '@/lib/support/words';
import { paged, searchFor } from '../listing';
import { facet } from '../lookup';
import type { Operations } from '../operation';

const aclTarget = ({ principal, resourceName }: Acl): Record<string, string> => ({
  principal,
  resource: resourceName,
});

export const aclOperations = {
  'acl.list': async ({ managed, query }) => {
    const matches = searchFor(query.search);
    const { page, ...rest } = paged(
      (await facet(managed, 'acls').list()).filter((acl) => matches(aclInWords(acl))),
      query,
    );
    return { acls: page, ...rest };
  },

  'acl.create': ({ managed, body, change }) => {
    change.target = aclTarget(body);
    change.after = body;
    return facet(managed, 'acls').create(body);
  },

  'acl.delete': ({ managed, body, change }) => {
    change.target = aclTarget(body);
    const acls = facet(managed, 'acls');
    return {
      preview: { summary: `This removes the rule “${aclInWords(body)}”.` },
      apply: () => acls.delete(body),
    };
  },

  'acl.grant': async ({ managed, body, change }) => {
    const acls = facet(managed, 'acls');
    const existing = await acls.list();
    const missing = aclsOfPreset(body).filter((acl) => !existing.some((each) => isEqual(each, acl)));
    const isFirst = !existing.some((acl) => coversTopic(acl, body.topic));
    const lockOut = isFirst
      ? ' The topic has no rule yet, so clients that rely on allow.everyone.if.no.acl.found lose their access.'
      : '';
    change.target = { principal: body.principal, resource: body.topic };
    return {
      preview: { summary: `This adds ${counted(missing.length, 'rule')}.${lockOut}`, acls: missing },
      async apply() {
        for (const acl of missing) await acls.create(acl);
      },
    };
  },

  'acl.access': async ({ managed, query: { topic } }) => {
    const acls = await facet(managed, 'acls').list();
    const node = [...managed.collector.view.nodes.values()].find(({ snapshot }) => snapshot.up);
    const settings = await managed.cluster.nodeConfig
      ?.describe(Number(node?.snapshot.id))
      .catch(() => undefined);
    return {
      read: accessTo(acls, topic, 'read'),
      write: accessTo(acls, topic, 'write'),
      superUsers: settings?.find(({ name }) => name === 'super.users')?.value?.split(';') ?? null,
      unguarded: !acls.some((acl) => coversTopic(acl, topic)),
    };
  },
} satisfies Partial<Operations>;
