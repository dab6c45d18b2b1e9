import type { AuditAction } from '@/lib/model/audit-actions';
import type { Role } from '@/lib/model/grants';
import type { Caller } from '../../auth/caller';

interface Need {
  role: Role;
  action: AuditAction;
  /** `topic` is the one in the query. A route that asks for `some` topic shows only those that the caller sees. */
  on: 'topic' | 'some' | 'broker';
}

/** Most NSQ clients send no secret with a lookup, so `/lookup` answers anyone, and tells strangers nothing. */
const openRoutes = new Set(['GET /ping', 'GET /lookup']);

const change = (action: AuditAction): Need => ({ role: 'operator', action, on: 'topic' });
const list: Need = { role: 'viewer', action: 'topic.list', on: 'some' };
const unlisted: Need = { role: 'admin', action: 'broker.configure', on: 'broker' };

/** For both HTTP ports. */
const needs: Record<string, Need> = {
  'GET /info': list,
  'GET /stats': list,
  'GET /topics': list,
  'GET /nodes': list,
  'GET /channels': { role: 'viewer', action: 'topic.get', on: 'topic' },
  'GET /config/*': { role: 'viewer', action: 'node.get', on: 'broker' },
  'PUT /config/nsqlookupd_tcp_addresses': { role: 'admin', action: 'lookupd.register', on: 'broker' },
  'POST /pub': change('message.publish'),
  'POST /mpub': change('message.publish'),
  'POST /topic/create': change('topic.create'),
  'POST /topic/delete': change('topic.delete'),
  'POST /topic/empty': change('topic.empty'),
  'POST /topic/pause': change('topic.pause'),
  'POST /topic/unpause': change('topic.resume'),
  'POST /topic/tombstone': change('topic.tombstone'),
  'POST /channel/create': change('channel.create'),
  'POST /channel/delete': change('channel.delete'),
  'POST /channel/empty': change('channel.empty'),
  'POST /channel/pause': change('channel.pause'),
  'POST /channel/unpause': change('channel.resume'),
};

export function isOpenToAll(route: string): boolean {
  return openRoutes.has(route);
}

export function authorize(caller: Caller, route: string, query: URLSearchParams): void {
  if (isOpenToAll(route)) return;
  const { role, action, on } = needs[route] ?? unlisted;
  if (on === 'some' && caller.permissions.hasSomewhere(role)) return;
  const named = (name: string): string | undefined =>
    on === 'topic' ? (query.get(name) ?? undefined) : undefined;
  caller.require(role, { action, topic: named('topic'), channel: named('channel') });
}
