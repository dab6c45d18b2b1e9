import TinyQueue from 'tinyqueue';
import type { ChannelSettings, FailureCause, ReplayPoint } from '@/lib/model/channel';
import { isEphemeral } from '@/lib/model/names';
import { Refusal } from '@/lib/support/refusal';
import { forgetfulStore, type Store } from '../catalog/store';
import type { Cancel, Clock } from '../clock';
import { firstAtTime } from '../reading/log-search';
import type { ReadCache } from '../reading/read-cache';
import type { Partition } from '../replication/partition';
import type { ChannelHost, ChannelPlan, ChannelRecord } from './channel-host';
import { DeliveryLoop } from './delivery-loop';
import type { Entry } from './entry';
import { Lane } from './lane';
import { laneKey, type SavedLanes } from './lane-store';
import { compileRoute, type Route } from './route';
import { type Receiver, Subscription, type SubscriptionOptions } from './subscription';
import type { StateCounts } from './unfinished';
import { committed } from '../reading/views';

/** Timeouts and delays are this precise, and a finish is saved this soon. */
const TICK_MS = 50;
const MAX_BACKOFF_MS = 3600_000;
const MAX_WOKEN_A_TICK = 20_000;

interface CursorMove {
  partition: number;
  before: number;
  after: number;
}

/** Hands each of a topic's messages to one of its clients, and tracks it until it is finished. */
export class Channel {
  readonly id: string;
  readonly name: string;
  readonly clock: Clock;
  readonly readCache: ReadCache;
  readonly store: Store;
  readonly ephemeral: boolean;
  readonly route: Route | null;
  settings: ChannelSettings;
  paused: boolean;
  /** It is deleted, or the broker is shutting down. */
  stopped = false;
  /** While an admin action goes through its messages, it delivers none. */
  isBusy = false;

  readonly lanes: Lane[] = [];
  readonly subscriptions = new Set<Subscription>();
  readonly deliveryLoop: DeliveryLoop;
  readonly counts: StateCounts = { ready: 0, inFlight: 0, deferred: 0, dead: 0, blocked: 0 };
  /** Since the broker started. `taken` counts what the cursors have passed. */
  readonly counters = { taken: 0, finished: 0, requeued: 0, timedOut: 0, skipped: 0 };

  /** May hold entries that have since moved on, which are passed over when their time comes. */
  private deferred = newDeferredQueue();
  private readonly unwatch: Cancel[] = [];
  private cancelTick: Cancel | null = null;
  private isWaitingAtGrowth = false;
  private isDeleted = false;
  private readonly wakeOnNews = (): void => this.wake();

  constructor(
    readonly topic: ChannelHost,
    record: ChannelRecord,
  ) {
    ({ id: this.id, name: this.name, settings: this.settings, paused: this.paused } = record);
    ({ clock: this.clock, readCache: this.readCache } = topic.services);
    this.ephemeral = isEphemeral(record.name);
    this.store = this.ephemeral ? forgetfulStore : topic.store;
    this.route = record.settings.route === null ? null : compileRoute(record.settings.route);
    this.deliveryLoop = new DeliveryLoop(this, topic.services.deliveryTurns);
  }

  /** Waiting for delivery: neither in flight, deferred nor dead. */
  get depth(): number {
    return this.unread + this.counts.ready + this.counts.blocked;
  }

  /** Counter of messages that reached the channel, as nsqd's `message_count`. */
  get received(): number {
    return this.counters.taken + this.unread;
  }

  get isTurnOver(): boolean {
    return this.topic.services.deliveryTurns.isOver;
  }

  subscribe(receiver: Receiver, options: SubscriptionOptions): Subscription {
    this.checkExists();
    const subscription = new Subscription(this, receiver, options);
    this.subscriptions.add(subscription);
    return subscription;
  }

  /** Plans a change of this channel, unless it has been deleted by the time that its turn comes. */
  change(plan: ChannelPlan): Promise<void> {
    return this.topic.change(() => {
      this.checkExists();
      return plan();
    });
  }

  setPaused(paused: boolean): Promise<void> {
    return this.configure(() => ({ paused }));
  }

  update(changes: Partial<Pick<ChannelSettings, 'maxAttempts' | 'backoffMs'>>): Promise<void> {
    return this.configure(() => {
      const { maxAttempts = this.settings.maxAttempts, backoffMs = this.settings.backoffMs } = changes;
      return { settings: { ...this.settings, maxAttempts, backoffMs } };
    });
  }

