import { Hono } from 'hono';
import { API_ROOT } from '@/lib/model/api/client';
import { type EndpointName, endpoints } from '@/lib/model/api/endpoints';
import { unescapeSegment } from '@/lib/model/api/segment';
import { queryFlag } from '@/lib/model/api/values';
import { Refusal } from '@/lib/support/refusal';
import type { Collector } from '@/lib/monitor/collecting/collector';
import { renderMetrics } from '@/lib/monitor/collecting/prometheus';
import { visibleTo } from './authorize';
import { type Arrival, Dispatcher } from './dispatcher';
import { describeError, parseInput } from './errors';
import { LiveFeed } from './live-feed';
import { openApiDocument } from './openapi';
import { withQualifiedName } from './qualified-names';
import type { Services } from './services';

type Origin = Pick<Arrival, 'address' | 'watched'>;

export interface Api {
  /** The request's path includes the base path. */
  fetch(request: Request, address: string | null): Promise<Response>;
  /** For a path without the base path, such as `apiPath` gives. */
  fetchInProcess(path: string, init?: RequestInit): Promise<Response>;
}

/** Everything that the server answers, other than pages. */
export function isApiPath(path: string): boolean {
  return /^\/(api(\/|$|\?)|(healthz|metrics|mcp)($|\?))/.test(path);
}

export function createApi(services: Services<Collector>): Api {
  const app = new Hono<{ Bindings: Origin }>({ strict: false }).basePath(services.basePath);
  const send = async (path: string, init: RequestInit | undefined, watched: boolean): Promise<Response> =>
    app.fetch(new Request(`http://localhost${services.basePath}${path}`, init), { address: null, watched });
  const live = new LiveFeed(services.registry, (path, headers) => send(path, { headers }, true));
  const dispatcher = new Dispatcher(services, live);

  for (const [name, { method, path }] of Object.entries(endpoints)) {
    app.on(method, API_ROOT + path.replace(/\{(\w+)\}/g, ':$1'), ({ req, env }) => {
      const params = Object.entries<string>(req.param()).map(
        ([key, value]) => [key, unescapeSegment(value)] as const,
      );
      return dispatcher.dispatch(name as EndpointName, {
        request: req.raw,
        params: withQualifiedName(Object.fromEntries(params), req.url),
        ...env,
      });
    });
  }

  app.get('/healthz', () => Response.json({ status: 'ok' }));
  let document: object | undefined;
  app.get(`${API_ROOT}/openapi.json`, ({ req }) => {
    services.gate.require(req.raw.headers);
    return Response.json((document ??= openApiDocument(services)));
  });
  app.get('/metrics', async ({ req }) => {
    const { grants } = services.gate.require(req.raw.headers);
    const partitions = parseInput(queryFlag.optional(), req.query('partitions'), 'partitions');
    const clusters = [...visibleTo(grants, services).clusters.values()];
    await Promise.all(clusters.map(({ collector }) => collector.settle({ eager: true })));
    return new Response(renderMetrics(clusters, { partitions }), {
      headers: { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' },
    });
  });

  const fail = (error: unknown): Response => {
    const { status, body } = describeError(error, services.onError);
    return Response.json(body, { status });
  };
  app.onError(fail);
  app.notFound(({ req }) =>
    fail(
      new Refusal(
        'not_found',
        `There is no such ${req.method} call. ${API_ROOT}/openapi.json lists them all.`,
      ),
    ),
  );

  return {
    fetch: async (request, address) => app.fetch(request, { address, watched: false }),
    fetchInProcess: (path, init) => send(path, init, false),
  };
}
