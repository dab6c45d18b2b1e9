import type { Identity } from '@/lib/access/gate';
import type { EventOf, PreviewOf } from '@/lib/model/api/client';
import type { ParamsOf, Parsed } from '@/lib/model/api/endpoint';
import type { EndpointName, Endpoints } from '@/lib/model/api/endpoints';
import type { LiveFeed } from './live-feed';
import type { Binding } from './previews';
import type { ManagedCluster } from '@/lib/registry/managed-cluster';
import type { Services } from './services';

/** A request that has been validated and allowed. */
export interface Call<Name extends EndpointName> {
  params: ParamsOf<Endpoints[Name]> &
    (Endpoints[Name]['path'] extends `${string}{${'queue' | 'exchange' | 'connection'}}${string}`
      ? { topic: string }
      : unknown);
  query: Parsed<Endpoints[Name], 'query'>;
  body: Endpoints[Name] extends { upload: true }
    ? AsyncIterable<Uint8Array>
    : Parsed<Endpoints[Name], 'body'>;
  /** The cluster that the path names. */
  managed: Endpoints[Name]['path'] extends `/clusters/{cluster}${string}` ? ManagedCluster : undefined;
  identity: Identity;
  headers: Headers;
  address: string | null;
  /** With only the clusters and topics that the caller may see. */
  services: Services;
  live: LiveFeed;
  /** Aborts when the caller goes away. */
  signal: AbortSignal;
  /** What the audit trail should say of the change. It must hold no payload and no secret. */
  change: Change;
  /** For a call with a preview: `binding.pin(look)` keeps what the preview saw for the real call. */
  binding: Binding;
  setCookie(this: void, header: string): void;
  /** Cleans up after the call, however it ends. */
  defer(cleanUp: () => Promise<void>): void;
}

export interface Change {
  /** Who the call has shown its caller to be. */
  user?: string;
  /** What was acted on, where the path does not name it. */
  target?: Record<string, string>;
  before?: unknown;
  after?: unknown;
}

export interface Download {
  filename: string;
  contentType: string;
  chunks: AsyncIterable<string | Uint8Array>;
}

type Answer<Name extends EndpointName> = Endpoints[Name] extends { events: unknown }
  ? AsyncIterable<EventOf<Name>>
  : Endpoints[Name] extends { download: true }
    ? Download
    : Endpoints[Name] extends { redirect: true }
      ? string
      : Parsed<Endpoints[Name], 'response', void>;

type Handler<Name extends EndpointName, Result> = (call: Call<Name>) => Result | Promise<Result>;

/** A destructive call is planned first. A dry run stops there; otherwise the plan is audited as `before`. */
export interface Plan<Name extends EndpointName> {
  /** A function where it is too costly to work out for any but a dry run. */
  preview: PreviewOf<Name> | (() => Promise<PreviewOf<Name>>);
  /** This time nothing is lost, so it needs no second person's approval. */
  harmless?: boolean;
  apply(): Promise<Answer<Name>>;
}

export type Operation<Name extends EndpointName> = Handler<
  Name,
  Endpoints[Name] extends { preview: unknown } ? Plan<Name> : Answer<Name>
>;

export type Operations = { [Name in EndpointName]: Operation<Name> };
