import { once } from 'node:events';
import {
  createServer,
  type IncomingMessage,
  type RequestListener,
  type Server,
  type ServerResponse,
} from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { isIP, isIPv6, type Socket } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { type Api, isApiPath } from '@/lib/api/app';
import { describeError } from '@/lib/api/errors';
import type { ErrorBody } from '@/lib/model/api/values';
import { Refusal } from '@/lib/support/refusal';
import { messageOf } from '@/lib/support/words';
import type { Configuration } from './configuration';
import { withMcp } from './mcp-route';
import type { PageHandler } from './pages';
import { opensPage, refusalPage } from './refusal-page';
import { serveStreamSockets, UpgradesToWebSocketOnly } from './stream-sockets';

const MAX_CONNECTIONS = 2000;
/** These are accepted only to be told that there is no room. */
const SPARE_CONNECTIONS = 100;
const HEADERS_TIMEOUT_MS = 20_000;
/** Node's five minutes are too few for a large import. */
const REQUEST_TIMEOUT_MS = 3_600_000;
/** Longer than proxies and clients keep an idle connection, so that none sends on one as it is closed. */
const KEEP_ALIVE_MS = 95_000;
/** A cursor over thousands of partitions travels in the URL. */
const MAX_HEADER_BYTES = 256 * 1024;
const STOP_GRACE_MS = 300;

const HTML = { 'content-type': 'text/html; charset=utf-8' };
const SAFETY_HEADERS = new Map([
  ['x-content-type-options', 'nosniff'],
  ['content-security-policy', "default-src 'none'; frame-ancestors 'none'"],
  ['cross-origin-opener-policy', 'same-origin'],
  ['x-frame-options', 'DENY'],
  ['referrer-policy', 'same-origin'],
]);

/** How this machine reaches the console. */
export function consoleUrl({
  host,
  port,
  basePath,
  consoleTlsCert,
}: Pick<Configuration, 'host' | 'port' | 'basePath' | 'consoleTlsCert'>): string {
  const name = ['0.0.0.0', '::'].includes(host) ? 'localhost' : isIPv6(host) ? `[${host}]` : host;
  return `${consoleTlsCert ? 'https' : 'http'}://${name}:${port}${basePath}`;
}

/** Takes the port before anything else starts. It answers 503 until `route` is called. */
export async function listen({ host, port, consoleTls }: Configuration): Promise<Server> {
  const options = {
    IncomingMessage: UpgradesToWebSocketOnly,
    maxHeaderSize: MAX_HEADER_BYTES,
    headersTimeout: HEADERS_TIMEOUT_MS,
    requestTimeout: REQUEST_TIMEOUT_MS,
    keepAliveTimeout: KEEP_ALIVE_MS,
    connectionsCheckingInterval: 1000,
  };
  const server: Server = consoleTls
    ? createTlsServer({ ...options, ...consoleTls, handshakeTimeout: HEADERS_TIMEOUT_MS })
    : createServer(options);
  server.on('request', (_, response) =>
    refuse(response, new Refusal('unavailable', 'Sluice is starting. Try again in a moment.')),
  );
  server.maxConnections = MAX_CONNECTIONS + SPARE_CONNECTIONS;
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const taken = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    throw new Refusal(
      'conflict',
      taken
        ? `Port ${port} is taken. Choose another with --port.`
        : `${messageOf(error)}. Check --host and --port.`,
    );
  }
  return server;
}

interface Routes {
  basePath: string;
  api: Api;
  pages: PageHandler | undefined;
  trustProxy: boolean;
  onError(this: void, error: unknown): void;
}

/** The last address is the one that the proxy added. Those before it are the caller's own claim. */
function callerAddress(
  { headers, socket }: Pick<IncomingMessage, 'headers' | 'socket'>,
  trustProxy: boolean,
): string {
  const forwarded = String(headers['x-forwarded-for']).split(',').at(-1)!.trim();
  return trustProxy && isIP(forwarded) ? forwarded : (socket.remoteAddress ?? 'unknown');
}

export function route(server: Server, { basePath, api, pages, trustProxy, onError }: Routes): void {
  let connections = 0;
  server.on('connection', (socket: Socket) => {
    connections++;
    socket.once('close', () => connections--);
  });
  const served = withMcp(api, basePath);
  const serveApi = getRequestListener(
    async (request, { incoming }) => {
      const response = await served.fetch(request, callerAddress(incoming, trustProxy));
      if (response.status < 400 || !opensPage(request.headers.get('accept'))) return response;
      // A download opens in a tab of its own, and so does its refusal.
      const { error } = (await response.json()) as ErrorBody;
      const page = refusalPage(error.message, { reloads: false });
      return new Response(page, { status: response.status, headers: HTML });
    },
    {
      // Next needs the real Request and Response.
      overrideGlobalObjects: false,
    },
  );
  const servePage = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    if (!pages)
      throw new Refusal('not_found', 'This Sluice was started with --headless, and serves only its API.');
    await pages(request, response);
  };
  const isForApi = (url: string): boolean =>
    url.startsWith(basePath) && isApiPath(url.slice(basePath.length));
  serveStreamSockets(server, {
    takes: isForApi,
    open(request, signal) {
      const headers = new Headers(request.headers as Record<string, string>);
      const asked = new Request(`http://localhost${request.url}`, { headers, signal });
      return api.fetch(asked, callerAddress(request, trustProxy));
    },
  });
  const listener: RequestListener = (request, response) => {
    const forApi = isForApi(request.url ?? '');
    response.setHeaders(SAFETY_HEADERS);
    if (connections > MAX_CONNECTIONS) {
      response.setHeader('connection', 'close');
      return refuse(
        response,
        new Refusal('limit_reached', `${MAX_CONNECTIONS} connections are open already.`),
      );
    }
    // No browser speaks HTTP/1.0, but nginx does, and unless told to it adds no header that shows a proxy.
    if (request.httpVersion === '1.0') request.rawHeaders.push('via', (request.headers.via = '1.0 proxy'));
    if (forApi) response.setHeader('cache-control', 'no-store');
    (forApi ? serveApi(request, response) : servePage(request, response)).catch((error: unknown) =>
      refuse(response, error, onError),
    );
  };
  server.removeAllListeners('request').on('request', listener);
}

/** Lets calls that are under way finish, and then cuts the streams, which never would. */
export async function closeServer(server: Server): Promise<void> {
  server.emit('stopping');
  const closed = once(server.close(), 'close', { signal: AbortSignal.timeout(STOP_GRACE_MS) });
  await closed.catch(() => server.closeAllConnections());
}

function refuse(
  response: ServerResponse,
  error: unknown,
  onError: (error: unknown) => void = () => undefined,
): void {
  const { status, body } = describeError(error, onError);
  if (response.headersSent) response.destroy();
  else if (opensPage(response.req.headers.accept))
    response.writeHead(status, HTML).end(refusalPage(body.error.message, { reloads: status === 503 }));
  else response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}
