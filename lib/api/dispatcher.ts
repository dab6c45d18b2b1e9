import { isDeepStrictEqual } from 'node:util';
import type { Identity } from '@/lib/access/gate';
import { requireSameOrigin } from '@/lib/access/origin';
import { type Endpoint, isIrreversible } from '@/lib/model/api/endpoint';
import { type EndpointName, endpoints } from '@/lib/model/api/endpoints';
import { whyReadOnly } from '@/lib/model/api/permission';
import { Refusal } from '@/lib/support/refusal';
import type { Collector } from '@/lib/monitor/collecting/collector';
import type { ManagedCluster } from '@/lib/registry/managed-cluster';
import { Auditor, type EndedCall, STRANGER } from './auditor';
import { authorizePath, authorizeReach, trimAnswer, visibleTo } from './authorize';
import { BodyRoom, type BodyShare } from './body-room';
import { describeError } from './errors';
import type { LiveFeed } from './live-feed';
import { facet, findCluster } from './lookup';
import type { Call, Change, Download } from './operation';
import { operations } from './operations';
import { type Binding, Previews } from './previews';
import { departureOf, fullQuery, readBody, readQuery } from './request';
import type { Services } from './services';
import { type Audience, Streams } from './streams';

export interface Arrival {
  request: Request;
  params: Record<string, string>;
  address: string | null;
  /** A repeat for a live page, which shows the latest sample and asks for no newer one. */
  watched: boolean;
  /** For a call that is made again, now that a second person has approved it. */
  approved?: { by: string; body: unknown; binding: Binding };
}

/** What is known of a call so far, for its audit entry. */
interface Trail {
  identity?: Identity;
  dryRun?: boolean;
  change: Change;
  cookies: string[];
  bodyShare: BodyShare;
  cleanUps: (() => Promise<void>)[];
}

const querySchemas = new Map(
  Object.entries(endpoints).map(([name, endpoint]) => [name, fullQuery(endpoint)]),
);

const seeOther = (location: string): Response => new Response(null, { status: 303, headers: { location } });

/** A long call ends with its cluster, as it does when its caller goes away. */
function untilDetached(departure: AbortSignal, { detached }: ManagedCluster): AbortSignal {
  const either = new AbortController();
  departure.addEventListener('abort', () => either.abort());
  detached.addEventListener('abort', () => either.abort(), { signal: either.signal });
  return departure.aborted ? departure : either.signal;
}

/** The one way to an operation: it identifies, authorises, validates, runs and audits each call. */
export class Dispatcher {
  private readonly streams: Streams;
  private readonly auditor: Auditor;
  private readonly bodyRoom = new BodyRoom();
  private readonly previews = new Previews();

  constructor(
    private readonly services: Services<Collector>,
    private readonly live: LiveFeed,
  ) {
    this.streams = new Streams(services.onError);
    this.auditor = new Auditor(services, live);
  }

  async dispatch(name: EndpointName, arrival: Arrival): Promise<Response> {
    const trail: Trail = { change: {}, cookies: [], bodyShare: this.bodyRoom.share(), cleanUps: [] };
    const { audit: auditName, redirect }: Endpoint = endpoints[name];
    const audited = auditName !== null;
    const { request, params, address } = arrival;
    const audit = (failure?: EndedCall['failure']): Promise<void> => {
      const { identity, change } = trail;
      return this.auditor.record({
        name,
        url: request.url,
        params,
        address,
        identity,
        change,
        failure,
      });
    };
    try {
      const response = await this.run(name, arrival, trail);
      if (audited && !trail.dryRun) await audit();
      for (const cookie of trail.cookies) response.headers.append('set-cookie', cookie);
      return response;
    } catch (error) {
      const { status, body } = describeError(error, this.services.onError);
      // A page's repeats and first paint come from within, and have no address.
      const forbiddenRead = status === 403 && trail.identity && address !== null;
      if (audited ? !trail.dryRun : forbiddenRead) await audit({ status, body });
      if (!redirect || arrival.watched) return Response.json(body, { status });
      if (status === 503) this.services.onError(error);
      return seeOther(`${this.services.basePath}/login?problem=${body.error.code}`);
    } finally {
      trail.bodyShare.release();
      for (const cleanUp of trail.cleanUps) await cleanUp().catch(this.services.onError);
    }
  }

