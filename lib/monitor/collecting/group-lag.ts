import type { GroupPartitionSnapshot, PartitionSnapshot } from '@/lib/model/snapshot';

/** Null without a commit or a known end: neither is a zero. Never negative. */
export function lagOf(
  { committed, nextTimestampMs }: GroupPartitionSnapshot,
  log: PartitionSnapshot | undefined,
): number | null {
  if (committed === null || !log || log.endOffset === null) return null;
  // Transaction markers use up offsets, but nobody ever reads them.
  if (nextTimestampMs === 'none') return 0;
  return Math.max(0, log.endOffset - nextOffset(committed, log));
}

/** Where the group reads on: its commit, unless retention has passed that. */
export function nextOffset(committed: number, log: PartitionSnapshot | undefined): number {
  return Math.max(committed, log?.startOffset ?? 0);
}

export function offsetText(offset: number | null | undefined): string | null {
  return offset?.toString() ?? null;
}
