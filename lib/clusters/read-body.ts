import type { IncomingMessage } from 'node:http';

const MAX_BYTES = 64 * 1024 ** 2;

/** The whole of a server's answer, which must not be able to fill Sluice's memory. */
export async function readBody(response: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > MAX_BYTES) throw new RangeError('The answer is too large.');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
