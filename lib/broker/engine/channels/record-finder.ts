import { baseOffset, nextOffset } from '@/lib/wire/records/batch';
import { RecordCursor } from '@/lib/wire/records/record-cursor';
import { lastPassing } from '../log/search';
import type { Partition } from '../replication/partition';

/** Finds messages by offset, cheaply when each lies just after the last. */
export class RecordFinder {
  readonly record = new RecordCursor();
  private batches: Buffer[] = [];
  /** The offsets of the batch that `record` is in. */
  private openFrom = 0;
  private openTo = 0;

  constructor(
    private readonly partition: Partition,
    private readonly readBytes: number,
  ) {}

  /**
   * Moves `record` to the first message from `offset` on, within the batch that holds that offset.
   * Gives null when it found one, and otherwise the offset after that batch.
   */
  seek(offset: number): number | null {
    const { record } = this;
    if (offset < this.openFrom || offset >= this.openTo) this.openBatch(offset);
    else if (offset < record.offset) record.rewind();
    while (record.offset < offset) if (!record.next()) return this.openTo;
    return null;
  }

  /** Lets go of what was read. */
  reset(): void {
    this.batches = [];
    this.openFrom = this.openTo = 0;
    this.record.close();
  }

  private openBatch(offset: number): void {
    const { batches } = this;
    let batch = batches[lastPassing(batches.length, (index) => baseOffset(batches[index]!) <= offset)];
    if (!batch || nextOffset(batch) <= offset) {
      this.batches = this.partition.read(offset, this.readBytes);
      batch = this.batches[0]!;
    }
    this.record.open(batch);
    this.openFrom = baseOffset(batch);
    this.openTo = nextOffset(batch);
  }
}
