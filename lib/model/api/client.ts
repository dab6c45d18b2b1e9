import type { z } from 'zod';
import type { EventsOf, ParamsOf, Parsed } from './endpoint';
import type { EndpointName, Endpoints, NamesWith } from './endpoints';
import { routes } from './routes';
import { encodeSegment } from './segment';
import type { ErrorBody } from './values';

export const API_ROOT = '/api/v1';

export type ResponseOf<Name extends EndpointName> = Parsed<Endpoints[Name], 'response', object>;
export type PreviewOf<Name extends EndpointName> = Parsed<Endpoints[Name], 'preview', never>;
/** A dry run's answer. Pass its `seen` with the real call, to do no more than this preview showed. */
export type DryRunOf<Name extends EndpointName> = PreviewOf<Name> & { seen: string };
export type EventOf<Name extends EndpointName> = EventsOf<Endpoints[Name]>;
export type QueryOf<Name extends EndpointName> = Partial<Parsed<Endpoints[Name], 'query', object>>;
export type BodyOf<Name extends EndpointName> = Endpoints[Name] extends { body: infer Schema }
  ? z.input<Schema>
  : Endpoints[Name] extends { upload: true }
    ? Blob
    : never;

/** The path's parameters by name, beside the query. */
export type Target<Name extends EndpointName> = ParamsOf<Endpoints[Name], string | number> & {
  query?: QueryOf<Name>;
  /** Why, for the audit trail. */
  reason?: string;
  dryRun?: boolean;
  seen?: string;
};

export type Call<Name extends EndpointName> = Target<Name> & { signal?: AbortSignal } & ([
    BodyOf<Name>,
  ] extends [never]
    ? unknown
    : { body: BodyOf<Name> });

/** The path and query of a call, without the base path. It is also what `live` watches. */
export function apiPath<Name extends EndpointName>(name: Name, target: Target<Name>): string {
  const params = target as Record<string, string | number>;
  const path = routes[name].path.replace(/\{(\w+)\}/g, (_, key: string) =>
    encodeSegment(String(params[key])),
  );
  const search = new URLSearchParams();
  const query = { ...target.query, reason: target.reason, dryRun: target.dryRun, seen: target.seen };
  for (const [key, value] of Object.entries(query)) {
    for (const item of [value ?? []].flat()) search.append(key, String(item));
  }
  return `${API_ROOT}${path}${search.size > 0 ? `?${search}` : ''}`;
}

export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly code: ErrorBody['error']['code'];
  readonly field: string | undefined;
  readonly approval: string | undefined;

  constructor(
    readonly status: number,
    { error }: ErrorBody,
  ) {
    super(error.message);
    this.code = error.code;
    this.field = error.field;
    this.approval = error.approval;
  }
}

export interface ApiClient {
  call<Name extends EndpointName>(name: Name, call: Call<Name>): Promise<ResponseOf<Name>>;
  /** What a destructive call would do. */
  preview<Name extends NamesWith<{ preview: unknown }>>(
    name: Name,
    call: Call<Name>,
  ): Promise<DryRunOf<Name>>;
}

/** `send` gets the result of `apiPath`, and puts the origin and the base path before it. */
export function createClient(send: (apiPath: string, init: RequestInit) => Promise<Response>): ApiClient {
  async function request<Name extends EndpointName, Answer>(name: Name, call: Call<Name>): Promise<Answer> {
    const { method } = routes[name];
    const { body } = call as { body?: unknown };
    const upload = body instanceof Blob;
    const response = await send(apiPath(name, call), {
      method,
      signal: call.signal,
      ...(upload && { body }),
      ...(!upload &&
        body !== undefined && {
          body: JSON.stringify(body),
          headers: { 'content-type': 'application/json' },
        }),
    });
    if (!response.ok) throw new ApiError(response.status, (await response.json()) as ErrorBody);
    return (await response.json()) as Answer;
  }
  return { call: request, preview: (name, call) => request(name, { ...call, dryRun: true }) };
}
