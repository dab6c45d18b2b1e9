/**
 * Over HTTP/1.1 a browser opens six connections to a host, for all its windows together. WebSockets do not
 * count among them, so pages take their endless streams over those.
 */
import { IncomingMessage, type Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createWebSocketStream, WebSocketServer } from 'ws';

/** Node would treat any offer to upgrade as one, such as the `h2c` that Java's client adds to ordinary calls. */
export class UpgradesToWebSocketOnly extends IncomingMessage {
  get upgrade(): boolean {
    return this.headers.upgrade?.toLowerCase() === 'websocket';
  }

  set upgrade(_: boolean) {}
}

interface SocketRoutes {
  takes(url: string): boolean;
  /** The answer that the same GET would have had. */
  open(request: IncomingMessage, signal: AbortSignal): Promise<Response>;
}

/** A socket carries the bytes of a stream of server-sent events, and nothing in the other direction. */
export function serveStreamSockets(server: Server, routes: SocketRoutes): void {
  const sockets = new WebSocketServer({ noServer: true, maxPayload: 128 });

  async function serve(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    const departure = new AbortController();
    socket.on('close', () => departure.abort()).on('error', () => socket.destroy());
    const { headers, body } = await routes.open(request, departure.signal);
    // A browser shows a page nothing of a refused socket, so the page asks again over HTTP to learn why.
    if (!body || headers.get('content-type') !== 'text/event-stream') return void socket.destroy();
    sockets.handleUpgrade(request, socket, head, (opened) => {
      pipeline(body, createWebSocketStream(opened).resume()).catch(() => socket.destroy());
    });
  }

  // The server no longer knows these connections, so it cannot cut them itself.
  server.once('stopping', () => sockets.clients.forEach((client) => client.terminate()));
  server.on('upgrade', (request, socket, head) => {
    if (routes.takes(request.url ?? '')) serve(request, socket, head).catch(() => socket.destroy());
  });
}
