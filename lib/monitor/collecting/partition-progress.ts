import type { GroupPartitionSnapshot, PartitionSnapshot } from '@/lib/model/snapshot';
import { LONGEST_WAIT_MS } from '../diagnosis/pace';

/** What one sample means for all partitions of a group's topic. */
export interface Circumstances {
  atMs: number;
  /** Null for a snapshot between two samples, in which no progress is counted. */
  elapsedMs: number | null;
  /** The group has members, and nothing is paused or out of sight. */
  expected: boolean;
  /** Its members have partitions of this topic. */
  assigned: boolean;
  /** The group was already running when Sluice first saw it. */
  foundRunning: boolean;
  /** An operator has just emptied the topic. */
  emptied: boolean;
}

/** A group's progress through one partition. */
export class PartitionProgress {
  /** Null where it is unknown. Never negative. */
  lag: number | null = null;
  /** Without a commit: messages that the group may or may not mean to read. They are not in `lag`. */
  undetermined = 0;
  /** How far the last sample moved it, and how long it had waited by then. */
  advanced = 0;
  endedWaitMs = 0;
  stalledMs = 0;
  /** How long an open transaction has kept it from reading on. That is not a stall. */
  blockedMs = 0;
  blocked = false;
  /** How often its reader was replaced during this stall. */
  handovers = 0;
  /** Offsets that were deleted before the group read them. */
  expired = 0;
  /** Whether its commit may cover messages that were there before the group came. */
  coversOldMessages = true;
  /** The commit, or without one the offset from which the group is known to have work. */
  private position: number | null = null;
  private hasCommit = false;
  private hasMoved = false;
  private owner: string | null = null;
  /** Everything below this was read, or emptied on purpose. */
  private settledBelow: number | null = null;
  private waitingSinceMs: number | null = null;

  /** Without a commit: it is known to start here at the latest. */
  startAt(offset: number): void {
    if (!this.hasCommit) this.position = offset;
  }

  follow(entry: GroupPartitionSnapshot, log: PartitionSnapshot | undefined, now: Circumstances): void {
    this.advanced = this.endedWaitMs = this.undetermined = 0;
    this.lag = null;
    if (!log || log.endOffset === null) return;
    const { endOffset, stableOffset = endOffset } = log;
    const startOffset = log.startOffset ?? 0;
    const position = entry.committed ?? this.assumePosition(entry, startOffset, endOffset, now);
    if (entry.committed === null) this.undetermined = Math.max(0, (position ?? endOffset) - startOffset);
    let next = Math.max(position ?? endOffset, startOffset);
    // Transaction markers use up offsets, but nobody ever reads them.
    if (entry.nextTimestampMs === 'none') [next, this.undetermined] = [Math.max(next, stableOffset), 0];
    if (position !== null || this.undetermined === 0) this.lag = Math.max(0, endOffset - next);
    if (now.elapsedMs === null) return;
    // Without a commit, all that it could have read lies behind a transaction that begins the log.
    const blocked =
      stableOffset < endOffset &&
      (next === stableOffset || (entry.committed === null && stableOffset <= startOffset));
    if (blocked && entry.committed === null && entry.owner !== null) this.position = stableOffset;
    this.time(entry, blocked, now);
    this.noteExpiry(entry, startOffset, next, now.emptied);
  }

  /**
   * A consumer without a commit starts at the first message or at the end, and the cluster does not tell
   * which. Either way it must read what arrives after it was given the partition.
   */
  private assumePosition(
    { owner }: GroupPartitionSnapshot,
    startOffset: number,
    endOffset: number,
    { assigned }: Circumstances,
  ): number | null {
    if (this.hasCommit) [this.position, this.hasCommit] = [null, false];
    if (owner !== null || (assigned && startOffset === endOffset)) this.position ??= endOffset;
    return this.position;
  }

  private time(entry: GroupPartitionSnapshot, blocked: boolean, now: Circumstances): void {
    const { committed, owner, nextTimestampMs } = entry;
    const waitedMs = now.expected ? (now.elapsedMs ?? 0) : 0;
    const before = this.position;
    const isFirstCommit = committed !== null && !this.hasCommit && before !== null;
    const moved = isFirstCommit || (committed !== null && before !== null && committed !== before);
    if (moved) {
      this.advanced = Math.max(Number(isFirstCommit), committed - before);
      this.endedWaitMs = Math.max(this.stalledMs + this.blockedMs + waitedMs, this.unseenWaitMs(now));
      if (isFirstCommit) this.coversOldMessages = committed <= before || before === 0;
      this.hasMoved = true;
    }
    if (committed !== null) [this.position, this.hasCommit] = [committed, true];
    if (moved || !this.lag) this.stalledMs = this.blockedMs = this.handovers = 0;
    else if (blocked) [this.stalledMs, this.blockedMs] = [0, this.blockedMs + waitedMs];
    else if (owner !== null || !now.assigned) this.stalledMs += waitedMs;
    this.blocked = blocked;
    if (owner !== null && this.owner !== null && owner !== this.owner && this.lag) this.handovers++;
    this.owner = owner ?? this.owner;
    this.waitingSinceMs = typeof nextTimestampMs === 'number' ? nextTimestampMs : null;
  }

  /** A wait that began before Sluice watched is as long as its first message is old, if one commit ends most of it. */
  private unseenWaitMs({ atMs, foundRunning }: Circumstances): number {
    if (this.hasMoved || !foundRunning || this.advanced < (this.lag ?? 0)) return 0;
    const ageMs = atMs - (this.waitingSinceMs ?? atMs);
    return ageMs <= LONGEST_WAIT_MS ? ageMs : 0;
  }

  private noteExpiry(
    { committed }: GroupPartitionSnapshot,
    startOffset: number,
    next: number,
    emptied: boolean,
  ): void {
    if (committed === null) return void (this.expired = 0);
    // At first sight, a single missing offset is most likely a transaction's marker.
    this.settledBelow ??= startOffset === committed + 1 ? startOffset : committed;
    if (emptied) this.settledBelow = Math.max(this.settledBelow, startOffset);
    this.expired = Math.max(0, startOffset - Math.max(committed, this.settledBelow));
    if (this.expired === 0) this.settledBelow = next;
  }
}
