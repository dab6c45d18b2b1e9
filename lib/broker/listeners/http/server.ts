import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { isIP, type Socket } from 'node:net';
import { hostname } from 'node:os';
import { TLSSocket } from 'node:tls';
import type { BrokerSettings } from '@/lib/model/broker-settings';
import type { Caller } from '../auth/caller';
import type { ConnectionAuth } from '../auth/authenticator';
import { secureIfAsked } from '../auth/tls';
import { type ConnectionBudgets, RequestRoom } from '../connection-budgets';
import type { Shared } from '../shared';
import { HttpError } from './http-error';

export interface HttpCall {
  method: string;
  path: string;
  search: string;
  query: URLSearchParams;
  /** Refuses a caller who needs a token and shows none. */
  identify(this: void, options?: { isOpenToAll: boolean }): Caller;
  /** Refuses with 413 and `tooBig` as soon as the body is known to pass the limit. */
  body(this: void, maxBytes: number, tooBig: string): Promise<Buffer>;
}

export interface Reply {
  status: number;
  body: string;
  contentType: string;
}

export interface HttpApi {
  answer(call: HttpCall): Promise<Reply>;
  /** Puts a failure in the API's own form. */
  refuse(cause: unknown): Reply;
}

type Names = Pick<BrokerSettings, 'host' | 'advertiseHost'>;

/** Longer than Go's 90 seconds, so that it is the client that closes an idle connection. */
const KEEP_ALIVE_MS = 120_000;

/** What the broker's HTTP ports share: TLS, tokens, bounds, and keeping web pages out. */
export function httpServer(
  apiFor: (url: string) => HttpApi,
  settings: Names,
  { authenticator, budgets }: Shared,
): Server {
  const comesFromWebPage = webPageCheck(settings);

  const auths = new WeakMap<Socket, ConnectionAuth>();

  /** Each request brings its own token, since a proxy may send those of many callers down one connection. */
  function identify({ socket, headers: { authorization } }: IncomingMessage, isOpenToAll = false): Caller {
    const auth = auths.get(socket)!;
    if (!authenticator.requiresToken || (authorization === undefined && isOpenToAll)) return auth.anonymous;
    if (authenticator.requiresTls && !(socket instanceof TLSSocket))
      throw new HttpError(
        403,
        'TLS_REQUIRED',
        auth.refuse('The client did not use TLS. Call this port with https://.').message,
      );
    const secret = secretIn(authorization ?? '');
    if (!secret) throw auth.refuse('The client did not log in. Send "Authorization: Bearer" and a token.');
    return auth.logIn(authenticator.tokenWithSecret(secret));
  }

  async function answer(api: HttpApi, request: IncomingMessage): Promise<Reply> {
    if (comesFromWebPage(request))
      throw new HttpError(
        403,
        'FORBIDDEN',
        'Web pages may not call this port. Other callers must name it by its address or by --advertise-host.',
      );
    const [, path, search] = /^([^?]*)(.*)$/.exec(request.url ?? '')!;
    return api.answer({
      method: request.method!,
      path: path!,
      search: search!,
      query: new URLSearchParams(search),
      identify: (options) => identify(request, options?.isOpenToAll),
      body: (maxBytes, tooBig) => readBody(request, maxBytes, tooBig, budgets),
    });
  }

  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    const api = apiFor(request.url ?? '');
    const finish = (reply: Reply): void => {
      // A client that has not logged in gets one answer, and the body that it may be sending is not read.
      if (auths.get(request.socket)!.needsLogin) response.setHeader('Connection', 'close');
      send(response, reply);
    };
    answer(api, request).then(finish, (cause: unknown) => finish(api.refuse(cause)));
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

/** Registry clients mostly know only Basic, and give the token as the password. */
function secretIn(authorization: string): string | undefined {
  const [, scheme, credentials] = /^(Bearer|Basic) +(\S+)$/i.exec(authorization) ?? [];
  if (scheme?.toLowerCase() !== 'basic') return credentials;
  return Buffer.from(credentials!, 'base64').toString().split(':').at(-1);
}

function send(response: ServerResponse, { status, body, contentType }: Reply): void {
  response.writeHead(status, {
    'Content-Type': contentType,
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
function webPageCheck({ host, advertiseHost }: Names): (request: IncomingMessage) => boolean {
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
