import { duration } from '@/lib/support/words';
import { matchesPattern } from './names';
import { withNamespace } from './queue-names';

/** Each includes those before it. A viewer sees figures but no payloads. */
export const roles = ['viewer', 'reader', 'operator', 'admin'] as const;
export type Role = (typeof roles)[number];

/** A role, limited to some clusters and to topics that match some patterns. What is left out is not limited. */
export interface Grant {
  role: Role;
  clusters?: string[];
  topics?: string[];
  /** The right to see masked fields, on giving a reason. */
  unmask?: boolean;
  /** When the role ends, in ISO 8601. `allows` does not look at this, so pass it grants from `inForce`. */
  expiresAt?: string;
}

const endOf = ({ expiresAt }: Grant): number => (expiresAt === undefined ? Infinity : Date.parse(expiresAt));

/** Those that have not expired. */
export function inForce(grants: readonly Grant[]): Grant[] {
  return grants.filter((grant) => endOf(grant) > Date.now());
}

/** When the first of them expires, or Infinity. */
export function firstExpiryMs(grants: readonly Grant[]): number {
  return Math.min(...grants.map(endOf));
}

/** Without a topic this is the whole cluster, and without a cluster the whole console. */
export interface Scope {
  cluster?: string;
  topic?: string;
}

/** Whether the role is held on all of the scope. */
export function allows(grants: readonly Grant[], role: Role, { cluster, topic }: Scope = {}): boolean {
  return grants.some(
    (held) =>
      includesRole(held.role, role) &&
      (!held.clusters || (cluster !== undefined && held.clusters.includes(cluster))) &&
      (!held.topics ||
        (topic !== undefined &&
          held.topics.some((pattern) =>
            matchesPattern(pattern, pattern.endsWith('@/') ? withNamespace(topic) : topic),
          ))),
  );
}

/** Whether the role is held on any topic of the cluster, or of any cluster. */
export function allowsSome(grants: readonly Grant[], role: Role, cluster?: string): boolean {
  return grants.some(
    (held) =>
      includesRole(held.role, role) && (cluster === undefined || (held.clusters?.includes(cluster) ?? true)),
  );
}

export function unmaskingOf(grants: readonly Grant[], scope: Scope): 'always' | 'withReason' | 'never' {
  if (allows(grants, 'admin', scope)) return 'always';
  const unmasking = grants.filter(({ unmask }) => unmask);
  return allows(unmasking, 'reader', scope) ? 'withReason' : 'never';
}

function includesRole(held: Role, needed: Role): boolean {
  return roles.indexOf(held) >= roles.indexOf(needed);
}

export function describeGrant(grant: Grant): string {
  const { role, clusters, topics, unmask, expiresAt } = grant;
  const leftMs = endOf(grant) - Date.now();
  const lifetime = expiresAt && (leftMs > 0 ? `for another ${duration(leftMs)}` : '(expired)');
  return [
    role,
    topics && `of ${topics.join(', ')}`,
    clusters && `on ${clusters.join(', ')}`,
    unmask && 'with the right to unmask',
    lifetime,
  ]
    .filter(Boolean)
    .join(' ');
}
