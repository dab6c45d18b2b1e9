import { isRefusal, Refusal } from '@/lib/support/refusal';
import * as batches from '@/lib/wire/records/batch';
import { visitRecords } from '../reading/visit-records';
import type { TimeSlices } from '../time-slices';
import type { TopicSettings } from './topic-config';
import { compressAsync, decompressAsync } from '@/lib/wire/records/compression';

const { attribute, field } = batches;
const MAX_RECORDS_NAMED = 1000;

/** A batch that is refused for some of its records, which the producer is told by their places in it. */
export class InvalidRecords extends Refusal {
  constructor(
    first: Refusal,
    readonly records: { batchIndex: number; message: string }[],
  ) {
    super(first.code, first.message);
  }
}

/** Checks a Kafka producer's batch down to its last byte, and sets the fields that are the broker's to set. */
export async function admitBatch(
  batch: Buffer,
  settings: TopicSettings,
  nowMs: number,
  slices: TimeSlices,
): Promise<void> {
  checkHeader(batch, settings);
  // The base offset is ours to set, and from 0 the records' offsets are their deltas.
  const latestMs = await checkRecords(batches.place(batch, 0, 0), settings, nowMs, slices).catch(
    (error: unknown) => {
      // The checksum was right, so the producer built it this way, and would only send it again.
      throw isRefusal(error) && error.code === 'corrupt_batch' ? invalid(error.message) : error;
    },
  );
  const stamps = settings.stampsAppendTime || latestMs < 0;
  if (!stamps && latestMs === batches.maxTimestamp(batch) && !batches.isFromNsq(batch)) return;
  const flags = batches.attributes(batch) & ~attribute.fromNsq;
  batch.writeInt16BE(stamps ? flags | attribute.logAppendTime : flags, field.attributes);
  batches.writeInt64(batch, stamps ? nowMs : latestMs, field.maxTimestamp);
  batches.seal(batch);
}

/** The same records, in the codec of the topic's `compression.type`. */
export async function recompress(batch: Buffer, settings: TopicSettings): Promise<Buffer> {
  const [from, to] = [batches.codec(batch), settings.codec!];
  const body = batch.subarray(batches.HEADER_BYTES);
  const records = from === 0 ? body : await decompressAsync(from, body, batches.MAX_BATCH_BYTES);
  const stored = Buffer.concat([
    batch.subarray(0, batches.HEADER_BYTES),
    to === 0 ? records : await compressAsync(to, records),
  ]);
  stored.writeInt16BE((batches.attributes(batch) & ~attribute.codec) | to, field.attributes);
  checkSize(stored, settings);
  return batches.seal(stored);
}

function checkSize(batch: Buffer, { maxMessageBytes }: TopicSettings): void {
  if (batch.length > maxMessageBytes)
    throw new Refusal('too_large', `The batch exceeds max.message.bytes, which is ${maxMessageBytes}.`);
}

function checkHeader(batch: Buffer, settings: TopicSettings): void {
  const isOneBatch = batch.length >= batches.HEADER_BYTES && batches.batchSize(batch) === batch.length;
  if (!isOneBatch || batch[field.magic] !== batches.MAGIC)
    throw invalid('The records are not exactly one batch of format 2.');
  checkSize(batch, settings);
  if (!batches.isIntact(batch)) throw new Refusal('corrupt_batch', 'The batch does not match its checksum.');
  if (batches.isMarker(batch)) throw invalid('Only the broker writes transaction markers.');
  if (batches.isTransactional(batch) && batches.producerId(batch) < 0)
    throw invalid('The batch is transactional but has no producer id.');
  if (batches.producerId(batch) >= 0 && batch.readInt32BE(field.baseSequence) < 0) {
    throw invalid('The batch has a producer id but no sequence.');
  }
}

/** Gives the latest timestamp. */
async function checkRecords(
  batch: Buffer,
  settings: TopicSettings,
  nowMs: number,
  slices: TimeSlices,
): Promise<number> {
  const refused: { index: number; refusal: Refusal }[] = [];
  let count = 0;
  let latestMs = -1;
  const { recordEnd, bytes } = await visitRecords(batch, slices, (record) => {
    const { offset, timestampMs } = record;
    if (offset !== count++) throw invalid('The records of the batch are not numbered in order.');
    record.checkHeaders();
    if (timestampMs > latestMs) latestMs = timestampMs;
    if (settings.compacts && record.keyLength < 0) refused.push({ index: offset, refusal: keyRequired() });
    else if (isUntimely(timestampMs, settings, nowMs))
      refused.push({ index: offset, refusal: untimely(timestampMs, nowMs) });
    if (refused.length === MAX_RECORDS_NAMED) return 'stop';
  });
  if (refused[0]) {
    const { refusal } = refused.find(({ refusal }) => refusal.code === 'invalid_timestamp') ?? refused[0];
    throw new InvalidRecords(
      refusal,
      refused.map(({ index, refusal }) => ({ batchIndex: index, message: refusal.message })),
    );
  }
  if (count === 0 || count !== batches.nextOffset(batch) || recordEnd !== bytes.length) {
    throw invalid('The batch does not hold as many records as it says.');
  }
  if (!Number.isSafeInteger(latestMs)) throw invalid('A timestamp in the batch is out of range.');
  return latestMs;
}

/** As in Kafka 4. One message with its time in microseconds would otherwise keep the log from ever expiring. */
export function checkTimestamp(timestampMs: number, settings: TopicSettings, nowMs: number): void {
  if (isUntimely(timestampMs, settings, nowMs)) throw untimely(timestampMs, nowMs);
}

/** A time of -1 stands for none. */
function isUntimely(timestampMs: number, settings: TopicSettings, nowMs: number): boolean {
  const isOutside =
    timestampMs - nowMs > settings.maxTimestampLeadMs || nowMs - timestampMs > settings.maxTimestampAgeMs;
  return isOutside && timestampMs !== -1 && !settings.stampsAppendTime;
}

function untimely(timestampMs: number, nowMs: number): Refusal {
  const [side, bound] = timestampMs > nowMs ? ['future', 'after'] : ['past', 'before'];
  return new Refusal(
    'invalid_timestamp',
    `The timestamp ${timestampMs} lies too far in the ${side}. Send milliseconds, or raise message.timestamp.${bound}.max.ms.`,
  );
}

export function keyRequired(): Refusal {
  return new Refusal('invalid_request', 'The topic is compacted, so every message needs a key.');
}

function invalid(message: string): Refusal {
  return new Refusal('invalid_request', message);
}
