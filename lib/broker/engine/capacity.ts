import { getHeapStatistics } from 'node:v8';
import { Refusal } from '@/lib/support/refusal';

/**
 * The heap that one of each takes, in the broker's thread or the console's, whichever needs more. A
 * lane is one channel on one partition, and characters are those of names, commits and schemas.
 */
const HEAP_BYTES = {
  topics: 12_000,
  partitions: 6000,
  channels: 12_000,
  lanes: 2000,
  groups: 10_000,
  commits: 1500,
  transactions: 3000,
  abortedSpans: 600,
  schemaRows: 1000,
  characters: 6,
};
const MOST = { partitions: 100_000, groups: 100_000 };
/** The rest is for messages, for snapshots, and for reading everything back at the next start. */
const HEAP_SHARE = 0.4;

export type Amounts = Partial<typeof HEAP_BYTES>;

/** Counts what the broker has to keep in memory, and refuses more before it would outgrow the heap. */
export class Capacity {
  private heapBytes = 0;
  private readonly counts = { partitions: 0, groups: 0 };

  constructor(private readonly heapLimitBytes = getHeapStatistics().heap_size_limit) {}

  /** It never refuses, so that a start can load whatever was accepted. */
  add(amounts: Amounts, sign: 1 | -1 = 1): void {
    this.heapBytes += sign * heapBytesOf(amounts);
    this.counts.partitions += sign * (amounts.partitions ?? 0);
    this.counts.groups += sign * (amounts.groups ?? 0);
  }

  remove(amounts: Amounts): void {
    this.add(amounts, -1);
  }

  check(amounts: Amounts): void {
    for (const kind of ['partitions', 'groups'] as const) {
      if (!amounts[kind] || this.counts[kind] + amounts[kind] <= MOST[kind]) continue;
      throw new Refusal('limit_reached', `The broker holds at most ${MOST[kind]} ${kind}. Delete some.`);
    }
    const bytes = heapBytesOf(amounts);
    if (bytes <= 0 || this.heapBytes + bytes <= this.heapLimitBytes * HEAP_SHARE) return;
    throw new Refusal(
      'limit_reached',
      `The broker holds as many topics, channels, groups, transactions and schemas as fit in a heap of ${Math.round(this.heapLimitBytes / 1024 ** 2)} MiB. ` +
        'Delete some, or raise --max-old-space-size in NODE_OPTIONS.',
    );
  }

  /** Checks, and keeps the room for a change that is still being saved. Gives the way to hand it back. */
  reserve(amounts: Amounts): () => void {
    this.check(amounts);
    this.add(amounts);
    return () => this.remove(amounts);
  }
}

function heapBytesOf(amounts: Amounts): number {
  let bytes = 0;
  for (const kind in amounts) bytes += amounts[kind as keyof Amounts]! * HEAP_BYTES[kind as keyof Amounts];
  return bytes;
}
