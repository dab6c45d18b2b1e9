import Denque from 'denque';
import { baseOffset } from '@/lib/wire/records/batch';
import { lastPassing } from '../log/search';

const BUDGET_BYTES = 32 * 1024 * 1024;
const OVERHEAD_BYTES = 256;
/** A partition that grows this much without a read has no reader to keep batches for. */
const MAX_UNREAD_BYTES = 8 * 1024 * 1024;

interface Tail {
  batches: Denque<Buffer>;
  unreadBytes: number;
}

/** The newest batches of the partitions that are being read, within one budget, so that readers who keep up skip the disk. */
export class RecentBatches {
  private readonly byAge = new Denque<{ tail: Tail; costBytes: number }>();
  private readonly tails = new WeakMap<object, Tail>();
  private sizeBytes = 0;

  add(partition: object, batch: Buffer): void {
    const tail = this.tails.get(partition);
    if (!tail) return;
    if ((tail.unreadBytes += batch.length) > MAX_UNREAD_BYTES) return this.forget(partition);
    // A batch keeps alive all of the buffer that it lies in.
    const isShared = this.byAge.peekBack()?.tail.batches.peekBack()?.buffer === batch.buffer;
    const costBytes = OVERHEAD_BYTES + (isShared ? 0 : batch.buffer.byteLength);
    tail.batches.push(batch);
    this.byAge.push({ tail, costBytes });
    for (this.sizeBytes += costBytes; this.sizeBytes > BUDGET_BYTES;) {
      const oldest = this.byAge.shift()!;
      oldest.tail.batches.shift();
      this.sizeBytes -= oldest.costBytes;
    }
  }

  /** Null when the offset is older than what is kept. */
  read(partition: object, offset: number, endOffset: number, maxBytes: number): Buffer[] | null {
    const tail = this.tails.get(partition) ?? { batches: new Denque<Buffer>(), unreadBytes: 0 };
    this.tails.set(partition, tail);
    tail.unreadBytes = 0;
    const kept = tail.batches;
    const first = lastPassing(kept.length, (index) => baseOffset(kept.peekAt(index)!) <= offset);
    if (first < 0) return null;
    const batches: Buffer[] = [];
    for (let index = first, total = 0; index < kept.length; index++) {
      const batch = kept.peekAt(index)!;
      total += batch.length;
      if (index > first && (total > maxBytes || baseOffset(batch) >= endOffset)) break;
      batches.push(batch);
    }
    return batches;
  }

  forget(partition: object): void {
    this.tails.delete(partition);
  }
}
