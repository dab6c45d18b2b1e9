import type { Age } from '@/lib/model/api/consumers';
import type { GroupDetail, GroupRow } from '@/lib/model/api/groups';
import type { MessageLocation } from '@/lib/model/api/monitoring';
import type { GroupSnapshot } from '@/lib/model/snapshot';
import { counted, few } from '@/lib/support/words';
import { judge, type Judgement } from '../diagnosis/verdict';
import { ageSince, type ConsumerReading, ConsumerTracker, NO_AGE } from './consumer-tracker';
import { ExpiryLog } from './expiry-log';
import { groupDetail } from './group-detail';
import { sumKnown } from './meter';
import { Rebalances } from './rebalances';
import { type Stall, Subscription } from './subscription';
import { followsSilence, type Tick } from './tick';
import type { TopicTracker } from './topic-tracker';

const TOPICS_SHOWN = 20;

export class GroupTracker extends ConsumerTracker {
  readonly rebalances = new Rebalances();
  readonly expiries = new ExpiryLog();
  subscriptions = new Map<string, Subscription>();
  /** The subscriptions that it has not abandoned. */
  current: Subscription[] = [];
  stall: Stall | null = null;
  atMs = 0;
  private foundRunning: boolean | undefined;

  /** After an update, `snapshot` lists every partition of the group's topics. */
  constructor(public snapshot: GroupSnapshot) {
    super({ kind: 'group', name: snapshot.id });
  }

  update(snapshot: GroupSnapshot, topics: ReadonlyMap<string, TopicTracker>, tick: Tick): void {
    this.snapshot = snapshot;
    this.atMs = tick.atMs;
    const connected = snapshot.membersHidden ? snapshot.state !== 'Empty' : snapshot.members.length > 0;
    if (this.foundRunning === undefined && !snapshot.problem) this.meet(connected, tick);
    const hiddenTopics = this.subscribe(topics);
    if (!snapshot.problem) this.follow(connected, tick);
    this.current = [...this.subscriptions.values()].filter(({ abandoned }) => !abandoned);
    this.stall = snapshot.problem ? null : longestStall(this.current);
    this.assess(this.read(connected, hiddenTopics), tick);
    const left = [...this.subscriptions.values()].filter(({ abandoned }) => abandoned);
    if (left.length > 0 && this.status.verdict === 'caught_up')
      this.status.explanation += ` It no longer reads ${few(left.map(({ name }) => name))}.`;
  }

  override forgetTrend(): void {
    super.forgetTrend();
    this.expiries.clear();
    for (const subscription of this.subscriptions.values()) subscription.progress.length = 0;
  }

  override row(): GroupRow {
    return { ...super.row(), id: this.snapshot.id, state: this.snapshot.state, lag: this.status.backlog };
  }

  /** With the figures and the verdict of one topic in place of the whole group's. */
  rowFor(topic: TopicTracker): GroupRow {
    const row = this.row();
    const subscription = this.subscriptions.get(topic.subject.name);
    if (!subscription || this.subscriptions.size === 1 || this.snapshot.problem) return row;
    const { lag, stall } = subscription.totals;
    const { verdict, explanation } = this.judgeTopic(subscription);
    return {
      ...row,
      ...ages(lag ? [subscription] : [], lag, this.atMs),
      verdict,
      explanation,
      ...(!this.topicsInTrouble.includes(subscription) && { health: 'ok', trouble: null }),
      stuckOn: verdict === 'stuck' ? (stall?.at ?? null) : null,
      lag,
      backlog: lag,
      inRate: topic.inRate,
      outRate: subscription.out.rate,
    };
  }

  detail(): GroupDetail {
    return groupDetail(this);
  }

  /** The topics on which a role must hold to reach the group. Its own retry topic is part of the group. */
  get topicsRead(): string[] {
    const { partitions, retryTopic } = this.snapshot;
    return [...new Set(partitions.map(({ topic }) => topic))].filter((topic) => topic !== retryTopic);
  }

  /** The subscriptions that the group's verdict is about. */
  get topicsInTrouble(): Subscription[] {
    if (this.subscriptions.size === 1) return this.current;
    const { verdict } = this.status;
    const same = this.current.filter((each) => this.judgeTopic(each).verdict === verdict);
    return same.length > 0 ? same : this.current.filter(({ totals }) => totals.lag);
  }

