import type { ScanProgress } from '@/lib/model/api/messages';
import { isRefusal, type RefusalCode } from '@/lib/support/refusal';
import { describeFilterFailure, type FilterFailure } from '../filters/failure';
import { countOffsets, type PartitionReader } from './partition-reader';
import type { SliceOutcome } from './slice';

const MAX_PROBLEMS = 20;
/** These would be the same in every partition. */
const FATAL: RefusalCode[] = ['too_large', 'not_found', 'invalid_request', 'forbidden'];

/** How far a scan of some partitions has come, and what it could not see. */
export class ScanStatus {
  matched = 0;
  /** Why some of the messages could not be looked at. */
  readonly unread: string[] = [];
  filterFailure: FilterFailure | undefined;
  private readonly failed = new Set<PartitionReader>();
  private readonly total: number;

  constructor(private readonly partitions: PartitionReader[]) {
    this.total = this.remaining;
  }

  get progress(): ScanProgress {
    const nowMs = performance.now();
    return {
      scanned: this.total - this.remaining,
      scannedBytes: this.partitions.reduce((sum, { scannedBytes }) => sum + scannedBytes, 0),
      total: this.total,
      matched: this.matched,
      waiting: this.partitions.find(({ delay }) => delay && delay.untilMs > nowMs)?.delay!.reason ?? null,
    };
  }

  /** Whether a partition stopped answering. */
  get interrupted(): boolean {
    return this.failed.size > 0;
  }

  /** Whether messages were removed before it came to them. */
  get overtaken(): boolean {
    return this.partitions.some(({ overtaken }) => overtaken);
  }

  get problems(): string[] {
    const removed = this.overtaken
      ? ['Retention or an operator removed some messages before they were read.']
      : [];
    return [...this.unread, ...removed, ...describeFilterFailure(this.filterFailure)];
  }

  /** Whether every message that it has passed was really looked at. */
  get sawAll(): boolean {
    return this.unread.length === 0 && !this.overtaken && !this.filterFailure?.undecoded;
  }

  hasFailed(partition: PartitionReader): boolean {
    return this.failed.has(partition);
  }

  /** Runs one step of a partition. If the partition fails, that is noted and the others go on. */
  async record(partition: PartitionReader, step: Promise<SliceOutcome | undefined>): Promise<void> {
    try {
      const outcome = await step;
      outcome?.unreadable.forEach((problem) => this.note(problem));
      if (!this.filterFailure || (outcome?.filterFailure?.undecoded && !this.filterFailure.undecoded))
        this.filterFailure = outcome?.filterFailure;
    } catch (error) {
      if (!isRefusal(error) || FATAL.includes(error.code)) throw error;
      this.failed.add(partition);
      this.note(`Partition ${partition.span.partition} was not read to its end: ${error.message}`);
    }
  }

  private get remaining(): number {
    return countOffsets(this.partitions.map(({ span }) => span));
  }

  private note(problem: string): void {
    if (this.unread.length < MAX_PROBLEMS && !this.unread.includes(problem)) this.unread.push(problem);
  }
}
