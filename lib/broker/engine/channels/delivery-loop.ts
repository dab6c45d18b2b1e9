import Denque from 'denque';
import type { ChannelSettings } from '@/lib/model/channel';
import type { Clock } from '../clock';
import type { DeliveryTurns, Dispatch } from './delivery-turns';
import type { Entry } from './entry';
import type { Lane } from './lane';
import type { Subscription } from './subscription';
import type { StateCounts } from './unfinished';

const MAX_RUN = 64;
const MAX_IN_FLIGHT = 250_000;

/** What the loop needs from its channel. */
interface Source {
  readonly clock: Clock;
  readonly settings: ChannelSettings;
  readonly paused: boolean;
  readonly stopped: boolean;
  readonly isBusy: boolean;
  readonly depth: number;
  readonly counts: StateCounts;
  readonly lanes: readonly Lane[];
  readonly subscriptions: ReadonlySet<Subscription>;
  readableEnds(): number[];
}

/** Hands out a channel's messages: its lanes take turns to give one, and its clients with room to get it. */
export class DeliveryLoop {
  private readonly line = new Denque<Subscription>();
  private isWaiting = false;
  private laneTurn = 0;
  /** How many the client at the front of the line has had in a row. */
  private run = 0;

  constructor(
    private readonly channel: Source,
    private readonly turns: DeliveryTurns,
  ) {}

  get isAtLimit(): boolean {
    return this.channel.counts.inFlight >= MAX_IN_FLIGHT;
  }

  offer(subscription: Subscription): void {
    if (!subscription.isInLine && subscription.hasRoom) {
      subscription.isInLine = true;
      this.line.push(subscription);
    }
    this.wake();
  }

  wake(): void {
    if (this.isWaiting || this.line.length === 0) return;
    this.isWaiting = true;
    this.turns.request(this.dispatch);
  }

  /** Drops clients that left, which would otherwise wait in line until the next message. */
  dropDeparted(): void {
    if (this.line.length <= 2 * this.channel.subscriptions.size) return;
    for (let waiting = this.line.length; waiting > 0; waiting--) {
      const subscription = this.line.shift()!;
      subscription.isInLine = subscription.hasRoom;
      if (subscription.isInLine) this.line.push(subscription);
    }
  }

  private readonly dispatch: Dispatch = (allowance) => {
    const { channel } = this;
    this.isWaiting = false;
    if (channel.paused || channel.stopped || channel.isBusy) return 0;
    const nowMs = channel.clock.steadyNow();
    const ends = channel.readableEnds();
    const served: Subscription[] = [];
    const runLength = this.runLength();
    let delivered = 0;

    // Lanes drop out as they run dry, so that idle partitions cost one look a turn.
    const lanes: Lane[] = [...channel.lanes];
    while (
      lanes.length > 0 &&
      !this.isAtLimit &&
      this.firstWithRoom() &&
      delivered < allowance &&
      !this.turns.isOver
    ) {
      this.laneTurn = (this.laneTurn + 1) % lanes.length;
      const lane = lanes[this.laneTurn]!;
      const entry = lane.take(ends[lane.partition.id]!, nowMs);
      if (entry) {
        this.deliver(lane, entry, nowMs, served);
        delivered++;
        if (++this.run >= runLength) this.nextClient();
      } else {
        lanes[this.laneTurn] = lanes.at(-1)!;
        lanes.pop();
      }
    }
    for (const subscription of served) {
      subscription.needsFlush = false;
      subscription.receiver.flush();
    }
    if (delivered === allowance || this.turns.isOver) this.wake();
    return delivered;
  };

  /**
   * With a backlog for everyone, each client gets several in a row, so that one write carries them.
   * The depth of an ordered or routed channel says little about how many can go.
   */
  private runLength(): number {
    const { settings, depth } = this.channel;
    if (settings.order !== 'none' || settings.route !== null) return 1;
    return Math.min(MAX_RUN, Math.floor(depth / (4 * this.line.length)));
  }

  private nextClient(): void {
    this.run = 0;
    this.line.push(this.line.shift()!);
  }

  private firstWithRoom(): Subscription | undefined {
    for (; this.line.peekFront()?.hasRoom === false; this.run = 0) this.line.shift()!.isInLine = false;
    return this.line.peekFront();
  }

  private deliver(lane: Lane, entry: Entry, nowMs: number, served: Subscription[]): void {
    const subscription = this.line.peekFront()!;
    const { samplePercent } = subscription.options;
    lane.unfinished.setState(entry, 'inFlight');
    lane.touch();
    if (samplePercent > 0 && Math.random() * 100 >= samplePercent) return lane.retire(entry, 'gone');

    subscription.hold(entry, nowMs);
    subscription.receiver.deliver(lane.record, lane.partition.id, ++entry.attempts);
    if (!subscription.needsFlush) served.push(subscription);
    subscription.needsFlush = true;
  }
}
