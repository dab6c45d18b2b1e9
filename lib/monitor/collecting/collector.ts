import { EventEmitter } from 'node:events';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '@/lib/clusters/cluster';
import type { Finding } from '@/lib/model/api/monitoring';
import type { Ownership } from '@/lib/model/api/owners';
import { Refusal } from '@/lib/support/refusal';
import type { ClusterSnapshot } from '@/lib/model/snapshot';
import { counted, messageOf } from '@/lib/support/words';
import { ClusterView } from './cluster-view';
import { FindingBook, toFinding } from '../diagnosis/findings';
import type { HistoryStore } from '../history/history-store';
import { recoveryOf } from '../diagnosis/recovery';
import type { Rule } from '../diagnosis/rules/rule';
import { recallConsumers, rememberConsumers } from './learning';
import { Timeline } from '../history/timeline';
import { measureRates } from '../incidents/account';
import { ChangeLog } from '../incidents/change-log';
import type { Episode } from '../incidents/episode';

export interface CollectorOptions {
  history: HistoryStore;
  /** The operator's own rules, as they stand. */
  ownRules(): Rule[];
  ownershipOf?: (topic: string) => Ownership;
  onError(error: unknown): void;
}

const LEAST_INTERVAL_MS = 1000;
const MOST_INTERVAL_MS = 10_000;
/** A sample may take this share of the time. */
const DUTY = 0.2;
/** A snapshot this quick, or with this few partitions and consumers, is taken anew for each direct read, where the cluster allows it. */
const CHEAP_MS = 50;
const CHEAP_PARTS = 1000;
const PATIENCE_MS = 2000;
/** With nobody looking for this long, a large cluster is sampled less often, by its partitions and consumers. */
const ATTENTION_MS = 15_000;
const UNATTENDED_MS_A_PART = 3;

/** Samples one cluster, however many people watch, and never twice at once. Emits `sample` after each. */
export class Collector extends EventEmitter<{ sample: [] }> {
  readonly view = new ClusterView();
  readonly timeline = new Timeline();
  readonly recentChanges = new ChangeLog();
  readonly history: HistoryStore;
  snapshot: ClusterSnapshot | undefined;
  /** Why the last sample failed. */
  problem: string | null = null;
  intervalMs = LEAST_INTERVAL_MS;
  private readonly book = new FindingBook();
  private readonly stopping = new AbortController();
  private answeredAtMs = Date.now();
  private recorded: { atMs: number; gaps: string } | undefined;
  private costMs = 0;
  private attendedAtMs = Date.now();
  /** Ends a rest between two samples. */
  private wakeUp = new AbortController();
  /** How much longer than `intervalMs` the latest rest was, which is no sign of trouble. */
  private restedMs = 0;
  private running: Promise<void> | undefined;
  private queued: Promise<void> | undefined;
  /** How many changes were made, how many the running sample will show, and how many the view shows. */
  private changes = 1;
  private sampling = 0;
  private reflected = 0;

  constructor(
    private readonly cluster: Pick<Cluster, 'snapshot' | 'roster'>,
    private readonly options: CollectorOptions,
  ) {
    super();
    this.setMaxListeners(0);
    this.history = options.history;
    cluster.roster?.recall(this.history.memory.nodes.value);
    void this.run();
  }

  get stale(): boolean {
    return Date.now() - this.answeredAtMs > this.longestSilenceMs;
  }

  /** While the cluster is silent, what was last seen of it stands. */
  get findings(): Finding[] {
    if (!this.stale) return this.book.findings;
    const unreachable = toFinding(
      {
        rule: 'cluster_unreachable',
        severity: 'critical',
        target: this.view.subject,
        message: this.problem ?? 'The cluster has stopped answering.',
        // A known problem says itself what to check.
        advice: this.problem
          ? 'Sluice keeps trying.'
          : 'Check its nodes, and the network on the way to them.',
      },
      this.answeredAtMs,
    );
    return [unreachable, ...this.book.findings];
  }

  get episodes(): Episode[] {
    return this.history.incidents.episodes;
  }

  /** The words of an earlier finding's all-clear, or null while nothing proves that it is over. */
  recoveryOf(finding: Finding): string | null {
    const inDoubt = !this.snapshot || this.problem !== null || this.stale || this.book.suspects(finding.id);
    return inDoubt ? null : recoveryOf(finding, this.view);
  }