  private async run(name: EndpointName, arrival: Arrival, trail: Trail): Promise<Response> {
    const { request, params, address, watched, approved } = arrival;
    const endpoint: Endpoint = endpoints[name];
    const { headers } = request;
    const signal = departureOf(request);
    requireSameOrigin(request.method, headers, this.services.publicUrl);
    const identity =
      endpoint.role === 'anyone' ? STRANGER : (trail.identity = this.services.gate.require(headers));
    authorizePath(identity.grants, name, params);
    const services = visibleTo(identity.grants, this.services);
    if (watched && (!endpoint.response || endpoint.watchable === false))
      throw new Refusal('invalid_request', 'Streams, files and pages of messages cannot be watched.');

    const managed = params.cluster === undefined ? undefined : findCluster(services, params.cluster);
    const { dryRun, seen, ...query } = readQuery(querySchemas.get(name)!, new URL(request.url).searchParams);
    trail.dryRun = dryRun === true;
    delete query.reason;
    const readOnly = whyReadOnly(name, {
      console: services.readOnly,
      cluster: managed?.readOnly ? managed.name : undefined,
      signedIn: identity.via !== 'local',
    });
    if (readOnly && !dryRun) throw new Refusal('forbidden', readOnly);
    if (managed && endpoint.facet) facet(managed, endpoint.facet);
    const body = approved ? approved.body : await readBody(endpoint, request, trail.bodyShare);
    const asked = { user: identity.user, name, params, query, body };
    const binding =
      approved?.binding ?? this.previews.bind(asked, dryRun ? undefined : (seen as string | undefined));
    // A preview states what will be lost, so it needs the figures of this moment.
    if (endpoint.preview) managed?.collector.invalidate();
    // A stream of publishes would otherwise wait for a sample each.
    if (endpoint.changes !== 'traffic') await managed?.collector.settle({ eager: !watched, attended: true });

    const call = {
      params,
      query,
      body,
      managed,
      identity,
      headers,
      address,
      services,
      live: this.live,
      signal:
        managed && (endpoint.events ?? endpoint.download ?? endpoint.upload)
          ? untilDetached(signal, managed)
          : signal,
      change: trail.change,
      binding,
      defer: (cleanUp: () => Promise<void>) => trail.cleanUps.push(cleanUp),
      setCookie: (header: string) => trail.cookies.push(header),
    };
    // A body may take minutes to arrive.
    const audience = this.audience(identity, headers, signal, managed);
    audience.recheck();
    authorizeReach(name, call);
    let answer = await (operations[name] as (call: object) => unknown)(call);
    if (endpoint.payloads === 'shown' && (dryRun || endpoint.audit === null)) {
      // A copy's preview shows a sample of what its body selects.
      const selection = (body as { selection?: Record<string, unknown> } | undefined)?.selection ?? query;
      await this.auditor.recordRead({ ...asked, query: selection }, identity, address);
    }
    if (endpoint.preview) {
      const plan = answer as {
        preview: object | (() => Promise<object>);
        harmless?: boolean;
        apply(): Promise<unknown>;
      };
      if (dryRun) {
        const preview =
          typeof plan.preview === 'function' ? ((await plan.preview()) as object) : plan.preview;
        const kept = endpoint.payloads === 'none' ? preview : undefined;
        return Response.json({ ...preview, seen: this.previews.remember(asked, kept, binding) });
      }
      if (!('before' in trail.change)) trail.change.before = binding.preview ?? plan.preview;
      if (approved) trail.change.target = { ...trail.change.target, approvedBy: approved.by };
      else if (managed?.requireApproval && isIrreversible(endpoint) && !plan.harmless)
        throw this.holdForApproval(name, arrival, call as unknown as Call<EndpointName>);
      answer = await plan.apply();
    }
    if (endpoint.events)
      return this.streams.events(answer as AsyncIterable<{ event: string; data: unknown }>, audience);
    if (endpoint.download) return this.streams.download(answer as Download, audience);
    if (endpoint.redirect) return seeOther(answer as string);
    return Response.json(trimAnswer(name, answer, identity.grants, params) ?? {}, {
      status: endpoint.status ?? 200,
    });
  }

  private holdForApproval(name: EndpointName, arrival: Arrival, call: Call<EndpointName>): Refusal {
    const { binding, body, identity, change } = call;
    if (!binding.isBound)
      return new Refusal(
        'invalid_request',
        'On this cluster a second person approves a preview of this. Make a dry run, and pass its `seen`.',
      );
    const { url, method, headers } = arrival.request;
    const { cluster = '', ...named } = arrival.params;
    return this.services.approvals.hold({
      action: endpoints[name].audit ?? name,
      cluster,
      target: { ...named, ...change.target },
      request: body ?? null,
      preview: binding.preview as Record<string, unknown>,
      user: identity.user,
      reason: new URL(url).searchParams.get('reason'),
      authorize: (other) => {
        authorizePath(other.grants, name, arrival.params);
        authorizeReach(name, { ...call, identity: other });
      },
      run: (by) =>
        this.dispatch(name, {
          ...arrival,
          request: new Request(url, { method, headers }),
          approved: { by, body, binding: binding.renewed() },
        }),
    });
  }

  private audience(
    identity: Identity,
    headers: Headers,
    signal: AbortSignal,
    managed?: ManagedCluster,
  ): Audience {
    const recheck = (): void => {
      managed?.detached.throwIfAborted();
      if (
        identity !== STRANGER &&
        !isDeepStrictEqual(this.services.gate.require(headers).grants, identity.grants)
      )
        throw new Refusal('forbidden', 'Your roles have changed. Try again.');
    };
    return { user: identity.user, signal, recheck };
  }
}
