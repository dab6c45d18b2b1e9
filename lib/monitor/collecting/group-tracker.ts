import type { Age } from '@/lib/model/api/consumers';
import type { GroupDetail, GroupPartition, GroupRow } from '@/lib/model/api/groups';
import type { MessageLocation } from '@/lib/model/api/monitoring';
import type { GroupPartitionSnapshot, GroupSnapshot } from '@/lib/model/snapshot';
import { ageSince, ConsumerTracker, NO_AGE } from './consumer-tracker';
import { lagOf, nextOffset, offsetText } from './group-lag';
import { Meter, sumKnown } from './meter';
import type { Tick } from './tick';
import type { TopicTracker } from './topic-tracker';
import { stallLimitMs } from '../diagnosis/verdict';

/** Clients commit every five seconds, so a shorter window would show a sawtooth. */
const COMMIT_WINDOW_MS = 15_000;
const TOPICS_SHOWN = 20;

/** A group's progress through one topic. The arrays go by partition. */
interface Subscription {
  topic: TopicTracker;
  out: Meter;
  consumed: number;
  /** Before the first commit, where the log ended when a member was first seen. */
  commits: (number | null)[];
  stalledMs: number[];
  /** Of the latest snapshot. */
  lag: number | null;
  oldestMs: number;
  undated: boolean;
}

export class GroupTracker extends ConsumerTracker {
  readonly rebalances = new Meter(120_000);
  subscriptions = new Map<string, Subscription>();
  private atMs = 0;

  constructor(public snapshot: GroupSnapshot) {
    super({ kind: 'group', name: snapshot.id });
  }

  update(snapshot: GroupSnapshot, topics: ReadonlyMap<string, TopicTracker>, tick: Tick): void {
    this.snapshot = snapshot;
    this.atMs = tick.atMs;
    const progress = this.followPartitions(topics, tick);
    const subscriptions = [...this.subscriptions.values()];
    if (tick.elapsedMs !== null) {
      this.rebalances.read(tick.atMs, snapshot.generation);
      for (const { out, consumed } of subscriptions) {
        if (tick.broken) out.reset();
        out.read(tick.atMs, consumed);
      }
    }
    const behind = subscriptions.filter(({ lag }) => lag !== null && lag > 0);
    const backlog = subscriptions.length > 0 ? sumKnown(subscriptions, ({ lag }) => lag) : null;
    this.assess(
      {
        ...progress,
        ...this.ages(behind, backlog),
        topics: subscriptions.slice(0, TOPICS_SHOWN).map(({ topic }) => topic.subject.name),
        paused: snapshot.paused,
        heldBack:
          snapshot.paused || (behind.length > 0 && behind.every(({ topic }) => topic.snapshot.paused)),
        clientCount: snapshot.members.length,
        backlog,
        backlogIsUpperBound: behind.some(({ topic }) => topic.snapshot.compacted),
        inRate: sumKnown(subscriptions, ({ topic }) => topic.inRate),
        outRate: sumKnown(subscriptions, ({ out }) => out.rate),
      },
      tick,
    );
  }

  override forgetTrend(): void {
    super.forgetTrend();
    this.subscriptions = new Map();
  }

  override row(): GroupRow {
    return { ...super.row(), id: this.snapshot.id, state: this.snapshot.state, lag: this.status.backlog };
  }

  /** With the figures of one topic in place of the totals. */
  rowFor(topic: TopicTracker): GroupRow {
    const subscription = this.subscriptions.get(topic.subject.name);
    const lag = subscription?.lag ?? null;
    return {
      ...this.row(),
      lag,
      backlog: lag,
      inRate: topic.inRate,
      outRate: subscription?.out.rate ?? null,
    };
  }

  detail(): GroupDetail {
    const { pausing = false, protocol, members, partitions } = this.snapshot;
    const rows = partitions.map((entry) => this.partitionRow(entry));
    rows.sort((a, b) => a.topic.localeCompare(b.topic) || a.partition - b.partition);
    const owned = new Map<string | null, number>();
    for (const { owner } of partitions) owned.set(owner, (owned.get(owner) ?? 0) + 1);
    return {
      ...this.row(),
      pausing,
      topics: [...new Set(rows.map(({ topic }) => topic))],
      protocol,
      members: members.map((member) => ({ ...member, partitionCount: owned.get(member.id) ?? 0 })),
      partitionCount: rows.length,
      partitions: rows,
    };
  }