  /** It still has no commit on that partition, whose messages it may not have read. */
  mayWaitOn({ topic, partition }: MessageLocation): boolean {
    return Boolean(this.current.find(({ name }) => name === topic)?.progress[partition]?.undetermined);
  }

  /** The stall from which one of its partitions counts as stuck. */
  get stuckFromMs(): number {
    return this.status.verdict === 'stuck' ? this.pace.stallLimitMs : Infinity;
  }

  private judgeTopic(subscription: Subscription): Judgement {
    const { lag, stall, blockedMs } = subscription.totals;
    if (subscription.abandoned)
      return {
        verdict: 'no_consumers',
        explanation: 'The group no longer reads this topic. Only its old commits remain.',
      };
    const doubt = doubtAbout([subscription]);
    const judgement = judge({
      ...this.evidence,
      backlog: lag,
      paused: this.snapshot.paused || (subscription.topic.snapshot.paused && lag !== 0),
      stalledMs: stall?.ms ?? 0,
      blockedMs,
      trend: subscription.trend.read(this.atMs, lag ?? 0, this.pace.cycleMs),
    });
    return doubt && !lag ? { verdict: 'unknown', explanation: doubt } : judgement;
  }

  private meet(connected: boolean, { broken }: Tick): void {
    this.foundRunning = broken && connected;
    if (this.foundRunning) return;
    this.pace.watchFromStart();
    // It has committed within a sample of its creation.
    if (!broken && this.snapshot.partitions.some(({ committed }) => committed !== null))
      this.pace.assumePrompt();
  }

  /** Sorts the snapshot's partitions into subscriptions, and gives the topics that Sluice cannot see. */
  private subscribe(topics: ReadonlyMap<string, TopicTracker>): string[] {
    const { snapshot, subscriptions: known } = this;
    const subscriptions = (this.subscriptions = new Map<string, Subscription>());
    const open = (name: string): Subscription | undefined => {
      const topic = topics.get(name);
      if (!topic) return undefined;
      const subscription = Object.assign(known.get(name) ?? new Subscription(topic), { topic, entries: [] });
      subscriptions.set(name, subscription);
      topic.groups.push(this);
      return subscription;
    };
    const unseen = snapshot.partitions.filter(
      (entry) => !(subscriptions.get(entry.topic) ?? open(entry.topic))?.entries.push(entry),
    );
    // A topic without commits shows only in assignments, which a stopped or rebalancing group has none of.
    if (snapshot.state !== 'Stable') {
      for (const [name, { everCommitted }] of known)
        if (!everCommitted && !subscriptions.has(name)) open(name);
    }
    const all = [...subscriptions.values()];
    if (all.filter((subscription) => subscription.completeEntries()).length > 0)
      this.snapshot = { ...snapshot, partitions: [...all.flatMap(({ entries }) => entries), ...unseen] };
    return [...new Set(unseen.filter(({ owner }) => owner !== null).map(({ topic }) => topic))];
  }

  private follow(connected: boolean, tick: Tick): void {
    const { atMs, elapsedMs, broken } = tick;
    const { state, paused, members, partitions } = this.snapshot;
    const assignmentsKnown =
      state === 'Stable' &&
      members.every(({ assignmentReadable }) => assignmentReadable) &&
      partitions.some(({ owner }) => owner !== null);
    for (const subscription of this.subscriptions.values()) {
      const { topic, entries, trend } = subscription;
      const assigned = entries.some(({ owner }) => owner !== null);
      if (assigned || assignmentsKnown) subscription.abandoned = !assigned;
      const expected = connected && !paused && !topic.snapshot.paused && !broken && !subscription.abandoned;
      if (followsSilence(tick)) subscription.resumeWatching(this.status?.verdict === 'stuck');
      const emptied = topic.wasJustEmptied;
      subscription.follow(
        { atMs, elapsedMs, expected, assigned, emptied, foundRunning: this.foundRunning! },
        broken,
      );
      const { lag, finished } = subscription.totals;
      if (finished > 0) subscription.abandoned &&= assignmentsKnown;
      if (elapsedMs !== null && this.subscriptions.size > 1)
        trend.record(atMs, lag, finished, this.pace.cycleMs);
    }
    if (elapsedMs === null) return;
    this.rebalances.record(atMs, this.snapshot);
    this.expiries.record(atMs, this.subscriptions.values());
  }

