import type { FailureCause } from '@/lib/model/channel';
import type { ClientSnapshot } from '@/lib/model/snapshot';
import type { RecordCursor } from '@/lib/wire/records/record-cursor';
import type { Clock } from '../clock';
import type { Entry, Holder } from './entry';

/** A client's connection, as its channel sees it. */
export interface Receiver {
  /** While true it gets nothing, until it calls `resume` on its subscription. */
  readonly congested: boolean;
  /** Must copy what it needs: the cursor moves on afterwards. */
  deliver(record: RecordCursor, partition: number, attempts: number): void;
  /** No more deliveries come in this turn. */
  flush(): void;
  channelDeleted(): void;
}

export interface SubscriptionOptions {
  client: Pick<ClientSnapshot, 'id' | 'hostname' | 'userAgent' | 'address' | 'connectedAtMs' | 'features'>;
  timeoutMs: number;
  /** How long after its delivery `touch` can keep a message. */
  maxTimeoutMs: number;
  /** 0 for all. The messages that are not sampled count as finished, as in nsqd. */
  samplePercent: number;
}

/** What a subscription needs from its channel. */
interface Subscribed {
  readonly clock: Clock;
  readonly deliveryLoop: { offer(subscription: Subscription): void };
  entryAt(partition: number, offset: number): Entry | undefined;
  finish(entry: Entry): void;
  fail(entry: Entry, cause: FailureCause, delayMs: number): void;
  unsubscribe(subscription: Subscription): void;
}

/** One client of a channel, and the messages that it holds, in the order in which they time out. */
export class Subscription implements Holder {
  /** The most that it may hold at once. */
  ready = 0;
  inFlight = 0;
  delivered = 0;
  finished = 0;
  requeued = 0;
  /** The delivery loop's marks. */
  isInLine = false;
  needsFlush = false;
  soonest: Entry | null = null;
  private latest: Entry | null = null;

  constructor(
    readonly channel: Subscribed,
    readonly receiver: Receiver,
    readonly options: SubscriptionOptions,
  ) {}

  get hasRoom(): boolean {
    return this.inFlight < this.ready && !this.receiver.congested;
  }

  setReady(count: number): void {
    this.ready = count;
    this.resume();
  }

  resume(): void {
    this.channel.deliveryLoop.offer(this);
  }

  /** These three give false for a message that this client does not hold. */
  finish(partition: number, offset: number): boolean {
    const entry = this.held(partition, offset);
    if (!entry) return false;
    this.finished++;
    this.channel.finish(entry);
    return true;
  }

  requeue(partition: number, offset: number, delayMs: number): boolean {
    const entry = this.held(partition, offset);
    if (!entry) return false;
    this.requeued++;
    this.channel.fail(entry, 'requeued', delayMs);
    return true;
  }

  touch(partition: number, offset: number): boolean {
    const entry = this.held(partition, offset);
    if (!entry) return false;
    const { timeoutMs, maxTimeoutMs } = this.options;
    this.unlink(entry);
    entry.atMs = Math.min(this.channel.clock.steadyNow() + timeoutMs, entry.deliveredAtMs + maxTimeoutMs);
    this.link(entry);
    return true;
  }

  /** Gives its messages back at once. */
  close(): void {
    this.ready = 0;
    this.channel.unsubscribe(this);
  }

  hold(entry: Entry, nowMs: number): void {
    entry.holder = this;
    entry.deliveredAtMs = nowMs;
    entry.atMs = nowMs + this.options.timeoutMs;
    this.link(entry);
    this.inFlight++;
    this.delivered++;
  }

  release(entry: Entry): void {
    entry.holder = null;
    this.unlink(entry);
    this.inFlight--;
    this.resume();
  }

  snapshot(): ClientSnapshot {
    const { ready, inFlight, delivered, finished, requeued } = this;
    return { ...this.options.client, node: null, ready, inFlight, delivered, finished, requeued };
  }

  private held(partition: number, offset: number): Entry | null {
    const entry = this.channel.entryAt(partition, offset);
    return entry?.holder === this ? entry : null;
  }

  private link(entry: Entry): void {
    let earlier = this.latest;
    while (earlier && earlier.atMs > entry.atMs) earlier = earlier.earlier;
    const later = earlier ? earlier.later : this.soonest;
    this.join(earlier, entry);
    this.join(entry, later);
  }

  private unlink(entry: Entry): void {
    this.join(entry.earlier, entry.later);
    entry.earlier = entry.later = null;
  }

  private join(earlier: Entry | null, later: Entry | null): void {
    if (earlier) earlier.later = later;
    else this.soonest = later;
    if (later) later.earlier = earlier;
    else this.latest = earlier;
  }
}
