import type { Age } from '@/lib/model/api/consumers';
import type { QueueConsumerSnapshot, QueueSnapshot } from '@/lib/model/queue-snapshot';
import type { ChannelSnapshot } from '@/lib/model/snapshot';
import { counted } from '@/lib/support/words';
import { ChannelTracker } from './channel-tracker';
import { ageSince, type ConsumerReading } from './consumer-tracker';
import type { Tick } from './tick';
import type { TopicTracker } from './topic-tracker';

/** A queue that stands alone is judged like a channel, as the only consumer of what is published to it. */
export class QueueTracker extends ChannelTracker {
  /** By consumer: its count of acknowledgements, and since when it has held its whole prefetch at that count. */
  private full = new Map<string, { acknowledged: number | null; sinceMs: number }>();
  private atMs = 0;

  constructor(
    topic: TopicTracker,
    public queue: QueueSnapshot,
  ) {
    super(topic, asChannel(topic.subject.name, queue), { kind: 'queue', name: topic.subject.name });
  }

  follow(queue: QueueSnapshot, tick: Tick): void {
    this.queue = queue;
    this.atMs = tick.atMs;
    const earlier = tick.broken ? undefined : this.full;
    this.full = new Map(
      queue.consumers
        .filter(({ prefetch, unacknowledged }) => prefetch > 0 && (unacknowledged ?? 0) >= prefetch)
        .map(({ id, acknowledged }) => {
          const before = earlier?.get(id);
          return [id, before?.acknowledged === acknowledged ? before : { acknowledged, sinceMs: tick.atMs }];
        }),
    );
    this.update(asChannel(this.subject.name, queue), tick);
  }

  /** The consumers that hold their whole prefetch and acknowledge nothing, longest first. */
  get holders(): (QueueConsumerSnapshot & { forMs: number })[] {
    return this.queue.consumers
      .filter(({ id }) => this.full.has(id))
      .map((consumer) => ({ ...consumer, forMs: this.atMs - this.full.get(consumer.id)!.sinceMs }))
      .sort((a, b) => b.forMs - a.forMs);
  }

  protected override read(tick: Tick): ConsumerReading {
    const reading = super.read(tick);
    const { ready, problem, type } = this.queue;
    if (ready !== null && type !== 'stream')
      return { ...reading, shown: { ...reading.shown, age: this.age(reading) } };
    const doubt =
      problem ??
      (type === 'stream'
        ? 'A stream keeps its messages once they are read, and the server does not tell how far each reader is.'
        : 'The server has yet to count its messages.');
    return {
      ...reading,
      shown: { ...reading.shown, backlog: null, age: null },
      doubt,
      outOfSight: problem !== null,
      stalledMs: 0,
    };
  }

  protected override get particulars(): string | null {
    const { dead, deferred } = this.snapshot;
    if (dead) return `It keeps ${counted(dead, 'dead letter')}, and has no consumer.`;
    return deferred > 0
      ? `It holds ${counted(deferred, 'message')} until their time runs out, and then passes them on.`
      : null;
  }

  /** The first message's own timestamp, where its publisher set one. */
  private age({ shown: { age, backlog } }: ConsumerReading): Age | null {
    const { headTimestampMs, ready } = this.queue;
    // What is kept on purpose has waited too, though it is nobody's backlog.
    if (!backlog && ready) return null;
    return backlog && headTimestampMs !== null ? ageSince(headTimestampMs, this.atMs) : age;
  }
}

/** With no consumer, what waits in a queue of dead letters, or in one that only delays, is nobody's backlog. */
function asChannel(name: string, queue: QueueSnapshot): ChannelSnapshot {
  const { purpose, consumers, type } = queue;
  const ready = type === 'stream' ? 0 : (queue.ready ?? 0);
  const kept = consumers.length === 0 ? purpose : 'work';
  return {
    name,
    paused: false,
    settings: null,
    depth: kept === 'work' ? ready : 0,
    depthIsUpperBound: false,
    inFlight: queue.unacknowledged ?? 0,
    deferred: kept === 'delay' ? ready : 0,
    dead: kept === 'deadLetters' ? queue.ready : null,
    blocked: null,
    finished: queue.acknowledged,
    requeued: queue.redelivered,
    timedOut: 0,
    skipped: null,
    oldest: null,
    limitReached: null,
    clients: consumers.map(({ id, address, user, node, prefetch, unacknowledged, acknowledged }) => ({
      id,
      hostname: address,
      userAgent: user,
      address,
      node,
      connectedAtMs: 0,
      ready: prefetch,
      inFlight: unacknowledged ?? 0,
      delivered: 0,
      finished: acknowledged ?? 0,
      requeued: 0,
      features: [],
    })),
  };
}
