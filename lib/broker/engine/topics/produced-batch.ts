import { Refusal } from '@/lib/support/refusal';
import * as batches from '@/lib/wire/records/batch';
import { RecordCursor } from '@/lib/wire/records/record-cursor';
import type { TopicSettings } from './topic-config';

const { attribute, field } = batches;

/** Checks a Kafka producer's batch down to its last byte, and sets the times that are the broker's to set. */
export function admitBatch(batch: Buffer, settings: TopicSettings, nowMs: number): void {
  if (batch.length > settings.maxMessageBytes) {
    throw new Refusal(
      'too_large',
      `The batch exceeds max.message.bytes, which is ${settings.maxMessageBytes}.`,
    );
  }
  if (!batches.isIntact(batch))
    throw corrupt('The records are not one batch of format 2 with a correct checksum.');
  const flags = batches.attributes(batch);
  if (flags & (attribute.transactional | attribute.control)) {
    throw new Refusal(
      'unsupported',
      'Sluice has no transactions. Remove transactional.id from the producer.',
    );
  }
  if (batches.producerId(batch) >= 0 && batch.readInt32BE(field.baseSequence) < 0) {
    throw corrupt('The batch has a producer id but no sequence.');
  }

  // The base offset is ours to set, and from 0 the records' offsets are their deltas.
  const latestMs = checkRecords(batches.place(batch, 0, 0), settings);
  checkTimestamp(latestMs, settings, nowMs);
  const stamps = settings.stampsAppendTime || latestMs < 0;
  if (!stamps && latestMs === batches.maxTimestamp(batch)) return;
  if (stamps) batch.writeInt16BE(flags | attribute.logAppendTime, field.attributes);
  batches.writeInt64(batch, stamps ? nowMs : latestMs, field.maxTimestamp);
  batches.seal(batch);
}

/** Gives the latest timestamp. */
function checkRecords(batch: Buffer, settings: TopicSettings): number {
  const record = new RecordCursor().open(batch);
  let count = 0;
  let latestMs = -1;
  while (record.next()) {
    if (record.offset !== count++) throw corrupt('The records of the batch are not numbered in order.');
    if (settings.compacts && record.keyLength < 0) throw keyRequired();
    if (record.timestampMs > latestMs) latestMs = record.timestampMs;
    record.checkHeaders();
  }
  if (count === 0 || count !== batches.nextOffset(batch) || record.recordEnd !== record.bytes.length) {
    throw corrupt('The batch does not hold as many records as it says.');
  }
  if (!Number.isSafeInteger(latestMs)) throw corrupt('A timestamp in the batch is out of range.');
  return latestMs;
}

/** As in Kafka 4. One message with its time in microseconds would otherwise keep the log from ever expiring. */
export function checkTimestamp(timestampMs: number, settings: TopicSettings, nowMs: number): void {
  if (settings.stampsAppendTime || timestampMs - nowMs <= settings.maxTimestampLeadMs) return;
  throw new Refusal(
    'invalid_timestamp',
    `The timestamp ${timestampMs} lies too far in the future. Send milliseconds, or raise message.timestamp.after.max.ms.`,
  );
}

export function keyRequired(): Refusal {
  return new Refusal('invalid_request', 'The topic is compacted, so every message needs a key.');
}

function corrupt(message: string): Refusal {
  return new Refusal('corrupt_batch', message);
}
