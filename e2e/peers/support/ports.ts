import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:net';

/** Below the range that the system hands out by itself. */
const RANGE = [20_000, 32_000] as const;

/** For servers that must be told their ports. Nobody who asks for any port gets one of these in the meantime. */
export async function sparePorts(count: number, { alsoBelow = 0 } = {}): Promise<number[]> {
  const held: Server[] = [];
  const ports: number[] = [];
  const hold = async (port: number) => {
    const server = createServer().listen(port, '127.0.0.1');
    try {
      await once(server, 'listening');
      return held.push(server) > 0;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
      return false;
    }
  };
  while (ports.length < count) {
    const port = randomInt(...RANGE);
    if ((await hold(port)) && (alsoBelow === 0 || (await hold(port - alsoBelow)))) ports.push(port);
  }
  await Promise.all(held.map((server) => once(server.close(), 'close')));
  return ports;
}