  /** Discards what is waiting, in flight, deferred or dead, up to `ends` if given. What a paused topic holds back stays. */
  empty(ends?: Record<number, number>): Promise<void> {
    return this.change(() => ({
      kind: 'emptyChannel',
      channel: this.name,
      endOffsets: this.lanes.map(({ next, partition }) =>
        Math.min(
          Math.max(next, this.topic.holdback.channelEnd(partition)),
          ends ? (ends[partition.id] ?? 0) : Infinity,
        ),
      ),
    }));
  }

  /** What the channel holds from that point on is delivered afresh too, so nothing comes twice. */
  async rewind(to: ReplayPoint, dryRun: boolean): Promise<CursorMove[]> {
    if (dryRun) return this.planRewind(to);
    let moves: CursorMove[] = [];
    await this.change(async () => {
      moves = await this.planRewind(to);
      const offsets = moves.map(({ before, after }) => (after < before ? after : null));
      return { kind: 'rewindChannel', channel: this.name, offsets };
    });
    return moves;
  }

  /** Why the channel reads no new messages, if a bound is the reason. */
  limitReached(): string | null {
    return this.topic.services.channelLimits.reached(this.counts);
  }

  explainStall(): string | null {
    if (this.deliveryLoop.isAtLimit) return `${this.counts.inFlight} messages are in flight.`;
    this.readableEnds();
    const growth =
      'Partitions were added. To keep each key in order, newer messages wait until the older are finished.';
    return this.limitReached() ?? (this.isWaitingAtGrowth ? growth : null);
  }

  /**
   * How far each lane may read. Adding partitions moves keys, so a channel ordered by key goes
   * beyond a growth only once it has finished everything before it.
   */
  readableEnds(): number[] {
    const ends = this.lanes.map(({ partition }) => this.topic.holdback.channelEnd(partition));
    const isUnfinished = (end: number, partition: number): boolean => {
      const lane = this.lanes[partition]!;
      return (
        lane.unread(end) > 0 || [...lane.queues.values()].some((queue) => queue.peekFront()!.offset < end)
      );
    };
    const growth =
      this.settings.order === 'key'
        ? this.topic.progress.endsBeforeGrowth.find((old) => old.some(isUnfinished))
        : null;
    this.isWaitingAtGrowth =
      Boolean(growth) && ends.some((end, partition) => end > (growth![partition] ?? 0));
    return growth ? ends.map((end, partition) => Math.min(end, growth[partition] ?? 0)) : ends;
  }

  /** An ordered channel must meet its messages in log order. */
  takeDeferred(partition: Partition, batch: Buffer): void {
    if (this.settings.order !== 'none' || this.isBusy || this.limitReached() !== null) return;
    this.lanes[partition.id]!.takeDeferred(batch, this.topic.holdback.channelEnd(partition));
  }

  entryAt(partition: number, offset: number): Entry | undefined {
    return this.lanes[partition]?.unfinished.get(offset);
  }

  laneOf(entry: Entry): Lane {
    return this.lanes[entry.partition]!;
  }

  finish(entry: Entry): void {
    this.counters.finished++;
    this.laneOf(entry).retire(entry, 'gone');
  }

  /** Takes back a message in flight, for another attempt or as a dead letter. */
  fail(entry: Entry, cause: FailureCause, delayMs: number): void {
    this.counters[cause === 'timedOut' ? 'timedOut' : 'requeued']++;
    entry.lastCause = cause;
    if (entry.attempts < (this.settings.maxAttempts ?? Infinity)) return this.requeue(entry, delayMs);
    entry.atMs = this.clock.steadyNow();
    this.laneOf(entry).retire(entry, 'dead');
  }

  requeue(entry: Entry, delayMs: number): void {
    entry.holder?.release(entry);
    entry.atMs = delayMs > 0 ? this.clock.steadyNow() + delayMs : 0;
    if (entry.state !== 'dead') return this.laneOf(entry).activate(entry);
    entry.attempts = 0;
    this.laneOf(entry).admit(entry);
  }

  unsubscribe(subscription: Subscription): void {
    if (!this.subscriptions.delete(subscription) || this.stopped) return;
    while (subscription.soonest) this.fail(subscription.soonest, 'disconnected', 0);
    this.deliveryLoop.dropDeparted();
    if (this.subscriptions.size > 0) return;
    for (const lane of this.lanes) lane.releaseMemory();
    if (this.ephemeral) this.topic.removeEphemeralChannel(this.name);
  }

