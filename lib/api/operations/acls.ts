import type { Acl } from '@/lib/model/kafka-admin';
import { paged, searchFor } from '../listing';
import { facet } from '../lookup';
import type { Operations } from '../operation';

function inWords({
  permission,
  principal,
  operation,
  resourceType,
  resourceName,
  pattern,
  host,
}: Acl): string {
  const resource = pattern === 'prefixed' ? `${resourceName}…` : resourceName;
  return `${principal} from ${host}: ${permission} ${operation} on ${resourceType} ${resource}`;
}

const aclTarget = ({ principal, resourceName }: Acl): Record<string, string> => ({
  principal,
  resource: resourceName,
});

export const aclOperations = {
  'acl.list': async ({ managed, query }) => {
    const matches = searchFor(query.search);
    const { page, ...rest } = paged(
      (await facet(managed, 'acls').list()).filter((acl) => matches(inWords(acl))),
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
      preview: { summary: `This removes the rule “${inWords(body)}”.` },
      apply: () => acls.delete(body),
    };
  },
} satisfies Partial<Operations>;
