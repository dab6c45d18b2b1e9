import type { Age, ConsumerRow, Verdict } from '@/lib/model/api/consumers';
import type { FindingRule, Health, MessageLocation, Subject } from '@/lib/model/api/monitoring';
import { BacklogTrend } from '../diagnosis/backlog-trend';
import { Pace, STUCK_AFTER_MS } from '../diagnosis/pace';
import { Schedule } from '../diagnosis/schedule';
import { SteadyVerdict } from '../diagnosis/steady-verdict';
import { type Evidence, judge, type Judgement } from '../diagnosis/verdict';
import { Meter, Sparkline } from './meter';
import { PauseWatch } from './pause-watch';
import type { Tracked } from './subject';
import { followsSilence, type Tick } from './tick';

export type ConsumerStatus = Omit<ConsumerRow, 'backlogSparkline' | 'health' | 'trouble'>;

/** What a channel or a group reports of itself at one moment. */
export interface ConsumerReading {
  shown: Pick<
    ConsumerStatus,
    | 'topics'
    | 'paused'
    | 'clientCount'
    | 'backlog'
    | 'backlogIsUpperBound'
    | 'backlogIsPartial'
    | 'dead'
    | 'inRate'
    | 'outRate'
    | 'age'
    | 'expiresInMs'
  >;
  /** It is paused itself, or all that it waits for is. */
  heldBack: boolean;
  connected: boolean;
  /** A source of its figures does not answer. */
  outOfSight: boolean;
  /** What its backlog leaves out, as a sentence. With this, no verdict calls it well. */
  doubt: string | null;
  /** Since the last recorded sample. */
  finished: number;
  /** The longest wait that this sample's progress ended. */
  endedWaitMs: number;
  stalledMs: number;
  /** Whether a stall is a fault even though the consumer's usual pace is unknown. */
  stallIsFault: boolean;
  blockedMs: number;
  waitingOn: MessageLocation | null;
}

const WELL: Verdict[] = ['caught_up', 'keeping_pace', 'draining'];
const HALTED: (Verdict | null)[] = ['stuck', 'blocked', 'no_consumers', 'paused'];
/** It takes this long to see that a consumer with a backlog works on every part of it. */
const FIRST_LOOK_MS = 30_000;

/** The part of watching a consumer that is the same for channels and groups. */
export abstract class ConsumerTracker implements Tracked {
  health: Health = 'ok';
  trouble: FindingRule | null = null;
  status!: ConsumerStatus;
  outOfSight = false;
  stalledMs = 0;
  /** It has stalled, but nothing shows yet whether that is a fault. */
  undecided = false;
  /** All that can be seen of it shows that it is working, or has nothing to do. */
  working = false;
  readonly pause = new PauseWatch();
  /** Over a minute, since dead letters come singly. */
  readonly deaths = new Meter(60_000);
  protected readonly pace = new Pace();
  protected evidence!: Evidence;
  private readonly schedule = new Schedule();
  private readonly trend = new BacklogTrend();
  private readonly steady = new SteadyVerdict();
  private readonly backlogs = new Sparkline();
  private firstSeenMs: number | undefined;

  constructor(readonly subject: Subject & { kind: ConsumerRow['kind'] }) {}

  get usualWaitMs(): number {
    return Math.max(this.pace.remembered, this.schedule.usualAbsenceMs);
  }

  /** For what was learnt before a restart. */
  recallUsualWait(waitMs: number): void {
    this.pace.recall(waitMs);
    this.schedule.usualAbsenceMs = this.pace.usualWaitMs;
  }

  row(): ConsumerRow {
    return {
      ...this.status,
      health: this.health,
      trouble: this.trouble,
      backlogSparkline: this.backlogs.toArray(),
    };
  }

  figures(): ReturnType<Tracked['figures']> {
    const { inRate, outRate, backlog, age } = this.status;
    return { in: inRate, out: outRate, backlog, ageMs: age?.ms ?? null };
  }

  /** For when an operator has moved it, so that its past says nothing about its future. */
  forgetTrend(): void {
    this.trend.restart();
    this.steady.verdict = null;
  }