  /** Lanes are added in the order of their partitions. A new one starts at the offset. */
  addLane(partition: Partition, startOffset: number, savedLanes?: SavedLanes): void {
    const saved = savedLanes?.get(laneKey(this.id, partition.id));
    this.lanes.push(new Lane(this, partition, saved ?? { next: startOffset, skips: [], entries: [] }));
    this.unwatch.push(partition.watch(this.wakeOnNews));
  }

  wake(): void {
    this.deliveryLoop.wake();
  }

  noteRead(): void {
    this.topic.services.deliveryTurns.noteRead();
  }

  /** An entry has become ready or deferred. */
  noteWaiting(entry: Entry): void {
    if (entry.state === 'deferred') this.deferred.push({ dueMs: entry.atMs, entry });
    this.wake();
  }

  keepTicking(): void {
    if (!this.stopped) this.cancelTick ??= this.clock.after(TICK_MS, () => this.tick());
  }

  save(): void {
    if (this.isDeleted) return;
    for (const lane of this.lanes) lane.save();
  }

  /** For a shutdown, which is no failure of the messages in flight: their attempt is not counted. */
  stop(): void {
    this.halt();
    for (const subscription of this.subscriptions) {
      for (let entry; (entry = subscription.soonest); this.requeue(entry, 0)) entry.attempts--;
    }
  }

  /** Ends the channel at once. `erasing` follows. */
  markDeleted(): void {
    this.halt();
    this.isDeleted = true;
    for (const { receiver } of this.subscriptions) receiver.channelDeleted();
  }

  *erasing(): Generator<void> {
    for (const [index, lane] of this.lanes.entries()) {
      this.unwatch[index]!();
      yield* lane.erasing();
    }
  }

  toRecord(): ChannelRecord {
    return { id: this.id, name: this.name, paused: this.paused, settings: this.settings };
  }

  private get unread(): number {
    return this.lanes.reduce(
      (sum, lane) => sum + lane.unread(this.topic.holdback.channelEnd(lane.partition)),
      0,
    );
  }

  private halt(): void {
    this.stopped = true;
    this.cancelTick?.();
  }

  private checkExists(): void {
    if (this.isDeleted) throw new Refusal('not_found', `Channel ${this.name} of ${this.topic.name} is gone.`);
  }

  private configure(changes: () => Partial<ChannelRecord>): Promise<void> {
    return this.change(() => ({
      kind: 'configureChannel',
      channel: this.name,
      record: { ...this.toRecord(), ...changes() },
    }));
  }

  private async planRewind(to: ReplayPoint): Promise<CursorMove[]> {
    const moves: CursorMove[] = [];
    for (const lane of this.lanes) {
      const { partition } = lane;
      const target = await replayOffset(partition, to);
      const before = Math.max(lane.next, partition.startOffset);
      moves.push({ partition: partition.id, before, after: Math.min(before, target) });
    }
    return moves;
  }

  private tick(): void {
    const nowMs = this.clock.steadyNow();
    for (const subscription of this.subscriptions) {
      for (let entry; (entry = subscription.soonest) && entry.atMs <= nowMs;) {
        this.fail(
          entry,
          'timedOut',
          Math.min((this.settings.backoffMs ?? 0) * 2 ** Math.min(entry.attempts - 1, 32), MAX_BACKOFF_MS),
        );
      }
    }
    if (this.counts.deferred === 0) this.deferred = newDeferredQueue();
    for (
      let woken = 0;
      woken < MAX_WOKEN_A_TICK && (this.deferred.peek()?.dueMs ?? Infinity) <= nowMs;
      woken++
    ) {
      const { dueMs, entry } = this.deferred.pop()!;
      if (entry.state === 'deferred' && entry.atMs === dueMs) this.laneOf(entry).activate(entry);
    }
    // A lane may have reached the growth by passing over messages, which finishes none.
    if (this.isWaitingAtGrowth) this.wake();
    this.save();
    this.cancelTick = null;
    if (this.counts.inFlight + this.counts.deferred > 0) return this.keepTicking();
    for (const lane of this.lanes) lane.releaseMemory();
  }
}

export async function replayOffset(partition: Partition, point: ReplayPoint): Promise<number> {
  if (point === 'earliest') return partition.startOffset;
  await partition.topic.slices.pause();
  return (await firstAtTime(partition, point.timestampMs, committed))?.offset ?? partition.stableOffset;
}

function newDeferredQueue(): TinyQueue<{ dueMs: number; entry: Entry }> {
  return new TinyQueue<{ dueMs: number; entry: Entry }>(
    [],
    (a, b) => a.dueMs - b.dueMs || a.entry.offset - b.entry.offset,
  );
}
