import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { isIP, type Socket } from 'node:net';
import { hostname } from 'node:os';
import { dirname } from 'node:path/posix';
import { TLSSocket } from 'node:tls';
import type { BrokerSettings } from '@/lib/model/broker-settings';
import { isRefusal } from '@/lib/support/refusal';
import type { Caller } from '../../auth/caller';
import type { ConnectionAuth } from '../../auth/authenticator';
import { secureIfAsked } from '../../auth/tls';
import type { BrokerLog } from '../../broker-log';
import { type ConnectionBudgets, RequestRoom } from '../../connection-budgets';
import type { Shared } from '../../shared';
import { httpErrorFor, HttpError } from './http-error';
import { authorize, isOpenToAll } from './needs';

export interface Call {
  path: string;
  query: URLSearchParams;
  caller: Caller;
  /** Refuses with 413 and `tooBig` as soon as the body is known to pass the limit. */
  body(maxBytes: number, tooBig: string): Promise<Buffer>;
}

/** Text is sent as it is, nothing as an empty body, and anything else as JSON. */
type Answer = string | object | void;
/** A path may end in `/*`, for any last segment. */
export type Routes = Record<`${'GET' | 'POST' | 'PUT'} /${string}`, (call: Call) => Answer | Promise<Answer>>;

/** Longer than Go's 90 seconds, so that it is the client that closes an idle connection. */
const KEEP_ALIVE_MS = 120_000;

export function httpServer(
  routes: Routes,
  settings: BrokerSettings,
  { authenticator, log, budgets }: Shared,
): Server {
  const handlers = new Map(Object.entries(routes));
  const paths = new Set(Object.keys(routes).map((route) => route.split(' ')[1]));
  const comesFromWebPage = webPageCheck(settings);

  const auths = new WeakMap<Socket, ConnectionAuth>();

  /** Each request brings its own token, since a proxy may send those of many callers down one connection. */
  function identify({ socket, headers: { authorization } }: IncomingMessage, route: string): Caller {
    const auth = auths.get(socket)!;
    if (!authenticator.requiresToken || (authorization === undefined && isOpenToAll(route)))
      return auth.anonymous;
    if (authenticator.requiresTls && !(socket instanceof TLSSocket))
      throw new HttpError(
        403,
        'TLS_REQUIRED',
        auth.refuse('The client did not use TLS. Call this port with https://.').message,
      );
    const secret = /^Bearer +(\S+)$/i.exec(authorization ?? '')?.[1];
    if (!secret) throw auth.refuse('The client did not log in. Send "Authorization: Bearer" and a token.');
    return auth.logIn(authenticator.tokenWithSecret(secret));
  }

  async function answer(request: IncomingMessage): Promise<Answer> {
    if (comesFromWebPage(request))
      throw new HttpError(
        403,
        'FORBIDDEN',
        'Web pages may not call this port. Other callers must name it by its address or by --advertise-host.',
      );
    const [, path, search] = /^([^?]*)(.*)$/.exec(request.url ?? '')!;
    const exact = `${request.method} ${path}`;
    const route = handlers.has(exact) ? exact : `${request.method} ${dirname(path!)}/*`;
    const handler = handlers.get(route);
    if (!handler)
      throw paths.has(path) ? new HttpError(405, 'METHOD_NOT_ALLOWED') : new HttpError(404, 'NOT_FOUND');
    if (/%(?![\da-f]{2})|;/i.test(search!)) throw new HttpError(400, 'INVALID_REQUEST');
    const query = new URLSearchParams(search);
    const caller = identify(request, route);
    authorize(caller, route, query);
    return handler({
      path: path!,
      query,
      caller,
      body: (maxBytes, tooBig) => readBody(request, maxBytes, tooBig, budgets),
    });
  }

  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    const reply = (status: number, body: Answer): void => {
      // A client that has not logged in gets one answer, and the body that it may be sending is not read.
      if (auths.get(request.socket)!.needsLogin) response.setHeader('Connection', 'close');
      send(response, status, body);
    };
    answer(request).then(
      (body) => reply(200, body),
      (cause: unknown) => {
        const { status, message, detail } = asHttpError(cause, log);
        reply(status, { message, detail });
      },
    );
  });

  // Node's own listener, which speaks HTTP, gets each connection after the authenticator and TLS.
  const [speakHttp] = server.listeners('connection') as [(stream: Socket) => void];
  return server.off('connection', speakHttp).on('connection', (socket: Socket) => {
    const auth = authenticator.admit(socket, 'nsq');
    secureIfAsked(socket, authenticator.secureContext, (stream) => {
      auths.set(stream, auth);
      speakHttp.call(server, stream);
    });
  });
}

function asHttpError(cause: unknown, log: BrokerLog): HttpError {
  if (cause instanceof HttpError) return cause;
  if (isRefusal(cause)) return httpErrorFor(cause);
  log.error(cause);
  return new HttpError(500, 'INTERNAL_ERROR');
}

function send(response: ServerResponse, status: number, answer: Answer): void {
  const isJson = typeof answer === 'object';
  const body = isJson ? JSON.stringify(answer) : (answer ?? '');
  response.writeHead(status, {
    'Content-Type': `${isJson ? 'application/json' : 'text/plain'}; charset=utf-8`,
    'Content-Length': Buffer.byteLength(body),
    ...(status === 401 && { 'WWW-Authenticate': 'Bearer' }),
    'X-Content-Type-Options': 'nosniff',
    // Without it, go-nsq expects the envelope of nsqd 0.3 and finds no producers.
    'X-NSQ-Content-Type': 'nsq; version=1.0',
  });
  response.end(body);
}

async function readBody(
  request: IncomingMessage,
  maxBytes: number,
  tooBig: string,
  budgets: ConnectionBudgets,
): Promise<Buffer> {
  const claimedBytes = Number(request.headers['content-length'] ?? maxBytes);
  if (claimedBytes > maxBytes) throw new HttpError(413, tooBig);
  const room = new RequestRoom(budgets, {
    resume: () => request.resume(),
    disconnect: () => request.socket.destroy(),
  });
  const body = new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    request.on('data', function collect(chunk: Buffer) {
      chunks.push(chunk);
      room.noteReceived(chunk.length);
      if ((length += chunk.length) <= maxBytes) return;
      request.off('data', collect);
      reject(new HttpError(413, tooBig));
    });
    request.on('end', () => resolve(Buffer.concat(chunks)));
    request.on('error', () => reject(new HttpError(400, 'INVALID_REQUEST')));
  });
  if (!room.admits(claimedBytes)) request.pause();
  return body.finally(() => room.release());
}

/**
 * Where no token is needed, a page on any site could use the API from its visitor's browser. Browsers mark what a
 * page sends, except for reads after it has rebound its own name to this address, which only Host gives away.
 * A broker open to a network may go by any name there, so only browsers are held to the names we know.
 */
function webPageCheck({ host, advertiseHost }: BrokerSettings): (request: IncomingMessage) => boolean {
  const ownNames = new Set(['localhost', host, advertiseHost, hostname()].map((name) => name.toLowerCase()));
  const loopbackOnly = /^(127\.|::1$|localhost$)/.test(host);
  return ({ headers }) => {
    if (headers.origin !== undefined || (headers['sec-fetch-site'] ?? 'none') !== 'none') return true;
    const name = (headers.host ?? host)
      .toLowerCase()
      .replace(/:\d*$/, '')
      .replace(/^\[|\]$/g, '');
    if (isIP(name) || ownNames.has(name)) return false;
    return loopbackOnly || /^Mozilla\//.test(headers['user-agent'] ?? '');
  };
}
