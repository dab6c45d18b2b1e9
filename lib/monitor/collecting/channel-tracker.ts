import type { ChannelDetail, ChannelRow } from '@/lib/model/api/channels';
import type { MessageLocation } from '@/lib/model/api/monitoring';
import type { ChannelSnapshot } from '@/lib/model/snapshot';
import { counted, duration } from '@/lib/support/words';
import { ageSince, ConsumerTracker, NO_AGE } from './consumer-tracker';
import { InferredFinishes } from './inferred-finishes';
import { Meter, Sparkline } from './meter';
import type { Tracked } from './subject';
import type { Tick } from './tick';
import type { TopicTracker } from './topic-tracker';

const CLIENTS_SHOWN = 1000;
const BLOCKED_AFTER_MS = 60_000;

export class ChannelTracker extends ConsumerTracker {
  readonly out = new Meter();
  readonly requeues = new Meter();
  readonly timeouts = new Meter();
  /** Over a minute, since dead letters come singly. */
  readonly deaths = new Meter(60_000);
  private readonly inferred = new InferredFinishes();
  private readonly lines = {
    out: new Sparkline(),
    inFlight: new Sparkline(),
    deferred: new Sparkline(),
    requeues: new Sparkline(),
    timeouts: new Sparkline(),
  };

  constructor(
    private readonly topic: TopicTracker,
    public snapshot: ChannelSnapshot,
  ) {
    super({ kind: 'channel', name: snapshot.name, topic: topic.subject.name });
  }

  update(snapshot: ChannelSnapshot, tick: Tick): void {
    this.snapshot = snapshot;
    const backlog = snapshot.depth + snapshot.inFlight;
    if (tick.elapsedMs !== null) this.record(tick);
    const finished = tick.elapsedMs === null ? 0 : this.out.step;
    const expected = snapshot.clients.length > 0 && !snapshot.paused;
    const waitedMs = this.stalledMs + (expected && !tick.broken ? (tick.elapsedMs ?? 0) : 0);
    const { oldest } = snapshot;
    this.assess(
      {
        topics: [this.topic.subject.name],
        paused: snapshot.paused,
        heldBack: snapshot.paused,
        clientCount: snapshot.clients.length,
        backlog,
        backlogIsUpperBound: snapshot.depthIsUpperBound,
        backlogIsPartial: false,
        inRate: this.topic.inRate,
        outRate: this.out.rate,
        age:
          backlog === 0
            ? NO_AGE
            : oldest
              ? ageSince(oldest.timestampMs, tick.atMs)
              : this.topic.arrivals.ageOf(backlog + (this.topic.snapshot.held ?? 0), tick.atMs),
        // Retention never takes what a channel has not finished.
        expiresInMs: null,
        finished,
        stalledMs: finished > 0 || backlog === 0 ? 0 : waitedMs,
        endedWaitMs: finished > 0 ? waitedMs : 0,
        waitingOn: this.oldest,
      },
      tick,
    );
    if (this.status.verdict === 'caught_up')
      this.status.explanation = this.blockage ?? this.status.explanation;
    const nodes = snapshot.byNode ?? [];
    const pausedOn = nodes.filter(({ paused }) => paused).length;
    if (this.status.verdict === 'paused' && pausedOn < nodes.length)
      this.status.explanation = `It is paused on ${pausedOn} of ${nodes.length} nodes, where messages wait until it is resumed.`;
  }

  /** On an ordered channel that otherwise flows: the oldest message is far older than the backlog explains. */
  get blockage(): string | null {
    const { blocked, paused } = this.snapshot;
    const { age, backlog, outRate } = this.status;
    if (!blocked || paused || !outRate || age?.basis !== 'exact') return null;
    if (age.ms < Math.max(BLOCKED_AFTER_MS, (3000 * (backlog ?? 0)) / outRate)) return null;
    return `Other keys flow, with ${counted(blocked, 'message')} held behind an unfinished one for up to ${duration(age.ms)}.`;
  }

  override figures(): ReturnType<Tracked['figures']> {
    const { inFlight, deferred, dead } = this.snapshot;
    return {
      ...super.figures(),
      requeues: this.requeues.rate,
      timeouts: this.timeouts.rate,
      inFlight,
      deferred,
      dead,
    };
  }

  override row(): ChannelRow {
    const { depth, inFlight, deferred, dead, blocked, settings } = this.snapshot;
    const rates = { requeueRate: this.requeues.rate, timeoutRate: this.timeouts.rate };
    return { ...super.row(), depth, inFlight, deferred, dead, blocked, settings, ...rates };
  }

  detail(): ChannelDetail {
    const { finished, requeued, timedOut, skipped, limitReached, clients, byNode } = this.snapshot;
    const { lines } = this;
    return {
      ...this.row(),
      topicPaused: this.topic.snapshot.paused,
      finished,
      requeued,
      timedOut,
      skipped,
      limitReached,
      oldest: this.oldest,
      clients: clients.slice(0, CLIENTS_SHOWN).map(({ connectedAtMs, ...client }) => ({
        ...client,
        connectedAt: new Date(connectedAtMs).toISOString(),
      })),
      byNode: byNode ?? null,
      latency: this.snapshot.latency ?? [],
      sparklines: {
        out: lines.out.toArray(),
        inFlight: lines.inFlight.toArray(),
        deferred: lines.deferred.toArray(),
        requeues: lines.requeues.toArray(),
        timeouts: lines.timeouts.toArray(),
      },
    };
  }

  private get oldest(): MessageLocation | null {
    const { oldest } = this.snapshot;
    return (
      oldest && { topic: this.topic.subject.name, partition: oldest.partition, offset: String(oldest.offset) }
    );
  }

  private record({ atMs, elapsedMs, broken }: Tick): void {
    const { snapshot, lines } = this;
    if (elapsedMs && snapshot.finished !== null) this.out.startFromZero(atMs - elapsedMs);
    if (broken) for (const meter of [this.out, this.requeues, this.timeouts, this.deaths]) meter.reset();
    this.out.read(atMs, snapshot.finished ?? this.inferred.read(this.topic.snapshot, snapshot));
    this.requeues.read(atMs, snapshot.requeued);
    this.timeouts.read(atMs, snapshot.timedOut);
    this.deaths.read(atMs, snapshot.dead);
    lines.out.add(this.out.rate);
    lines.inFlight.add(snapshot.inFlight);
    lines.deferred.add(snapshot.deferred);
    lines.requeues.add(this.requeues.rate);
    lines.timeouts.add(this.timeouts.rate);
  }
}