  private read(connected: boolean, hiddenTopics: string[]): ConsumerReading {
    const { snapshot, stall } = this;
    const current = snapshot.problem ? [] : this.current;
    const behind = current.filter(({ totals }) => totals.lag);
    const backlog = current.length > 0 ? sumKnown(current, ({ totals }) => totals.lag) : null;
    const hidden =
      snapshot.membersHidden || hiddenTopics.length > 0
        ? 'It reads a topic that Sluice may not describe, so part of its lag is unknown.'
        : null;
    const doubt = snapshot.problem ?? doubtAbout(current) ?? hidden;
    const longest = (figure: 'endedWaitMs' | 'blockedMs'): number =>
      current.reduce((ms, { totals }) => Math.max(ms, totals[figure]), 0);
    return {
      shown: {
        ...ages(behind, backlog, this.atMs),
        topics: this.current.slice(0, TOPICS_SHOWN).map(({ name }) => name),
        paused: snapshot.paused,
        clientCount: snapshot.problem || snapshot.membersHidden ? null : snapshot.members.length,
        backlog,
        backlogIsUpperBound:
          snapshot.type === 'share' || behind.some(({ topic }) => topic.snapshot.compacted),
        backlogIsPartial: doubt !== null,
        dead: this.snapshot.deadLetters?.count ?? null,
        inRate: sumKnown(this.current, ({ topic }) => topic.inRate),
        outRate: snapshot.problem ? null : sumKnown(current, ({ out }) => out.rate),
      },
      heldBack: snapshot.paused || (behind.length > 0 && behind.every(({ topic }) => topic.snapshot.paused)),
      connected,
      outOfSight: snapshot.problem !== undefined || current.some(({ totals }) => totals.withoutEnd > 0),
      doubt,
      finished: current.reduce((sum, { totals }) => sum + totals.finished, 0),
      endedWaitMs: longest('endedWaitMs'),
      stalledMs: stall?.ms ?? 0,
      stallIsFault: stall?.isFault ?? false,
      blockedMs: longest('blockedMs'),
      waitingOn: stall?.at ?? null,
    };
  }
}

function longestStall(subscriptions: Subscription[]): Stall | null {
  return subscriptions.reduce<Stall | null>(
    (longest, { totals: { stall } }) => ((stall?.ms ?? 0) > (longest?.ms ?? 0) ? stall : longest),
    null,
  );
}

/** What the lag on these topics leaves out, as a sentence. */
function doubtAbout(subscriptions: Subscription[]): string | null {
  for (const { name, totals } of subscriptions) {
    if (totals.withoutEnd > 0)
      return `Its lag on ${counted(totals.withoutEnd, 'partition')} of ${name} is unknown, because no leader answers.`;
    if (totals.beyondEnd > 0)
      return `Its commit lies past the end of ${counted(totals.beyondEnd, 'partition')} of ${name}, whose log was cut back or created anew.`;
    if (totals.undetermined > 0)
      return `It has no commit where ${name} holds ${counted(totals.undetermined, 'message')}. They are waiting if it starts at the beginning, and not if it starts at the end.`;
  }
  return null;
}

function ages(
  behind: Subscription[],
  backlog: number | null,
  nowMs: number,
): { age: Age | null; expiresInMs: number | null } {
  let age = backlog === 0 ? NO_AGE : null;
  let expiresInMs: number | null = null;
  for (const { topic, totals } of behind) {
    const dated = Number.isFinite(totals.oldestMs) ? ageSince(totals.oldestMs, nowMs) : null;
    const oldest = older(dated, totals.undated ? topic.arrivals.ageOf(totals.lag ?? 0, nowMs) : null);
    age = older(age, oldest);
    const { retentionMs } = topic.snapshot;
    if (oldest && retentionMs !== null)
      expiresInMs = Math.min(expiresInMs ?? Infinity, Math.max(0, retentionMs - oldest.ms));
  }
  return { age, expiresInMs };
}

function older(a: Age | null, b: Age | null): Age | null {
  return a && b ? (b.ms > a.ms ? b : a) : (a ?? b);
}