  /** Something has changed the cluster, so the next read waits for a new snapshot. */
  invalidate(): void {
    this.changes++;
  }

  /** Grows whenever the cluster may have changed. */
  get revision(): number {
    return this.changes;
  }

  get recordedAtMs(): number | undefined {
    return this.recorded?.atMs;
  }

  /** Puts an action on the charts of what it was done to, and among the changes that incidents show. */
  markAction(action: string, target: Partial<Record<string, string>>, after?: unknown): void {
    const { topic, channel, group, node } = target;
    if (topic !== undefined && ['topic.delete', 'queue.delete'].includes(action))
      this.history.forgetTopic(topic, Date.now());
    const emptied = action === 'topic.empty' ? this.view.topics.get(topic ?? '') : undefined;
    if (emptied) emptied.emptiedAtMs = Date.now();
    const name = group ?? node ?? (channel === undefined ? topic : `${topic}/${channel}`);
    const kind = group !== undefined ? 'group' : channel !== undefined ? 'channel' : 'topic';
    const subjects =
      node !== undefined
        ? null
        : name === undefined
          ? []
          : [
              `${kind} ${name}`,
              ...(kind === 'topic' && this.view.topics.get(name)?.queue ? [`queue ${name}`] : []),
            ];
    this.history.mark({
      atMs: Date.now(),
      kind: 'action',
      label: `${action} ${name ?? ''}`.trim(),
      subjects,
    });
    const subject = subjects?.at(-1) ?? null;
    this.recentChanges.noteAction(action, { subject, name }, after);
  }

  /** Waits until the view reflects every action so far, but never long: a silent cluster blocks no page. */
  async settle({ eager = false, attended = false } = {}): Promise<void> {
    if (attended) this.attend();
    if (eager && this.snapshot?.sampling?.onDemand && this.cheap) this.invalidate();
    if (this.reflected === this.changes || this.stale) return;
    const patience = AbortSignal.timeout(PATIENCE_MS + 2 * this.costMs);
    await Promise.race([
      this.refresh(),
      new Promise((resolve) => patience.addEventListener('abort', resolve)),
    ]);
  }

  /** The view, once the cluster has answered at all. */
  requireView(): ClusterView {
    if (this.snapshot) return this.view;
    throw new Refusal(
      'unavailable',
      this.problem ?? 'The cluster has not answered yet. Try again in a moment.',
    );
  }

  async close(): Promise<void> {
    this.stopping.abort();
    this.wakeUp.abort();
    await this.history.save(Date.now());
  }

  private get parts(): number {
    const { partitions = 0, consumers = 0 } = this.view.totals ?? {};
    return partitions + consumers;
  }

  /** Time alone would let one slow sample make the next read stale. */
  private get cheap(): boolean {
    return this.costMs < CHEAP_MS || this.parts < CHEAP_PARTS;
  }

  private get longestSilenceMs(): number {
    return 3 * this.intervalMs + this.restedMs + PATIENCE_MS;
  }

  private attend(): void {
    this.attendedAtMs = Date.now();
    if (this.restedMs > 0) this.wakeUp.abort();
  }

