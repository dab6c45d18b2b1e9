import { avroCoding } from '@/lib/messages/decoders/avro/coding';
import { registryProtobufCoding } from '@/lib/messages/decoders/protobuf/coding';
import { writePrefix } from '@/lib/messages/decoders/schema-id';
import { BatchBuilder } from '@/lib/wire/records/batch-builder';
import { type codecs, compressed, produceToAll } from './kafka-load';

const SCALE = Number(process.env.BENCH_SCALE ?? 1);
const BATCH_BYTES = 100_000;

const schemas = {
  avro: JSON.stringify({
    type: 'record',
    name: 'Order',
    fields: Object.entries({ order: 'long', customer: 'string', state: 'string', note: 'string' }).map(
      ([name, type]) => ({ name, type }),
    ),
  }),
  protobuf:
    'syntax = "proto3"; message Order { int32 order = 1; string customer = 2; string state = 3; string note = 4; }',
};
const codings = {
  avro: avroCoding(schemas.avro, []),
  protobuf: registryProtobufCoding(schemas.protobuf, []),
};
type SchemaIds = Record<keyof typeof schemas, number>;

const usual = {
  cluster: 'near',
  partitions: 3,
  messages: 150_000 * SCALE,
  bytes: 200,
  codec: 'none' as keyof typeof codecs,
  format: 'json' as 'json' | keyof typeof schemas,
};
export type Shape = typeof usual & { name: string; topic: string };

export const shapes: Shape[] = [
  { name: 'JSON', topic: 'plain' },
  { name: '150 messages', topic: 'small', messages: 150 },
  ...(['gzip', 'snappy', 'lz4', 'zstd'] as const).map((codec) => ({ name: codec, topic: codec, codec })),
  { name: 'Avro', topic: 'avro', format: 'avro' as const, cluster: 'registered' },
  { name: 'Protobuf', topic: 'protobuf', format: 'protobuf' as const, cluster: 'registered' },
  { name: '300 partitions', topic: 'spread', partitions: 300 },
  { name: 'Messages of 100 kB', topic: 'large', bytes: 100_000, messages: 300 * SCALE },
  { name: 'A masked field', topic: 'masked' },
  { name: '50 ms away', topic: 'plain', cluster: 'far' },
  { name: '50 ms away, 300 partitions', topic: 'spread', partitions: 300, cluster: 'far' },
].map((shape) => ({ ...usual, ...shape }));

export async function registerSchemas(url: string): Promise<SchemaIds> {
  const register = async (format: keyof SchemaIds): Promise<number> => {
    const answer = await fetch(`${url}/subjects/${format}-value/versions`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ schema: schemas[format], schemaType: format.toUpperCase() }),
    });
    return ((await answer.json()) as { id: number }).id;
  };
  return { avro: await register('avro'), protobuf: await register('protobuf') };
}

/** Each partition gets the same messages, of which the one in the middle holds `needle`. */
export async function fill(brokers: string[], shape: Shape, ids: SchemaIds): Promise<void> {
  const { topic, partitions, messages, bytes, codec, format } = shape;
  const count = messages / partitions;
  for (let order = 0; order < count;) {
    const builder = new BatchBuilder();
    for (const end = Math.min(count, order + BATCH_BYTES / bytes); order < end; order++) {
      const state = order === count >> 1 ? 'needle' : 'paid';
      const json =
        `{"order":${order},"customer":"c-${order}","state":"${state}","note":"`.padEnd(
          bytes - 2,
          'leave at the door ',
        ) + '"}';
      const value =
        format === 'json'
          ? Buffer.from(json)
          : Buffer.concat([writePrefix(ids[format]), codings[format].encode(json, 'value')]);
      builder.add({ timestampMs: Date.now(), key: Buffer.from(`orders.${order}`), value, headers: [] });
    }
    await produceToAll(brokers, topic, compressed(builder.finish(), codec));
  }
}
