/** A lean Kafka client, for requests that the real ones will not send. */
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { splitAddress } from '@/lib/support/address';
import { Intake } from '@/lib/wire/intake';
import type { Api } from '@/lib/wire/kafka/codec/api';
import type { InputOf, Shape, ValueOf } from '@/lib/wire/kafka/codec/fields';
import { Metadata } from '@/lib/wire/kafka/schemas/cluster';
import { Produce } from '@/lib/wire/kafka/schemas/log';
import { field, HEADER_BYTES, seal } from '@/lib/wire/records/batch';
import { BatchBuilder } from '@/lib/wire/records/batch-builder';
import { compress } from '@/lib/wire/records/compression';

export const codecs = { none: 0, gzip: 1, snappy: 2, lz4: 3, zstd: 4 };

/** `spanMs` is how far apart in time the first and the last message are. */
export function batchOf(
  count: number,
  bytes: number,
  codec: keyof typeof codecs,
  { keys = 0, spanMs = 0 } = {},
): Buffer {
  const builder = new BatchBuilder();
  const value = Buffer.alloc(bytes, 'x');
  const startMs = Date.now() - spanMs;
  for (let index = 0; index < count; index++) {
    const key = keys > 0 ? Buffer.from(`key-${index % keys}`) : null;
    builder.add({ timestampMs: startMs + Math.floor((spanMs * index) / count), key, value, headers: [] });
  }
  return compressed(builder.finish(), codec);
}

export function compressed(plain: Buffer, codec: keyof typeof codecs): Buffer {
  if (codec === 'none') return plain;
  const batch = Buffer.concat([
    plain.subarray(0, HEADER_BYTES),
    compress(codecs[codec], plain.subarray(HEADER_BYTES)),
  ]);
  batch.writeInt16BE(codecs[codec], field.attributes);
  return seal(batch);
}

export async function dial(address: string): Promise<Socket> {
  const socket = connect({ ...splitAddress(address), noDelay: true });
  await once(socket, 'connect');
  return socket.on('error', () => {});
}

export function encode<Request extends Shape>(
  api: Api<Request, Shape>,
  request: InputOf<Request>,
  version = api.maxVersion,
): Buffer[] {
  return api.writeRequest({ version, correlationId: 0, clientId: 'bench' }, request);
}

/** Sends one request on a connection of its own. */
export async function ask<Request extends Shape, Response extends Shape>(
  address: string,
  api: Api<Request, Response>,
  request: InputOf<Request>,
  version = api.maxVersion,
): Promise<ValueOf<Response>> {
  const socket = await dial(address);
  socket.cork();
  for (const part of api.writeRequest({ version, correlationId: 0, clientId: 'bench' }, request))
    socket.write(part);
  socket.uncork();
  const intake = new Intake();
  for await (const chunk of socket) {
    intake.add(chunk as Buffer);
    const bytes = intake.peek();
    if (!bytes) continue;
    const length = 4 + (bytes.length >= 4 ? bytes.readInt32BE() : 0);
    if (bytes.length >= length) return api.readResponse(bytes.subarray(4), version);
    intake.consume(0, length);
  }
  throw new Error('The broker closed the connection.');
}

/** For each node's address, the partitions of a topic that it leads. */
export async function leadersOf(
  addresses: string[],
  name: string,
): Promise<[address: string, partitions: number[]][]> {
  const { topics } = await ask(addresses[0]!, Metadata, { topics: [{ name }] });
  return addresses.map((address, index) => [
    address,
    topics[0]!.partitions
      .filter(({ leaderId }) => leaderId === index + 1)
      .map((partition) => partition.index),
  ]);
}

/** Writes the batch to every partition of a topic, with one request to each node. */
export async function produceToAll(addresses: string[], name: string, records: Buffer): Promise<void> {
  const send = async ([address, led]: [string, number[]]): Promise<void> => {
    const topics = [{ name, partitions: led.map((index) => ({ index, records })) }];
    const answer = await ask(address, Produce, { acks: -1, timeoutMs: 300_000, topics });
    const refused = answer.topics[0]!.partitions.find(({ errorCode }) => errorCode !== 0);
    if (refused) throw new Error(`Produce gave error ${refused.errorCode}: ${refused.errorMessage}`);
  };
  await Promise.all((await leadersOf(addresses, name)).map(send));
}