  private partitionRow(entry: GroupPartitionSnapshot): GroupPartition {
    const { topic, partition, committed, owner, nextTimestampMs } = entry;
    const subscription = this.subscriptions.get(topic);
    const log = subscription?.topic.partition(partition);
    const lag = lagOf(entry, log);
    return {
      topic,
      partition,
      owner,
      lag,
      committed: offsetText(committed),
      startOffset: offsetText(log?.startOffset),
      endOffset: offsetText(log?.endOffset),
      expired: committed === null ? 0 : nextOffset(committed, log) - committed,
      beyondEnd: committed !== null && committed > (log?.endOffset ?? Infinity),
      age:
        lag === 0
          ? NO_AGE
          : typeof nextTimestampMs === 'number'
            ? ageSince(nextTimestampMs, this.atMs)
            : null,
      stuck:
        this.status.verdict === 'stuck' &&
        committed !== null &&
        (subscription?.stalledMs[partition] ?? 0) >= stallLimitMs(this.habitMs),
    };
  }

  /** One pass, since a large cluster has hundreds of thousands of these entries. */
  private followPartitions(topics: ReadonlyMap<string, TopicTracker>, { elapsedMs, broken }: Tick) {
    const { partitions, members, paused } = this.snapshot;
    const result = {
      finished: 0,
      stalledMs: 0,
      endedWaitMs: 0,
      backlogIsPartial: false,
      waitingOn: null as MessageLocation | null,
    };
    const known = this.subscriptions;
    this.subscriptions = new Map();
    for (const entry of partitions) {
      const subscription =
        this.subscriptions.get(entry.topic) ?? this.subscribe(topics.get(entry.topic), known);
      const log = subscription?.topic.partition(entry.partition);
      const lag = lagOf(entry, log);
      if (lag === null) result.backlogIsPartial = true;
      if (!subscription) continue;
      const { partition, committed, nextTimestampMs } = entry;
      let stalledMs = subscription.stalledMs[partition] ?? 0;
      if (elapsedMs !== null) {
        if (members.length > 0 && !paused && !subscription.topic.snapshot.paused && !broken)
          stalledMs += elapsedMs;
        const before = subscription.commits[partition];
        const end = log?.endOffset ?? null;
        // So that the wait for a first commit is timed too, and can show a habit.
        const position = committed ?? (members.length > 0 ? (before ?? end) : null);
        const moved = position === null ? 0 : position - (before ?? position);
        if (moved > 0) {
          subscription.consumed += moved;
          result.finished += moved;
          result.endedWaitMs = Math.max(result.endedWaitMs, stalledMs);
        }
        const waits = committed === null ? position !== null && end !== null && end > position : lag;
        if (moved !== 0 || !waits) stalledMs = 0;
        subscription.commits[partition] = position;
        subscription.stalledMs[partition] = stalledMs;
      }
      if (lag === null || committed === null) continue;
      subscription.lag = (subscription.lag ?? 0) + lag;
      if (lag === 0) continue;
      if (typeof nextTimestampMs === 'number')
        subscription.oldestMs = Math.min(subscription.oldestMs, nextTimestampMs);
      else subscription.undated = true;
      if (stalledMs > result.stalledMs) {
        result.stalledMs = stalledMs;
        result.waitingOn = { topic: entry.topic, partition, offset: String(nextOffset(committed, log)) };
      }
    }
    return result;
  }

  private subscribe(
    topic: TopicTracker | undefined,
    known: Map<string, Subscription>,
  ): Subscription | undefined {
    if (!topic) return undefined;
    const subscription = Object.assign(
      known.get(topic.subject.name) ?? {
        out: new Meter(COMMIT_WINDOW_MS),
        consumed: 0,
        commits: [],
        stalledMs: [],
      },
      { topic, lag: null, oldestMs: Infinity, undated: false },
    );
    this.subscriptions.set(topic.subject.name, subscription);
    topic.groups.push(this);
    return subscription;
  }

  private ages(
    behind: Subscription[],
    backlog: number | null,
  ): { age: Age | null; expiresInMs: number | null } {
    let age = backlog === 0 ? NO_AGE : null;
    let expiresInMs: number | null = null;
    for (const { topic, lag, oldestMs, undated } of behind) {
      const dated = Number.isFinite(oldestMs) ? ageSince(oldestMs, this.atMs) : null;
      const oldest = older(dated, undated ? topic.arrivals.ageOf(lag ?? 0, this.atMs) : null);
      age = older(age, oldest);
      const { retentionMs } = topic.snapshot;
      if (oldest && retentionMs !== null)
        expiresInMs = Math.min(expiresInMs ?? Infinity, Math.max(0, retentionMs - oldest.ms));
    }
    return { age, expiresInMs };
  }
}

function older(a: Age | null, b: Age | null): Age | null {
  return a && b ? (b.ms > a.ms ? b : a) : (a ?? b);
}
