import { crc32c } from '@node-rs/crc32';
import Denque from 'denque';
import type { ChannelSettings } from '@/lib/model/channel';
import { isRefusal } from '@/lib/support/refusal';
import { RecordCursor } from '@/lib/wire/records/record-cursor';
import type { Store } from '../catalog/store';
import { type Clock, wallOffsetMs } from '../clock';
import { type FinderOwner, RecordFinder } from '../reading/record-finder';
import type { Partition } from '../replication/partition';
import { runToEnd } from '../time-slices';
import { dueTime } from './due-header';
import { Entry } from './entry';
import { laneKey, LaneStore, type SavedLane } from './lane-store';
import { OffsetRanges } from './offset-ranges';
import { ReadyQueue } from './ready-queue';
import type { Route } from './route';
import { type StateCounts, Unfinished } from './unfinished';

/** After passing over this many messages in a row, a lane lets other work have a turn. */
const MAX_PASSED_OVER = 4096;
const MAX_SKIP_RANGES = 1000;
const ERASED_AT_ONCE = 1024;

/** What a lane needs from its channel. */
interface LaneOwner extends FinderOwner {
  readonly id: string;
  readonly clock: Clock;
  readonly store: Store;
  readonly settings: ChannelSettings;
  readonly route: Route | null;
  readonly counts: StateCounts;
  readonly counters: { taken: number; skipped: number };
  readonly isTurnOver: boolean;
  limitReached(): string | null;
  noteWaiting(entry: Entry): void;
  keepTicking(): void;
}

/** One channel's progress in one partition: a cursor, and the messages behind it that are unfinished. */
export class Lane {
  /** The first offset that has not been read. */
  next: number;
  readonly unfinished: Unfinished;
  /** The message that `take` last gave. */
  record: RecordCursor;
  /** For each order key in use: the entry whose turn it is, then those that wait behind it. */
  readonly queues = new Map<number, Denque<Entry>>();

  /** Offsets ahead of the cursor that it is to pass over. */
  private readonly skips: OffsetRanges;
  private readonly ready = new ReadyQueue();
  /** One follows the cursor, and the other finds the messages that are delivered again. */
  private readonly fresh: RecordFinder;
  private readonly again: RecordFinder;
  private readonly store: LaneStore;
  private retriesFirst = false;
  private changed = false;

  constructor(
    private readonly channel: LaneOwner,
    readonly partition: Partition,
    saved: SavedLane,
  ) {
    this.next = saved.next;
    this.skips = new OffsetRanges(saved.skips);
    this.unfinished = new Unfinished(channel.counts);
    this.fresh = new RecordFinder(partition, channel, 256 * 1024);
    this.again = new RecordFinder(partition, channel, 32 * 1024);
    this.record = this.fresh.record;
    this.store = new LaneStore(channel.store, laneKey(channel.id, partition.id));
    for (const [offset, attempts, wallMs, lastCause, orderKey, isDead] of saved.entries) {
      const atMs = wallMs && wallMs - wallOffsetMs(channel.clock);
      const entry = Object.assign(new Entry(this.partition.id, offset), {
        attempts,
        atMs,
        lastCause,
        orderKey,
      });
      if (isDead) this.unfinished.setState(entry, 'dead');
      else this.admit(entry);
    }
    this.touch();
  }

  /** How many offsets below `endOffset` the cursor has yet to read. */
  unread(endOffset: number): number {
    const from = Math.max(this.next, this.partition.startOffset);
    return Math.max(0, endOffset - from) - this.skips.countBetween(from, endOffset);
  }

  /** Infinity when the cursor has nothing to read below `endOffset`. */
  firstUnread(endOffset: number): number {
    const offset = this.skips.firstOutside(Math.max(this.next, this.partition.startOffset));
    return offset < endOffset ? offset : Infinity;
  }

  isUnread(offset: number): boolean {
    return offset >= this.next && this.skips.firstOutside(offset) === offset;
  }

  finishedBelow(): number {
    return Math.min(this.next, this.unfinished.lowest());
  }

  /**
   * The next message to deliver, reading no further than `endOffset`. Retries and new messages take
   * turns, so that neither can starve the other.
   */
  take(endOffset: number, nowMs: number): Entry | null {
    if (!this.partition.leader) return null;
    try {
      this.retriesFirst = !this.retriesFirst;
      return (this.retriesFirst && this.takeReady()) || this.takeFresh(endOffset, nowMs) || this.takeReady();
    } catch (error) {
      // The partition calls its watchers when it may be readable again.
      if (isRefusal(error)) return null;
      throw error;
    }
  }

  /** Counts a just-published batch's deferred messages as such, without waiting for the cursor. */
  takeDeferred(batch: Buffer, endOffset: number): void {
    for (
      const record = new RecordCursor().open(batch);
      record.next() && this.skips.ranges.length < MAX_SKIP_RANGES;
    ) {
      const { offset } = record;
      const dueMs = dueTime(record, this.channel.clock);
      if (dueMs === 0 || offset >= endOffset || !this.isUnread(offset) || !this.wants(record)) continue;
      this.skip(offset, offset + 1);
      this.channel.counters.taken++;
      this.admit(Object.assign(new Entry(this.partition.id, offset), { atMs: dueMs }));
    }
  }

  skip(from: number, to: number): void {
    this.skips.add(Math.max(from, this.next), to);
    this.touch();
  }

  /** Puts an entry in line: behind the others of its key, and then by its `atMs`. */
  admit(entry: Entry): void {
    if (this.joinQueue(entry)) this.activate(entry);
  }

