import { join } from 'node:path';
import { z } from 'zod';
import { historyMetrics } from '@/lib/model/api/choices';
import type { History, Metric, Subject } from '@/lib/model/api/monitoring';
import { takeTurns } from '@/lib/support/turns';
import { tidy } from '../collecting/meter';
import { StateFile } from '@/lib/support/state-file';
import { subjectLabel, type Tracked } from '../collecting/subject';
import { IncidentLog } from '../incidents/incident-log';
import { CHUNK_STEPS, endOf, peak } from './chunk';
import { type Memory, openMemory } from './memory';
import { Tier } from './tier';

export const DEFAULT_HISTORY_BYTES = 256 * 1024 ** 2;

const HOUR_MS = 3_600_000;
const resolutions = [
  { name: 'hour', spanMs: HOUR_MS, finestStepMs: 1000 },
  { name: 'day', spanMs: 24 * HOUR_MS, finestStepMs: 30_000 },
  { name: 'month', spanMs: 30 * 24 * HOUR_MS, finestStepMs: 600_000 },
];
const MARKS_KEPT = 2000;
const DELETIONS_KEPT = 10_000;

const storedMark = z.object({
  atMs: z.number(),
  kind: z.enum(['action', 'election']),
  label: z.string(),
  /** The labels of the subjects whose charts show it, besides the cluster's; or null for all. */
  subjects: z.array(z.string()).nullable(),
});
export type Mark = z.infer<typeof storedMark>;

export interface HistoryRange {
  fromMs: number;
  toMs: number;
  points: number;
  /** Of the topics that have had one name, the last that was made by then is meant. By default, by `toMs`. */
  bornByMs?: number;
}

/** The figures of everything in one cluster, out to 30 days, within a budget of disk. */
export class HistoryStore {
  private readonly inTurn = takeTurns();
  private readonly deletions: Map<string, number>;

  private constructor(
    private readonly tiers: Tier[],
    private readonly marksFile: StateFile<Mark[]>,
    private marks: Mark[],
    readonly memory: Memory,
    readonly incidents: IncidentLog,
  ) {
    this.deletions = new Map(Object.entries(memory.deletions.value));
  }

  static async open(directory: string, budgetBytes = DEFAULT_HISTORY_BYTES): Promise<HistoryStore> {
    const tiers = await Promise.all(
      resolutions.map(({ name, ...plan }) =>
        Tier.open(join(directory, name), { ...plan, budgetBytes: budgetBytes / resolutions.length }),
      ),
    );
    const marksFile = new StateFile(join(directory, 'marks.json'), { shape: z.array(storedMark) });
    const marks = (await marksFile.load()) ?? [];
    return new HistoryStore(
      tiers,
      marksFile,
      marks,
      await openMemory(directory),
      await IncidentLog.open(directory),
    );
  }

  /** Notes figures that held from `fromMs` to `toMs`. The promise is that of any write that this calls for. */
  record(everything: Tracked[], fromMs: number, toMs: number): Promise<void> {
    const rows = new Map<string, number[]>();
    let bytesPerStep = 0;
    for (const tracked of everything) {
      const figures = tracked.figures();
      const key = subjectLabel(tracked.subject);
      // A backlog that leaves out a silent node's share would be drawn as a fall.
      if (tracked.outOfSight) figures.backlog = null;
      const row = historyMetrics[tracked.subject.kind].map(
        (metric) => (figures[metric] ?? NaN) * signOf(metric),
      );
      rows.set(key, row);
      bytesPerStep += 4 * row.length + (key.length + 20) / CHUNK_STEPS;
    }
    for (const tier of this.tiers) tier.add(rows, bytesPerStep, fromMs, toMs);
    return this.tiers.some((tier) => tier.needsSaving) ? this.save(toMs) : Promise.resolve();
  }

  mark(mark: Mark): void {
    this.marks = [...this.marks.slice(1 - MARKS_KEPT), mark];
  }

