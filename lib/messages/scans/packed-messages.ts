import type { StoredMessage } from '@/lib/model/message';
import { BatchBuilder } from '@/lib/wire/records/batch-builder';
import { RecordCursor } from '@/lib/wire/records/record-cursor';
import { asBuffer } from '../bytes';

const PLACE_FIELDS = 3;

/** Messages in two buffers of their own. They cross to another thread cheaply, and their size is known. */
export interface PackedMessages {
  /** Keys, values and headers, as one record batch. */
  batch: Uint8Array;
  /** The partition, offset and time of each message in turn. */
  places: Float64Array;
}

export function pack(messages: readonly StoredMessage[]): PackedMessages {
  const builder = new BatchBuilder();
  const places = new Float64Array(messages.length * PLACE_FIELDS);
  messages.forEach(({ partition, offset, timestampMs, key, value, headers }, index) => {
    builder.add({ timestampMs: 0, key, value, headers });
    places[index * PLACE_FIELDS] = partition;
    places[index * PLACE_FIELDS + 1] = offset;
    places[index * PLACE_FIELDS + 2] = timestampMs;
  });
  // A copy, since the builder's buffer has room to spare.
  return { batch: new Uint8Array(messages.length > 0 ? builder.finish() : []), places };
}

/** Gives one message at a time, so that only those in use cost an object. */
export function* unpack({ batch, places }: PackedMessages): Generator<StoredMessage, undefined> {
  if (places.length === 0) return;
  const record = new RecordCursor().open(asBuffer(batch));
  for (let at = 0; record.next(); at += PLACE_FIELDS) {
    const message = record.message(places[at]!);
    message.offset = places[at + 1]!;
    message.timestampMs = places[at + 2]!;
    yield message;
  }
}

export function packedBytes({ batch, places }: PackedMessages): number {
  return batch.byteLength + places.byteLength;
}
