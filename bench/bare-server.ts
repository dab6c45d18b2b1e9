/** What Node allows: a server that says OK to each read or request, and neither parses nor keeps anything. */
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { type AddressInfo, createServer } from 'node:net';
import { OK } from '@/lib/broker/listeners/nsq/tcp/frames';

const servers = [
  createServer({ noDelay: true }, (socket) => socket.on('data', () => socket.write(OK))),
  createHttpServer((request, response) => request.resume().on('end', () => response.end('OK'))),
];
await Promise.all(servers.map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
process.on('disconnect', () => process.exit());
process.send!(servers.map((server) => `127.0.0.1:${(server.address() as AddressInfo).port}`));
