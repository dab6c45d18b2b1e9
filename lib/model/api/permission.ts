import { allows, allowsSome, type Grant, type Role, type Scope } from '../grants';
import type { EndpointName } from './endpoints';
import { routes } from './routes';

/** Why the grants do not allow a call with these parameters in its path, or null. */
export function whyForbidden(grants: readonly Grant[], name: EndpointName, params: Scope): string | null {
  const { path, role, scope } = routes[name];
  if (role === 'anyone') return null;
  const cluster = path.includes('{cluster}') ? params.cluster : undefined;
  const namesTopic = /\{(topic|queue|exchange|connection)\}/.test(path);
  // A page may ask about a topic that its user has yet to pick.
  if (scope === 'visible' || scope === 'named' || (namesTopic && params.topic === undefined))
    return allowsSome(grants, role, cluster)
      ? null
      : `This needs the ${role} role${cluster ? ' on this cluster' : ''}.`;
  return whyLacking(grants, role, { cluster, topic: namesTopic ? params.topic : undefined });
}

export function whyLacking(grants: readonly Grant[], role: Role, scope: Scope): string | null {
  if (allows(grants, role, scope)) return null;
  if (!allowsSome(grants, role)) return `This needs the ${role} role.`;
  const { cluster, topic } = scope;
  const where =
    topic !== undefined
      ? `the topic ${topic.slice(0, 300)}`
      : cluster !== undefined
        ? 'the whole cluster'
        : 'all clusters and topics';
  return `This needs the ${role} role on ${where}.`;
}

interface ReadOnlyState {
  console: boolean;
  /** The name of the cluster in the path, if it is read-only. */
  cluster: string | undefined;
  signedIn: boolean;
}

/** Why read-only mode does not allow a call, or null. */
export function whyReadOnly(name: EndpointName, readOnly: ReadOnlyState): string | null {
  const { changes } = routes[name];
  if (changes === 'nothing' || changes === 'signIn' || (changes === 'accounts' && readOnly.signedIn))
    return null;
  if (readOnly.console) return 'This console is read-only.';
  const changesCluster = changes === 'cluster' || changes === 'traffic';
  return changesCluster && readOnly.cluster !== undefined
    ? `The cluster ${readOnly.cluster} is read-only.`
    : null;
}