  private async run(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      const startedAtMs = Date.now();
      await this.refresh();
      this.reviewIncidents();
      this.emit('sample');
      const extraMs = this.planRest();
      const leftMs = Math.min(this.intervalMs, startedAtMs + this.intervalMs - Date.now());
      await sleep(Math.max(leftMs, LEAST_INTERVAL_MS / 10), undefined, { signal }).catch(() => undefined);
      if (extraMs > 0) await sleep(extraMs, undefined, { signal: this.wakeUp.signal }).catch(() => undefined);
    }
  }

  private reviewIncidents(): void {
    if (this.stopping.signal.aborted) return;
    const { history, options } = this;
    const { incidents } = history;
    const nowMs = Date.now();
    const ended = incidents.review(this, nowMs);
    const keep = async (): Promise<void> => {
      for (const episode of ended) incidents.noteRates(episode, await measureRates(episode, history, nowMs));
      if (incidents.needsSaving(nowMs) && !this.stopping.signal.aborted) await incidents.save(nowMs);
    };
    keep().catch((error: unknown) => options.onError(error));
  }

  /** A topic that is merely out of sight is not gone. */
  private noteDeletions(snapshot: ClusterSnapshot): void {
    const { topics, gaps, atMs } = this.view;
    const { topics: known } = this.history.memory;
    for (const { name, id } of known.value) {
      const topic = topics.get(name);
      if (topic ? topic.snapshot.id !== id : gaps.length === 0) this.history.forgetTopic(name, atMs);
    }
    known.value = snapshot.topics.map(({ name, id }) => ({ name, id }));
  }

  /** A cluster that does not answer gets no rest, and its silence counts from the rest before. */
  private planRest(): number {
    if (this.problem !== null || this.stopping.signal.aborted) return 0;
    const isAttended = Date.now() - this.attendedAtMs < ATTENTION_MS;
    const seconds = Math.round(Math.min(MOST_INTERVAL_MS, this.parts * UNATTENDED_MS_A_PART) / 1000);
    this.restedMs = isAttended ? 0 : Math.max(0, seconds * 1000 - this.intervalMs);
    if (this.restedMs > 0) this.wakeUp = new AbortController();
    return this.restedMs;
  }

  /** Resolves after a sample that began after the last change. */
  private refresh(): Promise<void> {
    if (!this.running) {
      this.sampling = this.changes;
      return (this.running = this.sample().finally(() => (this.running = undefined)));
    }
    if (this.sampling === this.changes) return this.running;
    return (this.queued ??= this.running.then(() => {
      this.queued = undefined;
      return this.running ?? this.refresh();
    }));
  }

  private async sample(): Promise<void> {
    const startedAtMs = Date.now();
    try {
      const snapshot = await this.cluster.snapshot();
      if (this.stopping.signal.aborted) return;
      await this.absorb(snapshot);
      this.problem = null;
      this.answeredAtMs = Date.now();
      this.costMs = this.answeredAtMs - startedAtMs;
      const seconds =
        Math.max(Math.min(MOST_INTERVAL_MS, this.costMs / DUTY), snapshot.sampling?.minIntervalMs ?? 0) /
        1000;
      this.intervalMs = Math.max(1, Math.round(seconds)) * LEAST_INTERVAL_MS;
    } catch (error) {
      this.problem = messageOf(error);
    }
    this.reflected = this.sampling;
  }

  /** A change among the nodes is saved at once, since a crash must not make Sluice forget one. */
  private remember(isFirst: boolean): void {
    const { memory } = this.history;
    // What was recalled shows only from the second sample on.
    if (!isFirst) rememberConsumers(this.view, memory);
    if (!this.cluster.roster) return;
    memory.nodes.value = this.cluster.roster.list();
    memory.nodes.save().catch((error: unknown) => this.options.onError(error));
  }

  /** In two turns, which on a large cluster halves how long a request can be kept waiting. */
  private async absorb(snapshot: ClusterSnapshot): Promise<void> {
    const atMs = snapshot.takenAtMs;
    const isFirst = !this.snapshot;
    const gaps = snapshot.gaps.flatMap(({ source, forbidden }) => (forbidden ? [] : source)).join();
    const sinceMs = this.recorded ? atMs - this.recorded.atMs : Infinity;
    const interrupted = sinceMs < 0 || sinceMs > this.longestSilenceMs;
    const elapsedMs = interrupted ? 0 : sinceMs >= 0.8 * this.intervalMs ? sinceMs : null;
    this.view.update(snapshot, { atMs, elapsedMs, broken: interrupted || gaps !== this.recorded?.gaps });
    if (isFirst) recallConsumers(this.view, this.history.memory);
    this.book.review(this.view, this.options.ownRules(), this.options.ownershipOf);
    const events = this.timeline.follow(this.snapshot, snapshot);
    const elections = events.filter(({ kind }) => kind === 'election');
    if (elections.length > 0)
      this.history.mark({
        atMs,
        kind: 'election',
        label: counted(elections.length, 'leader election'),
        subjects: null,
      });
    this.recentChanges.follow(this.view, this.snapshot?.topics ?? [], isFirst ? [] : events);
    this.noteDeletions(snapshot);
    this.snapshot = snapshot;
    this.remember(isFirst);
    if (elapsedMs === null) return;
    this.recorded = { atMs, gaps };
    await setImmediate();
    // The step of the sample before is that sample's, so a gap or a dip in it is not painted over.
    const fromMs = Math.min(atMs, atMs - elapsedMs + LEAST_INTERVAL_MS);
    this.history
      .record(this.view.everything(), fromMs, atMs)
      .catch((error: unknown) => this.options.onError(error));
  }
}
