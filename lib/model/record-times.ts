/**
 * Which records' timestamps tell something about a group. Each costs a read of the log, so adapters
 * read only these.
 */
import type { GroupPartitionSnapshot, GroupSnapshot, PartitionSnapshot } from './snapshot';

/** A partition that has waited this long is compared with the others of its group. */
const COMPARE_AFTER_MS = 15_000;
const PARTITIONS_COMPARED = 4;

export type LogOf = (place: GroupPartitionSnapshot) => PartitionSnapshot | undefined;

/** Asks for the time of the first record from `offset` up to `endOffset`. */
export interface WantedTime {
  place: GroupPartitionSnapshot;
  offset: number;
  endOffset: number;
}

/** For `nextTimestampMs`. Without a commit, the first unread record is taken to be the log's first. */
export function* firstUnreadRecords({ partitions }: GroupSnapshot, logOf: LogOf): Iterable<WantedTime> {
  for (const place of partitions) {
    const log = logOf(place);
    if (!log || log.endOffset === null) continue;
    const offset = Math.max(place.committed ?? 0, log.startOffset ?? 0);
    const endOffset = log.stableOffset ?? log.endOffset;
    if (offset < endOffset) yield { place, offset, endOffset };
  }
}

/**
 * For `lastTimestampMs`, once `nextTimestampMs` is known. If a consumer has committed a record as new as
 * those that wait on another of its partitions, then it is not merely between two commits.
 */
export function* lastReadRecords(
  { members, partitions }: GroupSnapshot,
  logOf: LogOf,
  nowMs: number,
): Iterable<WantedTime> {
  const isInDoubt = ({ owner, committed, nextTimestampMs: nextMs }: GroupPartitionSnapshot): boolean =>
    owner !== null && typeof nextMs === 'number' && (committed === null || nowMs - nextMs > COMPARE_AFTER_MS);
  const inDoubt = members.length > 0 ? partitions.filter(isInDoubt) : [];
  if (inDoubt.length === 0) return;
  const finished = partitions.filter(
    (place) => place.committed && place.committed === logOf(place)?.endOffset,
  );
  if (finished.length === 0) return;
  const uncommitted = inDoubt.filter(({ committed }) => committed === null);
  for (const place of [finished, uncommitted].flatMap((places) => places.slice(0, PARTITIONS_COMPARED))) {
    const { startOffset, endOffset } = logOf(place)!;
    if (endOffset !== null && endOffset > (startOffset ?? 0))
      yield { place, offset: endOffset - 1, endOffset };
  }
}