  protected assess(reading: ConsumerReading, tick: Tick): void {
    const { shown, doubt, stalledMs, waitingOn } = reading;
    const { backlog } = shown;
    this.firstSeenMs ??= tick.atMs;
    // A backlog cannot be compared across the loss or the return of a node that holds some of it.
    if (followsSilence(tick) || reading.outOfSight !== this.outOfSight) this.trend.restart();
    if (tick.elapsedMs !== null) {
      if (tick.broken) this.deaths.reset();
      this.deaths.read(tick.atMs, shown.dead);
      this.learn(reading, tick.atMs);
    }
    const seen = this.steady.settle(this.judge(reading, tick.atMs), backlog, tick.atMs);
    const isWell = WELL.includes(seen.verdict);
    const { verdict, explanation }: Judgement =
      doubt !== null && (isWell || backlog === null) ? { verdict: 'unknown', explanation: doubt } : seen;
    const { growthRate } = this.evidence.trend;
    const shrinking = backlog !== null && growthRate !== null && growthRate < 0;
    const clearing = shrinking && (verdict === 'draining' || verdict === 'caught_up');
    this.pause.record(tick.atMs, shown.paused, backlog);
    this.outOfSight = reading.outOfSight;
    this.stalledMs = stalledMs;
    this.undecided =
      verdict === 'unknown' && this.evidence.stallLimitMs === null && stalledMs >= STUCK_AFTER_MS;
    this.working = isWell && (backlog === 0 || tick.atMs - this.firstSeenMs >= FIRST_LOOK_MS);
    const hidesNothing = backlog !== 0 || doubt === null;
    this.status = {
      kind: this.subject.kind,
      name: this.subject.name,
      topic: this.subject.topic ?? null,
      verdict,
      explanation,
      growthRate,
      catchUpMs:
        backlog === 0 && hidesNothing ? 0 : clearing ? Math.round((backlog / -growthRate) * 1000) : null,
      stuckOn: verdict === 'stuck' || this.undecided ? waitingOn : null,
      ...shown,
      age: hidesNothing ? shown.age : null,
    };
  }

  private learn(
    { shown: { backlog }, connected, finished, endedWaitMs }: ConsumerReading,
    atMs: number,
  ): void {
    const isBatch = this.subject.kind === 'group' && finished >= (backlog ?? Infinity);
    if (backlog === 0 && finished === 0) this.pace.watchFromStart();
    if (finished > 0) this.pace.noteProgress(atMs, endedWaitMs, isBatch);
    this.schedule.record(atMs, connected, finished > 0);
    this.trend.record(atMs, backlog, finished, this.cycleMs);
    this.backlogs.add(backlog);
  }

  private get cycleMs(): number {
    return Math.max(this.pace.cycleMs, this.schedule.usualAbsenceMs);
  }

  private judge(reading: ConsumerReading, atMs: number): Judgement {
    const { shown, heldBack, connected, stalledMs, stallIsFault, blockedMs } = reading;
    const { pace, cycleMs } = this;
    const readTrend = (): Evidence['trend'] => this.trend.read(atMs, shown.backlog ?? 0, cycleMs);
    this.evidence = {
      backlog: shown.backlog,
      paused: heldBack,
      connected,
      stalledMs,
      stallLimitMs: pace.known || stallIsFault ? pace.stallLimitMs : null,
      blockedMs,
      cycleMs: pace.cycleMs,
      absenceMs: this.schedule.usualAbsenceMs,
      idleMs: pace.idleMs(atMs),
      trend: readTrend(),
    };
    const judgement = judge(this.evidence);
    if (!HALTED.includes(this.steady.verdict) || HALTED.includes(judgement.verdict)) return judgement;
    // What piled up while it was halted is no sign that it is too slow.
    this.trend.restart();
    this.trend.record(atMs, shown.backlog, 0, cycleMs);
    return judge((this.evidence = { ...this.evidence, trend: readTrend() }));
  }
}

export const NO_AGE: Age = { ms: 0, basis: 'exact' };

export function ageSince(timestampMs: number, nowMs: number): Age {
  return { ms: Math.max(0, nowMs - timestampMs), basis: 'exact' };
}