  /** So that a topic made again under the name starts with empty charts, as do its channels. */
  forgetTopic(name: string, atMs: number): void {
    this.deletions.delete(`topic ${name}`);
    this.deletions.set(`topic ${name}`, atMs);
    if (this.deletions.size > DELETIONS_KEPT) this.deletions.delete(this.deletions.keys().next().value!);
  }

  save(nowMs: number): Promise<void> {
    this.memory.deletions.value = Object.fromEntries(this.deletions);
    return this.inTurn(async () => {
      await Promise.all([
        ...this.tiers.map((tier) => tier.save(nowMs)),
        this.marksFile.save(this.marks),
        this.incidents.save(nowMs),
        ...Object.values(this.memory).map((remembered) => remembered.save()),
      ]);
    });
  }

  async query(subject: Subject, range: HistoryRange, nowMs: number): Promise<History> {
    const tier = this.tiers.find(({ plan }) => nowMs - range.fromMs <= plan.spanMs) ?? this.tiers.at(-1)!;
    const finestMs = tier.plan.finestStepMs;
    const stepMs = finestMs * Math.max(1, Math.ceil((range.toMs - range.fromMs) / range.points / finestMs));
    const fromMs = Math.floor(range.fromMs / stepMs) * stepMs;
    const length = Math.floor((range.toMs - fromMs) / stepMs) + 1;
    const key = subjectLabel(subject);
    const metrics: readonly Metric[] = historyMetrics[subject.kind];
    const columns = metrics.map(() => new Array<number>(length).fill(NaN));
    const bornMs = this.deletedAtMs(subject, range);

    for (const chunk of tier.chunks) {
      const values = endOf(chunk) > fromMs && chunk.startMs <= range.toMs ? await chunk.read(key) : undefined;
      if (!values) continue;
      // A chunk from an earlier version lacks the metrics that have been added since.
      const width = values.length / chunk.steps;
      for (let step = 0; step < chunk.steps; step++) {
        if (chunk.startMs + step * chunk.stepMs < bornMs) continue;
        const startMs = chunk.startMs + step * chunk.stepMs - fromMs;
        const end = Math.min(length, Math.ceil((startMs + chunk.stepMs) / stepMs));
        for (let point = Math.max(0, Math.floor(startMs / stepMs)); point < end; point++) {
          columns.forEach(
            (column, index) =>
              (column[point] = peak(column[point]!, index < width ? values[step * width + index]! : NaN)),
          );
        }
      }
    }
    const related = [key, subject.topic && `topic ${subject.topic}`];
    const marks = this.marks
      .filter(({ atMs }) => atMs >= fromMs && atMs > bornMs && atMs <= range.toMs)
      .filter(
        ({ subjects }) =>
          subject.kind === 'cluster' || (subjects?.some((label) => related.includes(label)) ?? true),
      );
    return {
      from: new Date(fromMs).toISOString(),
      stepMs,
      series: Object.fromEntries(
        metrics.map((metric, index) => [
          metric,
          columns[index]!.map((value) => tidy(value * signOf(metric))),
        ]),
      ),
      since: this.since(nowMs),
      marks: marks.map(({ atMs, kind, label }) => ({ at: new Date(atMs).toISOString(), kind, label })),
    };
  }

  private deletedAtMs(
    { kind, name, topic = name }: Subject,
    { toMs, bornByMs = toMs }: HistoryRange,
  ): number {
    const atMs = ['topic', 'queue', 'channel'].includes(kind)
      ? this.deletions.get(`topic ${topic}`)
      : undefined;
    return atMs !== undefined && atMs <= bornByMs ? atMs : -Infinity;
  }

  /** By the finest tier that still reaches back to the beginning. */
  since(nowMs: number): string | null {
    let sinceMs: number | undefined;
    for (const { chunks, plan } of this.tiers.toReversed()) {
      if (sinceMs === undefined || nowMs - sinceMs <= plan.spanMs) sinceMs = chunks[0]?.startMs ?? sinceMs;
    }
    return sinceMs === undefined ? null : new Date(sinceMs).toISOString();
  }
}

/** The extreme worth keeping of `nodesUp` is its least, so it is stored negated. */
function signOf(metric: Metric): number {
  return metric === 'nodesUp' ? -1 : 1;
}
