import { codec, HEADER_BYTES, MAX_BATCH_BYTES, recordCount } from '@/lib/wire/records/batch';
import { decompressAsync } from '@/lib/wire/records/compression';
import { RecordCursor } from '@/lib/wire/records/record-cursor';
import type { TimeSlices } from '../time-slices';

/** A batch this small is no long job, so that a client who sends one never waits behind any. */
const QUICK_BYTES = 16 * 1024;
const RECORDS_BETWEEN_CHECKS = 1024;

/** Walks a batch of any size without holding up the thread. Gives the cursor where it stopped. */
export async function visitRecords(
  batch: Buffer,
  slices: TimeSlices,
  visit: (record: RecordCursor) => void | 'stop',
): Promise<RecordCursor> {
  const isCompressed = codec(batch) !== 0 && recordCount(batch) > 0;
  if (isCompressed || batch.length > QUICK_BYTES) await slices.pause();
  const body = batch.subarray(HEADER_BYTES);
  const record = new RecordCursor().open(
    batch,
    isCompressed ? await decompressAsync(codec(batch), body, MAX_BATCH_BYTES) : body,
  );
  while (visitSome(record, visit)) await slices.pause();
  return record;
}

/** Gives whether there may be more. */
function visitSome(record: RecordCursor, visit: (record: RecordCursor) => void | 'stop'): boolean {
  for (let count = 0; count < RECORDS_BETWEEN_CHECKS; count++) {
    if (!record.next() || visit(record) === 'stop') return false;
  }
  return true;
}
