import { once } from 'node:events';
import { connect } from 'node:net';
import { splitAddress } from '@/lib/support/address';

/** Sends one prepared request over and over. Node's own HTTP client costs more than either server. */
export async function postAll(
  address: string,
  path: string,
  body: string,
  { connections, requests }: { connections: number; requests: number },
): Promise<void> {
  const request = Buffer.from(
    `POST ${path} HTTP/1.1\r\nHost: ${address}\r\nContent-Length: ${body.length}\r\n\r\n${body}`,
  );
  let left = requests - connections;
  const run = (): Promise<unknown> => {
    const socket = connect({ ...splitAddress(address), noDelay: true }).setEncoding('latin1');
    socket.on('data', (answer: string) => {
      if (!answer.endsWith('OK')) socket.destroy(new Error(answer));
      else if (left-- > 0) socket.write(request);
      else socket.end();
    });
    socket.write(request);
    return once(socket, 'close');
  };
  await Promise.all(Array.from({ length: connections }, run));
}
