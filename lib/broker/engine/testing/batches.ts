import { field, HEADER_BYTES, seal } from '@/lib/wire/records/batch';
import { BatchBuilder } from '@/lib/wire/records/batch-builder';
import { compress } from '@/lib/wire/records/compression';

const GZIP = 1;

/** A batch as a Kafka producer sends it. A message is its value, or a key and a value. */
export function kafkaBatch(
  messages: (string | [key: string, value: string])[],
  timestampMs: number,
  { gzip = false } = {},
): Buffer {
  const builder = new BatchBuilder();
  for (const message of messages) {
    const [key, value] = typeof message === 'string' ? [null, message] : message;
    builder.add({
      timestampMs,
      key: key === null ? null : Buffer.from(key),
      value: Buffer.from(value),
      headers: [],
    });
  }
  const plain = builder.finish();
  if (!gzip) return plain;
  const batch = Buffer.concat([
    plain.subarray(0, HEADER_BYTES),
    compress(GZIP, plain.subarray(HEADER_BYTES)),
  ]);
  batch.writeInt16BE(GZIP, field.attributes);
  return seal(batch);
}
