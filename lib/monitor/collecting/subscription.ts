import type { MessageLocation } from '@/lib/model/api/monitoring';
import type { GroupPartitionSnapshot } from '@/lib/model/snapshot';
import { BacklogTrend } from '../diagnosis/backlog-trend';
import { LONGEST_WAIT_MS } from '../diagnosis/pace';
import { Meter } from './meter';
import { type Circumstances, PartitionProgress } from './partition-progress';
import type { TopicTracker } from './topic-tracker';

/** Clients commit every five seconds, so a shorter window would show a sawtooth. */
const COMMIT_WINDOW_MS = 15_000;
/** Messages written within this time of each other count as written together. */
const TOGETHER_MS = 5000;

/** The partition that has waited longest. */
export interface Stall {
  ms: number;
  at: MessageLocation;
  /** Whether more than its length shows that the consumer is not merely between two commits. */
  isFault: boolean;
  /** Without a commit, the offset at which a consumer that starts at the end would wait instead. */
  otherwiseAt: number | null;
}

/** What one sample shows of a subscription's partitions together. */
class Totals {
  lag: number | null = null;
  finished = 0;
  endedWaitMs = 0;
  blockedMs = 0;
  expired = 0;
  /** Messages on partitions with no commit, which the group may not mean to read. */
  undetermined = 0;
  /** Counts of partitions. */
  withoutEnd = 0;
  beyondEnd = 0;
  /** Of the oldest unread message whose time is known. */
  oldestMs = Infinity;
  undated = false;
  stall: Stall | null = null;
  /** Of the partitions that have work and no commit. */
  assumedPositions: { topic: string; partition: number; offset: number }[] = [];
}

/** A group's progress through one topic. */
export class Subscription {
  readonly out = new Meter(COMMIT_WINDOW_MS);
  /** Kept only for a group with several topics, to tell which of them is in trouble. */
  readonly trend = new BacklogTrend();
  /** By partition. */
  readonly progress: PartitionProgress[] = [];
  entries: GroupPartitionSnapshot[] = [];
  totals = new Totals();
  /** The group's members have moved on to other topics, and only its old commits remain. */
  abandoned = false;
  everCommitted = false;
  private consumed = 0;
  /** How many partitions the topic had when the group was first seen with a commit on it. */
  private partitionsAtFirst: number | undefined;

  constructor(public topic: TopicTracker) {}

  get name(): string {
    return this.topic.subject.name;
  }

  /** Adds the partitions that have neither a commit nor an owner, and says whether there were any. */
  completeEntries(): boolean {
    const { partitions } = this.topic.snapshot;
    if (this.entries.length >= partitions.length) return false;
    const listed = new Set(this.entries.map(({ partition }) => partition));
    for (const { id: partition } of partitions) {
      if (!listed.has(partition))
        this.entries.push({
          topic: this.name,
          partition,
          committed: null,
          owner: null,
          nextTimestampMs: null,
        });
    }
    return true;
  }

  /** After its cluster was silent. A commit may have failed then, so a group that was not yet stuck gets its time anew. */
  resumeWatching(wasStuck: boolean): void {
    this.trend.restart();
    if (!wasStuck) this.progress.forEach((partition) => (partition.stalledMs = 0));
  }

  follow(now: Circumstances, countersBroken: boolean): void {
    const totals = (this.totals = new Totals());
    const lastReadMs = this.lastReadByOwner();
    for (const entry of this.entries) {
      const isNew =
        !this.progress[entry.partition] && entry.partition >= (this.partitionsAtFirst ?? Infinity);
      const progress = (this.progress[entry.partition] ??= new PartitionProgress());
      const log = this.topic.partition(entry.partition);
      // A partition that was added under a running group holds nothing from before the group.
      if (isNew) progress.startAt(0);
      const ownerReadMs = lastReadMs?.get(entry.owner);
      if (entry.committed !== null) this.everCommitted = true;
      // The group has read a message that is no newer than this partition's last, so it did not start after that.
      else if (
        lastReadMs &&
        (entry.lastTimestampMs ?? -Infinity) >= Math.min(...lastReadMs.values()) - TOGETHER_MS
      )
        progress.startAt(0);
      progress.follow(entry, log, now);
      this.count(entry, progress, log?.endOffset ?? null);
      if (!progress.lag || progress.stalledMs <= (totals.stall?.ms ?? 0)) continue;
      const firstOffset = log?.startOffset ?? 0;
      totals.stall = {
        ms: progress.stalledMs,
        at: {
          topic: entry.topic,
          partition: entry.partition,
          offset: String(nextUnread(entry, firstOffset)),
        },
        isFault: progress.handovers >= 2 || isOverdue(entry, ownerReadMs, now),
        otherwiseAt: progress.undetermined > 0 ? firstOffset + progress.undetermined : null,
      };
    }
    if (this.everCommitted) this.partitionsAtFirst ??= this.topic.snapshot.partitions.length;
    if (now.elapsedMs === null) return;
    if (countersBroken) this.out.reset();
    this.out.read(now.atMs, (this.consumed += totals.finished));
  }

  private count(entry: GroupPartitionSnapshot, progress: PartitionProgress, endOffset: number | null): void {
    const { totals } = this;
    const { lag, advanced } = progress;
    if (endOffset === null) totals.withoutEnd++;
    else if ((entry.committed ?? 0) > endOffset) totals.beyondEnd++;
    totals.undetermined += progress.undetermined;
    totals.expired += progress.expired;
    totals.finished += advanced;
    if (advanced > 0) totals.endedWaitMs = Math.max(totals.endedWaitMs, progress.endedWaitMs);
    if (lag === null || (lag === 0 && progress.undetermined > 0)) return;
    totals.lag = (totals.lag ?? 0) + lag;
    if (lag === 0) return;
    if (entry.committed === null)
      totals.assumedPositions.push({
        topic: entry.topic,
        partition: entry.partition,
        offset: endOffset! - lag,
      });
    if (progress.blocked) totals.blockedMs = Math.max(totals.blockedMs, progress.blockedMs);
    if (typeof entry.nextTimestampMs === 'number' && progress.undetermined === 0)
      totals.oldestMs = Math.min(totals.oldestMs, entry.nextTimestampMs);
    else totals.undated = true;
  }

  /** The time of the newest record that each member has committed, where the snapshot gives any. */
  private lastReadByOwner(): Map<string | null, number> | undefined {
    let times: Map<string | null, number> | undefined;
    for (const { partition, committed, owner, lastTimestampMs } of this.entries) {
      if (committed === null || lastTimestampMs === undefined) continue;
      if (this.progress[partition]?.coversOldMessages === false) continue;
      (times ??= new Map()).set(owner, Math.max(times.get(owner) ?? lastTimestampMs, lastTimestampMs));
    }
    return times;
  }
}

/** Where the group reads on. Without a commit, that is taken to be the first message. */
export function nextUnread({ nextOffset, committed }: GroupPartitionSnapshot, startOffset: number): number {
  return nextOffset ?? Math.max(committed ?? 0, startOffset);
}

/** Its reader has committed a later message elsewhere, or it has waited longer than any consumer takes to commit. */
function isOverdue(
  { committed, nextTimestampMs }: GroupPartitionSnapshot,
  ownerReadMs: number | undefined,
  { atMs, foundRunning }: Circumstances,
): boolean {
  if (typeof nextTimestampMs !== 'number') return false;
  if ((ownerReadMs ?? -Infinity) >= nextTimestampMs - (committed === null ? TOGETHER_MS : 0)) return true;
  return foundRunning && committed !== null && atMs - nextTimestampMs > LONGEST_WAIT_MS;
}
