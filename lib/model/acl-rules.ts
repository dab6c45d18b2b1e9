/** What Kafka's authorizer makes of a set of ACLs. */
import { uniqBy } from 'es-toolkit';
import type { Acl } from './kafka-admin';

export interface AclPreset extends Pick<Acl, 'principal' | 'host' | 'pattern'> {
  as: 'producer' | 'consumer';
  topic: string;
  group?: string;
  transactionalId?: string;
}

/** Reading and writing each imply describing, so those need no rule. */
export function aclsOfPreset({ as, topic, group, transactionalId, ...who }: AclPreset): Acl[] {
  const operation = as === 'producer' ? 'write' : 'read';
  const resources = as === 'producer' ? { topic, transactionalId } : { topic, group };
  return Object.entries(resources).flatMap(([type, resourceName]) =>
    resourceName === undefined
      ? []
      : { ...who, permission: 'allow', operation, resourceType: type as Acl['resourceType'], resourceName },
  );
}

export function coversTopic({ resourceType, resourceName, pattern }: Acl, topic: string): boolean {
  if (resourceType !== 'topic') return false;
  return pattern === 'prefixed'
    ? topic.startsWith(resourceName)
    : resourceName === topic || resourceName === '*';
}

export interface Access extends Pick<Acl, 'principal' | 'host'> {
  allowed: boolean;
  /** The rule that decides it. */
  rule: Acl;
}

/** One entry for each principal and host that a rule names. A denial beats any permission. */
export function accessTo(acls: Acl[], topic: string, operation: 'read' | 'write'): Access[] {
  const rules = acls.filter((acl) => coversTopic(acl, topic) && [operation, 'all'].includes(acl.operation));
  return uniqBy(rules, ({ principal, host }) => `${host} ${principal}`).map((own) => {
    const { principal, host } = own;
    const denial = rules.find(
      (acl) =>
        acl.permission === 'deny' &&
        [principal, 'User:*'].includes(acl.principal) &&
        [host, '*'].includes(acl.host),
    );
    return { principal, host, allowed: !denial, rule: denial ?? own };
  });
}

export function aclInWords({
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