  /** For an entry whose turn it is: defers it until its `atMs`, or has it delivered. */
  activate(entry: Entry): void {
    const isDue = entry.atMs === 0 || entry.atMs <= this.channel.clock.steadyNow();
    this.unfinished.setState(entry, isDue ? 'ready' : 'deferred');
    if (isDue) this.ready.push(entry);
    this.channel.noteWaiting(entry);
    this.touch();
  }

  /** Ends an entry's turn, which lets the next of its key go. */
  retire(entry: Entry, state: 'dead' | 'gone'): void {
    entry.holder?.release(entry);
    this.unfinished.setState(entry, state);
    this.touch();
    this.channel.wake();
    const queue = entry.orderKey === null ? undefined : this.queues.get(entry.orderKey);
    if (queue?.peekFront() !== entry) return;
    do queue.shift();
    while (queue.peekFront()?.state === 'gone');
    if (queue.length > 0) return this.activate(queue.peekFront()!);
    this.queues.delete(entry.orderKey!);
  }

  discardBelow(offset: number): void {
    runToEnd(this.discardingBelow(offset));
  }

  /** `discardBelow` in steps, between which it may pause. */
  *discardingBelow(offset: number): Generator<void> {
    this.channel.counters.taken += this.unread(offset);
    this.next = Math.max(this.next, offset);
    yield* this.discarding(0, offset);
  }

  /** Forgets all that it knows from an offset on, so that it reads from there again. */
  discardFrom(offset: number): void {
    runToEnd(this.discarding(offset, Infinity));
    this.moveBackTo(offset);
    this.save();
  }

  /** Call `discarding` from that offset next, before the lane reads again. */
  moveBackTo(offset: number): void {
    this.moveTo(Math.min(this.next, offset));
    this.skips.removeFrom(offset);
    this.releaseMemory();
  }

  /** The latest go first, so that no entry is given a turn only to be discarded next. */
  *discarding(from: number, to: number): Generator<void> {
    for (const entry of this.unfinished.size > 0 ? this.unfinished.backwardsBetween(from, to) : []) {
      if (entry.state !== 'gone') this.retire(entry, 'gone');
      yield;
    }
    if (this.unfinished.size === 0) this.ready.clear();
    this.touch();
    yield;
  }

  /** Marks the lane for the channel's next save. */
  touch(): void {
    if (this.changed) return;
    this.changed = true;
    this.channel.keepTicking();
  }

  save(): void {
    if (!this.changed) return;
    this.changed = false;
    const cursor = { next: this.next, skips: this.skips.ranges };
    this.store.save(cursor, this.unfinished.takeChanges(), wallOffsetMs(this.channel.clock));
  }

  /** Removes the lane from the store, in steps between which it may pause. */
  *erasing(): Generator<void> {
    this.releaseMemory();
    for (const step of this.discarding(0, Infinity)) {
      this.store.save(
        null,
        this.unfinished.size % ERASED_AT_ONCE === 0 ? this.unfinished.takeChanges() : [],
        0,
      );
      yield step;
    }
  }

  releaseMemory(): void {
    this.fresh.reset();
    this.again.reset();
  }

  private takeReady(): Entry | null {
    for (let entry; (entry = this.ready.peek()); this.ready.shift()) {
      if (entry.state !== 'ready') continue;
      const { offset } = entry;
      if (offset >= this.partition.stableOffset) return null;
      const found = offset >= this.partition.keptFrom ? this.again.seek(offset) : Infinity;
      if (found === null) return null;
      if (found === offset) {
        this.record = this.again.record;
        return this.ready.shift()!;
      }
      this.channel.counters.skipped++;
      this.retire(entry, 'gone');
    }
    return null;
  }

  private takeFresh(endOffset: number, nowMs: number): Entry | null {
    const { channel, fresh } = this;
    const { record } = fresh;
    for (let passedOver = 0; passedOver < MAX_PASSED_OVER; passedOver++) {
      const offset = this.skips.passOver(Math.max(this.next, this.partition.startOffset));
      if (offset !== this.next) this.moveTo(offset);
      if (offset >= endOffset || channel.limitReached() !== null) return null;
      if (channel.settings.order === 'partition' && this.queues.size > 0) return null;

      if (channel.isTurnOver && passedOver > 0) break;
      const found = fresh.seek(offset);
      if (found === null) return null;
      this.moveTo(found === offset ? offset + 1 : found);
      if (found !== offset) continue;
      if (!this.wants(record)) {
        if (record.valueLength <= 0) channel.counters.skipped++;
        continue;
      }
      channel.counters.taken++;
      const entry = new Entry(this.partition.id, offset);
      entry.atMs = dueTime(record, channel.clock);
      entry.orderKey = this.orderKey(record);
      if (!this.joinQueue(entry)) continue;
      this.record = record;
      if (entry.atMs <= nowMs) return entry;
      this.activate(entry);
    }
    channel.wake();
    return null;
  }

  /** NSQ has no null or empty messages. */
  private wants(record: RecordCursor): boolean {
    return record.valueLength > 0 && (this.channel.route?.(record.key()) ?? true);
  }

  /** Keys that share a checksum share a queue, which costs them some waiting but never their order. */
  private orderKey(record: RecordCursor): number | null {
    const { order } = this.channel.settings;
    if (order === 'partition') return 0;
    return order === 'key' && record.keyLength >= 0 ? crc32c(record.key()!) | 0 : null;
  }

  /** Gives whether it is the entry's turn. */
  private joinQueue(entry: Entry): boolean {
    if (entry.orderKey === null) return true;
    const queue = this.queues.get(entry.orderKey);
    if (!queue) {
      this.queues.set(entry.orderKey, new Denque([entry]));
      return true;
    }
    queue.push(entry);
    this.unfinished.setState(entry, 'blocked');
    this.touch();
    return false;
  }

  private moveTo(offset: number): void {
    this.next = offset;
    this.touch();
  }
}
