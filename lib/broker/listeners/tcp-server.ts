import { once } from 'node:events';
import type { AddressInfo, Server, Socket } from 'node:net';
import { maxConnections } from '@/lib/broker/engine/storage/open-files';
import { joinAddress } from '@/lib/support/address';
import { Refusal } from '@/lib/support/refusal';

/** A listening server that can be closed at once, along with its connections. */
export interface Listener {
  readonly port: number;
  close(): Promise<void>;
}

/** A client may close its side and still await its answers. */
export const socketOptions = {
  allowHalfOpen: true,
  noDelay: true,
  keepAlive: true,
  keepAliveInitialDelay: 60_000,
};

/** Thousands of clients reconnect together after a restart. */
const BACKLOG = 4096;
/** On each port. Any more are closed as they arrive. */
const MAX_CONNECTIONS = 20_000;

/** `flag` is the option that sets this port, for the message when it cannot be had. */
export async function open(
  server: Server,
  host: string,
  port: number,
  flag: string,
  allSockets: Set<Socket>,
): Promise<Listener> {
  const sockets = new Set<Socket>();
  server.maxConnections = MAX_CONNECTIONS;
  server.on('connection', (socket) => {
    // The nodes need some of the process's handles for their files.
    if (allSockets.size >= maxConnections()) return void socket.destroy();
    for (const set of [sockets, allSockets]) set.add(socket);
    socket.once('close', () => [sockets, allSockets].forEach((set) => set.delete(socket)));
  });
  try {
    await once(server.listen({ host, port, backlog: BACKLOG }), 'listening');
  } catch (cause) {
    throw cannotListen(cause as NodeJS.ErrnoException, host, port, flag);
  }
  // Running out of file descriptors fails one accept. It must not stop the broker.
  server.on('error', () => {});
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      const closed = [server, ...sockets].map(
        (emitter) => new Promise((resolve) => emitter.once('close', resolve)),
      );
      server.close();
      for (const socket of sockets) socket.destroy();
      await Promise.all(closed);
    },
  };
}

function cannotListen(cause: NodeJS.ErrnoException, host: string, port: number, flag: string): Refusal {
  switch (cause.code) {
    case 'EADDRINUSE':
      return new Refusal('conflict', `Port ${port} is in use. Choose another with ${flag}.`, { cause });
    case 'EACCES':
      return new Refusal(
        'forbidden',
        `This user may not listen on port ${port}. Choose another with ${flag}.`,
        { cause },
      );
    default:
      return new Refusal(
        'invalid_config',
        `Cannot listen on ${host} (${cause.code}). Set --broker-host to an address of this machine.`,
        { cause },
      );
  }
}

export function remoteAddressOf(socket: Socket): string {
  return joinAddress(socket.remoteAddress ?? '', socket.remotePort ?? 0);
}
