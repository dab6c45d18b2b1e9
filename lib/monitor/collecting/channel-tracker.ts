import type { ChannelDetail, ChannelRow } from '@/lib/model/api/channels';
import type { MessageLocation } from '@/lib/model/api/monitoring';
import type { ChannelSnapshot } from '@/lib/model/snapshot';
import { counted, duration, few } from '@/lib/support/words';
import { ageSince, type ConsumerReading, ConsumerTracker, NO_AGE } from './consumer-tracker';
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
    subject: ConsumerTracker['subject'] = { kind: 'channel', name: snapshot.name, topic: topic.subject.name },
  ) {
    super(subject);
  }

  update(snapshot: ChannelSnapshot, tick: Tick): void {
    this.snapshot = snapshot;
    if (tick.elapsedMs !== null) this.record(tick);
    this.assess(this.read(tick), tick);
    this.status.explanation = this.particulars ?? this.status.explanation;
  }

  /** On an ordered channel that otherwise flows: the oldest message is far older than the backlog explains. */
  get blockage(): string | null {
    const { blocked, paused } = this.snapshot;
    const { age, backlog, outRate } = this.status;
    if (!blocked || paused || !outRate || age?.basis !== 'exact') return null;
    if (age.ms < Math.max(BLOCKED_AFTER_MS, (3000 * (backlog ?? 0)) / outRate)) return null;
    return `${counted(blocked, 'message')} ${blocked === 1 ? 'has' : 'have'} waited up to ${duration(age.ms)} behind one that is not finished. Other keys are not affected.`;
  }

  override figures(): ReturnType<Tracked['figures']> {
    const { inFlight, deferred, dead } = this.counts;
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
    const { blocked, settings } = this.snapshot;
    const rates = { requeueRate: this.requeues.rate, timeoutRate: this.timeouts.rate };
    return { ...super.row(), ...this.counts, blocked, settings, ...rates };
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
      silentNodes: this.snapshot.silentNodes ?? [],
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

  /** While a node that holds a share is silent, each is a lower bound, and a zero says nothing. */
  private get counts(): Pick<ChannelRow, 'depth' | 'inFlight' | 'deferred' | 'dead'> {
    const { depth, inFlight, deferred, dead, silentNodes = [] } = this.snapshot;
    if (silentNodes.length === 0) return { depth, inFlight, deferred, dead };
    return {
      depth: depth || null,
      inFlight: inFlight || null,
      deferred: deferred || null,
      dead: dead || null,
    };
  }

  protected read({ atMs, elapsedMs, broken }: Tick): ConsumerReading {
    const { snapshot, topic } = this;
    const { oldest, clients, silentNodes = [] } = snapshot;
    const due = snapshot.depth + snapshot.inFlight;
    const backlog = due + (topic.snapshot.held ?? 0);
    const unseen =
      silentNodes.length > 0
        ? `What waits on node ${few(silentNodes)} is unknown, because it does not answer.`
        : topic.outOfSight
          ? 'A partition of its topic is offline, so it cannot deliver what that holds.'
          : null;
    const finished = elapsedMs === null ? 0 : this.out.step;
    const expected = clients.length > 0 && !snapshot.paused && !broken && topic.states.offline === 0;
    const waitedMs = this.stalledMs + (expected ? (elapsedMs ?? 0) : 0);
    const isKnown = backlog > 0 || unseen === null;
    const age = oldest ? ageSince(oldest.timestampMs, atMs) : topic.arrivals.ageOf(backlog, atMs);
    return {
      shown: {
        topics: [topic.subject.name],
        paused: snapshot.paused,
        clientCount: clients.length > 0 || silentNodes.length === 0 ? clients.length : null,
        backlog: isKnown ? backlog : null,
        backlogIsUpperBound: snapshot.depthIsUpperBound,
        backlogIsPartial: silentNodes.length > 0,
        dead: snapshot.dead,
        inRate: topic.inRate,
        outRate: this.out.rate,
        age: !isKnown ? null : backlog === 0 ? NO_AGE : age,
        // Retention never takes what a channel has not finished.
        expiresInMs: null,
      },
      heldBack: snapshot.paused || topic.snapshot.paused,
      connected: clients.length > 0,
      outOfSight: unseen !== null,
      doubt: unseen,
      finished,
      endedWaitMs: finished > 0 ? waitedMs : 0,
      stalledMs: finished > 0 || due === 0 ? 0 : waitedMs,
      // A channel finishes each message by itself, so there is no commit to wait for.
      stallIsFault: true,
      blockedMs: 0,
      waitingOn: this.oldest,
    };
  }

  /** Where the verdict's usual words would hide something. */
  protected get particulars(): string | null {
    const { verdict, backlog } = this.status;
    const { paused, deferred, byNode = [] } = this.snapshot;
    const pausedOn = byNode.filter((share) => share.paused).length;
    if (verdict === 'paused' && !paused)
      return 'Its topic is paused, so messages wait until that is resumed.';
    if (verdict === 'paused' && pausedOn < byNode.length)
      return `It is paused on ${pausedOn} of ${byNode.length} nodes, where messages wait until it is resumed.`;
    if (verdict !== 'caught_up') return null;
    if (backlog === 0 && deferred > 0)
      return `Nothing is due, with ${counted(deferred, 'message')} deferred.`;
    return this.blockage;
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
    if (broken) for (const meter of [this.out, this.requeues, this.timeouts]) meter.reset();
    this.out.read(atMs, snapshot.finished ?? this.inferred.read(this.topic.snapshot, snapshot));
    this.requeues.read(atMs, snapshot.requeued);
    this.timeouts.read(atMs, snapshot.timedOut);
    lines.out.add(this.out.rate);
    lines.inFlight.add(snapshot.inFlight);
    lines.deferred.add(snapshot.deferred);
    lines.requeues.add(this.requeues.rate);
    lines.timeouts.add(this.timeouts.rate);
  }
}
