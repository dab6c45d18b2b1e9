import { join } from 'node:path';
import { z } from 'zod';
import type { Finding } from '@/lib/model/api/monitoring';
import { StateFile } from '@/lib/support/state-file';
import type { ClusterView } from '../collecting/cluster-view';
import type { GroupTracker } from '../collecting/group-tracker';
import { rank } from '../diagnosis/findings';
import { type Change, episode, type Episode, LEAD_UP_MS } from './episode';

const KEPT_MS = 30 * 86_400_000;
const EPISODES_KEPT = 2000;
/** One storm leaves room for what came before it. */
const MOST_OPEN = 500;
/** So many of the changes before it, and as many during it. */
const CHANGES_KEPT = 15;
/** A finding that is back this soon was never over. */
const RELAPSE_MS = 60_000;
const SAVE_EVERY_MS = 10_000;

/** What the log needs of a cluster's collector. */
export interface Watched {
  view: ClusterView;
  findings: Finding[];
  recentChanges: { recent: readonly Change[] };
  recoveryOf(finding: Finding): string | null;
}

/** One cluster's findings, kept after they clear. */
export class IncidentLog {
  private unsaved = false;
  private savedAtMs = 0;
  private latestChange: Change | undefined;

  private constructor(
    private readonly file: StateFile<Episode[]>,
    /** In the order in which they were raised. */
    public episodes: Episode[],
  ) {}

  static async open(directory: string): Promise<IncidentLog> {
    const file = new StateFile(join(directory, 'incidents.json'), { shape: z.array(episode) });
    return new IncidentLog(file, (await file.load()) ?? []);
  }

  /** After each sample. Gives the episodes that have just ended. */
  review(watched: Watched, nowMs: number): Episode[] {
    const { view, findings, recentChanges: changes } = watched;
    const unseen = new Map<string, Episode>();
    for (const each of this.episodes)
      if (each.recovery === null || nowMs - each.lastSeenMs < RELAPSE_MS) unseen.set(each.finding.id, each);
    const open = [...unseen.values()].filter(({ recovery }) => recovery === null);
    const news = changes.recent.slice(changes.recent.lastIndexOf(this.latestChange!) + 1);
    this.latestChange = changes.recent.at(-1);
    if (news.length > 0) for (const each of unseen.values()) this.addChanges(each, news);

    for (const finding of findings) {
      const known = unseen.get(finding.id);
      unseen.delete(finding.id);
      if (known) this.renew(known, finding, view, nowMs);
      else if (open.length < MOST_OPEN) open.push(this.begin(finding, open, watched, nowMs));
    }
    const ended = [...unseen.values()].filter(
      (each) => each.recovery === null && (each.recovery = watched.recoveryOf(each.finding)) !== null,
    );
    // A symptom vanishes as its repair begins, and the end belongs after that. A long doubt is not counted in.
    for (const each of ended) if (nowMs - each.lastSeenMs < RELAPSE_MS) each.lastSeenMs = nowMs;
    if (ended.length > 0) this.unsaved = true;
    return ended;
  }

  noteRates(measured: Episode, rates: Episode['rates']): void {
    measured.rates = rates;
    this.unsaved = true;
  }

  needsSaving(nowMs: number): boolean {
    return this.unsaved && nowMs - this.savedAtMs >= SAVE_EVERY_MS;
  }

  /** An open episode is saved even if only its time has moved, so that a restart knows how long it lasted. */
  async save(nowMs: number): Promise<void> {
    const excess = this.episodes.length - EPISODES_KEPT;
    const kept = this.episodes.filter(
      ({ recovery, lastSeenMs }, index) =>
        recovery === null || (index >= excess && nowMs - lastSeenMs < KEPT_MS),
    );
    const isDue =
      this.unsaved || kept.length < this.episodes.length || kept.some(({ recovery }) => !recovery);
    this.episodes = kept;
    this.unsaved = false;
    this.savedAtMs = nowMs;
    if (isDue) await this.file.save(kept);
  }

  /** As for alerts, findings that share a subject or a cause are one incident. */
  private begin(finding: Finding, open: Episode[], { view, recentChanges }: Watched, nowMs: number): Episode {
    const ties = [finding.subject, finding.cause ?? finding.subject];
    const kin = open.find(({ finding: { subject, cause = subject } }) =>
      ties.some((tie) => tie === subject || tie === cause),
    );
    const sinceMs = Date.parse(finding.since);
    const begun: Episode = {
      finding,
      sinceMs,
      lastSeenMs: nowMs,
      recovery: null,
      incident: kin?.incident ?? Math.max(0, ...this.episodes.map(({ incident }) => incident)) + 1,
      scope: scopeOf(finding, view),
      changes: recentChanges.recent
        .filter((change) => change.atMs >= sinceMs - LEAD_UP_MS && concerns(change, finding))
        .slice(-CHANGES_KEPT),
    };
    this.episodes.push(begun);
    this.unsaved = true;
    return begun;
  }

  private renew(known: Episode, finding: Finding, view: ClusterView, nowMs: number): void {
    if (known.recovery !== null) this.unsaved = true;
    known.recovery = null;
    known.lastSeenMs = nowMs;
    if (rank(finding.severity) < rank(known.finding.severity)) return;
    const scope = scopeOf(finding, view);
    known.finding = finding;
    known.scope = scope && known.scope && [...new Set([...known.scope, ...scope])];
  }

  /** In a long incident the middle gives way, since its start holds the cause and its end the repair. */
  private addChanges({ changes, finding }: Episode, news: readonly Change[]): void {
    for (const change of news) {
      if (!concerns(change, finding)) continue;
      if (changes.push(change) > 2 * CHANGES_KEPT) changes.splice(CHANGES_KEPT, 1);
      this.unsaved = true;
    }
  }
}

function concerns({ subject, kind }: Change, finding: Finding): boolean {
  if (subject === null || subject === finding.subject) return true;
  if (['cluster', 'node'].includes(finding.target.kind)) return kind !== 'members';
  return finding.topics?.some(({ name }) => subject === `topic ${name}`) ?? false;
}

const topicsRead = (group: GroupTracker | undefined): string[] =>
  group?.snapshot.partitions.map(({ topic }) => topic) ?? [];

/** Every topic that a finding's words may name. */
function scopeOf(
  { rule, target: { kind, name, topic = name } }: Finding,
  view: ClusterView,
): Episode['scope'] {
  if (rule === 'cluster_unreachable') return [];
  if (kind === 'cluster' || kind === 'connector' || rule === 'open_transaction' || rule === 'resource_alarm')
    return null;
  if (kind === 'node') return [];
  const readers = kind === 'topic' && rule === 'paused_backlog' ? (view.topics.get(topic)?.groups ?? []) : [];
  const topics =
    kind === 'group' ? topicsRead(view.groups.get(name)) : [topic, ...readers.flatMap(topicsRead)];
  return topics.length > 0 ? [...new Set(topics)] : null;
}

/** What a viewer of only some topics may know of the episodes. */
export function episodesShown(episodes: Episode[], shows: (topic: string) => boolean): Episode[] {
  return episodes
    .filter(({ scope }) => scope?.every(shows))
    .map((each) => {
      const { finding, changes } = each;
      const topics = finding.topics?.filter(({ name }) => shows(name));
      // A node's rates and changes are those of all topics.
      const isWide = ['cluster', 'node'].includes(finding.target.kind);
      return {
        ...each,
        finding: { ...finding, cause: undefined, topics },
        changes: changes.filter(({ subject, kind }) => kind === 'node' || (subject !== null && !isWide)),
        ...(isWide && { rates: { published: null, consumed: null } }),
      };
    });
}
