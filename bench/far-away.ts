import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { splitAddress } from '@/lib/support/address';

/** A way to one Kafka node on which every answer comes that much later. Gives its address. */
export async function farAway(broker: string, delayMs: number): Promise<string> {
  const { host, port } = splitAddress(broker);
  const server = createServer({ noDelay: true }, (client) => {
    const node = connect({ host, port, noDelay: true });
    const later = (work: () => Socket | boolean): unknown => setTimeout(work, delayMs);
    client.on('error', () => node.destroy()).pipe(node);
    node.on('error', () => client.destroy()).on('end', () => later(() => client.end()));
    node.on('data', (chunk: Buffer) => {
      // The node names its own address, near the start of an answer.
      const at = chunk.subarray(0, 200).indexOf(named);
      if (at >= 0) chunk.writeInt32BE(ownPort, at + host.length);
      later(() => client.write(chunk));
    });
  });
  await once(server.listen(0, host).unref(), 'listening');
  const ownPort = (server.address() as AddressInfo).port;
  const named = Buffer.concat([Buffer.from(host), Buffer.from([0, 0, port >> 8, port & 0xff])]);
  return `${host}:${ownPort}`;
}
