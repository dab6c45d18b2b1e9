import type { Age, ConsumerRow } from '@/lib/model/api/consumers';
import type { Health, MessageLocation, Subject } from '@/lib/model/api/monitoring';
import { BacklogWatch } from '../diagnosis/backlog-watch';
import { Sparkline } from './meter';
import type { Tracked } from './subject';
import type { Tick } from './tick';
import { judge } from '../diagnosis/verdict';

/** What a channel or a group reports of itself at one moment. */
export interface ConsumerReading {
  topics: string[];
  paused: boolean;
  /** It is paused itself, or all that it waits for is. */
  heldBack: boolean;
  clientCount: number;
  backlog: number | null;
  backlogIsUpperBound: boolean;
  backlogIsPartial: boolean;
  inRate: number | null;
  outRate: number | null;
  age: Age | null;
  expiresInMs: number | null;
  /** Since the last recorded sample. */
  finished: number;
  stalledMs: number;
  endedWaitMs: number;
  waitingOn: MessageLocation | null;
}

export type ConsumerStatus = Omit<ConsumerRow, 'backlogSparkline' | 'health'>;

/** The part of watching a consumer that is the same for channels and groups. */
export abstract class ConsumerTracker implements Tracked {
  health: Health = 'ok';
  status!: ConsumerStatus;
  stalledMs = 0;
  private watch: BacklogWatch;
  private recordedAgeMs = 0;
  private readonly backlogs = new Sparkline();

  constructor(readonly subject: Subject & { kind: 'channel' | 'group' }) {
    this.watch = new BacklogWatch(subject.kind === 'group');
  }

  get habitMs(): number {
    return this.watch.habitMs;
  }

  assumeHabit(habitMs: number): void {
    this.watch.assumeHabit(habitMs);
  }

  row(): ConsumerRow {
    return { ...this.status, health: this.health, backlogSparkline: this.backlogs.toArray() };
  }

  figures(): ReturnType<Tracked['figures']> {
    const { inRate, outRate, backlog, age } = this.status;
    return { in: inRate, out: outRate, backlog, ageMs: age?.ms ?? null };
  }

  /** For when an operator has moved it, so that its past says nothing about its future. */
  forgetTrend(): void {
    const { habitMs } = this;
    this.watch = new BacklogWatch(this.subject.kind === 'group');
    if (habitMs > 0) this.assumeHabit(habitMs);
  }

  protected assess(reading: ConsumerReading, tick: Tick): void {
    const { heldBack, finished, stalledMs, endedWaitMs, waitingOn, ...shown } = reading;
    const { backlog, clientCount } = reading;
    if (tick.elapsedMs !== null) {
      this.watch.record(tick.atMs, backlog, finished, endedWaitMs, this.recordedAgeMs);
      this.recordedAgeMs = reading.age?.basis === 'exact' ? reading.age.ms : 0;
      this.backlogs.add(backlog);
    }
    const trend = this.watch.trend(tick.atMs, backlog ?? 0);
    const { verdict, explanation } = judge({
      backlog,
      paused: heldBack,
      clients: clientCount,
      stalledMs,
      habitMs: this.habitMs,
      idleMs: this.watch.idleMs(tick.atMs),
      trend,
    });
    const { growthRate } = trend;
    const shrinking = backlog !== null && growthRate !== null && growthRate < 0;
    const clearing = shrinking && (verdict === 'draining' || verdict === 'caught_up');
    this.stalledMs = stalledMs;
    this.status = {
      kind: this.subject.kind,
      name: this.subject.name,
      topic: this.subject.topic ?? null,
      verdict,
      explanation,
      growthRate,
      catchUpMs: backlog === 0 ? 0 : clearing ? Math.round((backlog / -growthRate) * 1000) : null,
      stuckOn: verdict === 'stuck' ? waitingOn : null,
      ...shown,
    };
  }
}

export const NO_AGE: Age = { ms: 0, basis: 'exact' };

export function ageSince(timestampMs: number, nowMs: number): Age {
  return { ms: Math.max(0, nowMs - timestampMs), basis: 'exact' };
}
