import type { Identity } from '@/lib/access/gate';
import type { AuditEntry } from '@/lib/model/api/audit';
import type { Endpoint } from '@/lib/model/api/endpoint';
import { type EndpointName, endpoints } from '@/lib/model/api/endpoints';
import type { ErrorBody } from '@/lib/model/api/values';
import { unmaskingOf } from '@/lib/model/grants';
import type { Collector } from '@/lib/monitor/collecting/collector';
import { effectOf } from '@/lib/support/refusal';
import type { LiveFeed } from './live-feed';
import type { Change } from './operation';
import { type Read, ReadTrail, selectionOf, withoutSought } from './read-trail';
import { MAX_REASON_LENGTH } from './request';
import type { Services } from './services';

export const STRANGER: Identity = { user: 'unknown', via: 'password', grants: [] };

export interface EndedCall {
  name: EndpointName;
  url: string;
  params: Record<string, string>;
  address: string | null;
  identity: Identity | undefined;
  change: Change;
  failure?: { status: number; body: ErrorBody };
}

const MAX_NAME_LENGTH = 1000;
const STRANGER_GAP_MS = 1000;

function resultOf({ name, failure }: EndedCall): Pick<AuditEntry, 'outcome' | 'error'> {
  if (!failure) return { outcome: 'done', error: null };
  const { code, message } = failure.body.error;
  // Parsers and encoders quote what they refuse, so only the place is kept.
  const quotes = code === 'invalid_request' && endpoints[name].payloads === 'taken' && message.includes(': ');
  return {
    outcome: effectOf(code) ?? (failure.status < 500 ? 'refused' : 'failed'),
    error: quotes ? `${message.split(': ')[0]}: It is not valid.` : message,
  };
}

/** Makes an action known: to the audit trail, the charts and the open pages. */
export class Auditor {
  private strangerAtMs = 0;
  private readonly reads = new ReadTrail();

  constructor(
    private readonly services: Services<Collector>,
    private readonly live: LiveFeed,
  ) {}

  /** Who looked at which messages. It comes before the first of them is sent. */
  async recordRead(read: Read, { grants }: Identity, address: string | null): Promise<void> {
    if (!this.reads.isNews(read)) return;
    const { audit, masks, onError } = this.services;
    const { user, name, params, query } = read;
    const { cluster = '', ...target } = params;
    const others = ((query.also ?? []) as string[]).map((place) => place.split(/\/(.*)/s));
    const unmasked = [[cluster, target.topic], ...others]
      .map(([cluster = '', topic = '']) => ({ cluster, topic }))
      .some((place) => masks.of(place) && (query.unmask ?? unmaskingOf(grants, place) === 'always'));
    const selection = selectionOf(query);
    await audit
      .record({
        user,
        via: 'api',
        address,
        action: name,
        cluster,
        target,
        reason: (query.unmask as string | undefined) ?? null,
        outcome: 'done',
        error: null,
        after: unmasked ? { ...withoutSought(selection), unmasked } : selection,
      })
      .catch(onError);
    this.live.announce();
  }

  async record(call: EndedCall): Promise<void> {
    const { audit, clusters, onError } = this.services;
    const { name, url, params, address, identity, change } = call;
    const { changes, audit: auditName }: Endpoint = endpoints[name];
    const action = auditName ?? name;
    // The path of a refused call is unchecked, and may be huge.
    const { cluster = null, ...named } = Object.fromEntries(
      Object.entries(params).map(([key, value]) => [key, value.slice(0, MAX_NAME_LENGTH)]),
    );
    const target = { ...named, ...change.target };
    const user = change.user ?? identity?.user;
    if (user === undefined) {
      // Strangers must not be able to push real entries out of the trail.
      if (Date.now() - this.strangerAtMs < STRANGER_GAP_MS) return;
      this.strangerAtMs = Date.now();
    }
    const result = resultOf(call);
    const collector = cluster === null ? undefined : clusters.get(cluster)?.collector;
    if (result.outcome !== 'refused') collector?.invalidate();
    if (result.outcome === 'done' && (changes === 'cluster' || changes === 'destination'))
      collector?.markAction(action, target, change.after);
    // The action has happened, and a full disk must not stop the ones that would free it.
    await audit
      .record({
        user: user ?? STRANGER.user,
        via: 'api',
        address,
        action,
        cluster,
        reason: new URL(url).searchParams.get('reason')?.slice(0, MAX_REASON_LENGTH) ?? null,
        ...result,
        ...change,
        target,
      })
      .catch(onError);
    this.live.announce(cluster ?? undefined);
  }
}
