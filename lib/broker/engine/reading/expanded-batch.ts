import { baseOffset, HEADER_BYTES, nextOffset } from '@/lib/wire/records/batch';
import type { RecordCursor } from '@/lib/wire/records/record-cursor';
import { lastPassing } from '../log/search';
import type { TimeSlices } from '../time-slices';
import { visitRecords } from './visit-records';

const RECORDS_BETWEEN_MARKS = 16;

/** A large batch, decompressed, with an index by which any of its records is found in a few steps. */
export class ExpandedBatch {
  readonly from: number;
  readonly to: number;

  private constructor(
    private readonly header: Buffer,
    private readonly records: Buffer,
    /** The offset and the position of every sixteenth record. */
    private readonly marks: { offsets: number[]; positions: number[] },
  ) {
    this.from = baseOffset(header);
    this.to = nextOffset(header);
  }

  static async of(batch: Buffer, slices: TimeSlices): Promise<ExpandedBatch> {
    const marks = { offsets: [] as number[], positions: [] as number[] };
    let index = 0;
    const { bytes } = await visitRecords(batch, slices, ({ offset, recordStart }) => {
      if (index++ % RECORDS_BETWEEN_MARKS !== 0) return;
      marks.offsets.push(offset);
      marks.positions.push(recordStart);
    });
    return new ExpandedBatch(Buffer.from(batch.subarray(0, HEADER_BYTES)), bytes, marks);
  }

  /** A view keeps all of its buffer alive. */
  get sizeBytes(): number {
    return this.records.buffer.byteLength + this.marks.offsets.length * 16;
  }

  openWith(cursor: RecordCursor): void {
    cursor.open(this.header, this.records);
  }

  /** Moves a cursor that is open on this batch to shortly before an offset, unless it is there already. */
  approach(cursor: RecordCursor, offset: number): void {
    if (offset >= cursor.offset && offset <= Math.max(cursor.offset, this.from) + RECORDS_BETWEEN_MARKS)
      return;
    const { offsets, positions } = this.marks;
    const mark = Math.max(
      0,
      lastPassing(offsets.length, (index) => offsets[index]! <= offset),
    );
    cursor.jumpTo(mark * RECORDS_BETWEEN_MARKS, positions[mark] ?? 0);
  }
}
