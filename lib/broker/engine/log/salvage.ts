import {
  baseOffset,
  batchSize,
  field,
  HEADER_BYTES,
  isIntact,
  MAGIC,
  nextOffset,
} from '@/lib/wire/records/batch';

export interface FoundBatch {
  batch: Buffer;
  position: number;
}

/** The intact batches in bytes that should start at `offset`, skipping whatever is damaged. */
export function* salvageBatches(bytes: Buffer, offset: number): Generator<FoundBatch> {
  for (let position = 0; position + HEADER_BYTES <= bytes.length;) {
    const batch = intactBatchAt(bytes, position);
    const found =
      batch && baseOffset(batch) === offset ? { batch, position } : findNext(bytes, position, offset);
    if (!found) return;
    yield found;
    offset = nextOffset(found.batch);
    position = found.position + found.batch.length;
  }
}

function intactBatchAt(bytes: Buffer, position: number): Buffer | null {
  const size = batchSize(bytes, position);
  if (size < HEADER_BYTES || position + size > bytes.length) return null;
  const batch = bytes.subarray(position, position + size);
  return isIntact(batch) ? batch : null;
}

function findNext(bytes: Buffer, damagedAt: number, offset: number): FoundBatch | null {
  // A message may itself hold a batch. Inside the damaged one, only its true successor counts.
  const hasHeader = baseOffset(bytes, damagedAt) === offset;
  const declaredEnd = hasHeader ? damagedAt + batchSize(bytes, damagedAt) : damagedAt;
  const declaredNext = nextOffset(bytes, damagedAt);

  for (let position = damagedAt + 1; position + HEADER_BYTES <= bytes.length; position++) {
    if (bytes[position + field.magic] !== MAGIC) continue;
    const candidate = baseOffset(bytes, position);
    const fits =
      candidate > offset && candidate < 2 ** 48 && (position >= declaredEnd || candidate === declaredNext);
    const batch = fits && intactBatchAt(bytes, position);
    if (batch) return { batch, position };
  }
  return null;
}
