/** The control batch that ends a producer's transaction in one partition. */
import { attribute, field, seal, writeInt64 } from './batch';
import { BatchBuilder } from './batch-builder';
import { RecordCursor } from './record-cursor';

export interface ProducerRef {
  producerId: number;
  producerEpoch: number;
}

const ABORT = 0;
const COMMIT = 1;

export function markerBatch(producer: ProducerRef, commits: boolean, timestampMs: number): Buffer {
  const builder = new BatchBuilder();
  // The key is a version and a type. The value is a version and the coordinator's epoch.
  const key = Buffer.of(0, 0, 0, commits ? COMMIT : ABORT);
  builder.add({ timestampMs, key, value: Buffer.alloc(6), headers: [] });
  const batch = builder.finish(attribute.transactional | attribute.control);
  writeInt64(batch, producer.producerId, field.producerId);
  batch.writeInt16BE(producer.producerEpoch, field.producerEpoch);
  return seal(batch);
}

export function isCommitMarker(marker: Buffer): boolean {
  const record = new RecordCursor().open(marker);
  return record.next() && record.key()!.readInt16BE(2) === COMMIT;
}
