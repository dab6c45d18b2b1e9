import { type Finding, findingRules, type Health, healths } from '@/lib/model/api/monitoring';
import type { Ownership } from '@/lib/model/api/owners';
import type { ClusterView } from '../collecting/cluster-view';
import { subjectLabel } from '../collecting/subject';
import { causeOfBacklog } from './causes';
import { connectorTrouble } from './rules/connectors';
import { consumerTrouble, pausePilingUp, rebalanceLoop } from './rules/consumers';
import { hotPartition } from './rules/hot-partition';
import { diskFilling, incompleteView, nodeDown, nodeFailing, quorumTrouble } from './rules/nodes';
import { prefetchHeld, queueNearLimit, queueUnavailable, resourceAlarm, unroutable } from './rules/queues';
import { replicationTrouble } from './rules/replication';
import { messagesExpired, retentionRisk } from './rules/retention';
import { deadLettersGrowing, keyBlocked, retryStorm } from './rules/retries';
import type { Rule, Symptom } from './rules/rule';
import { openTransaction } from './rules/transactions';

const MAX_TOPICS = 50;

const builtInRules: Rule[] = [
  nodeDown,
  nodeFailing,
  resourceAlarm,
  queueUnavailable,
  prefetchHeld,
  queueNearLimit,
  unroutable,
  quorumTrouble,
  incompleteView,
  diskFilling,
  replicationTrouble,
  hotPartition,
  openTransaction,
  connectorTrouble,
  consumerTrouble,
  pausePilingUp,
  retentionRisk,
  messagesExpired,
  rebalanceLoop,
  keyBlocked,
  retryStorm,
  deadLettersGrowing,
];

/** When a symptom began: by the clock, and by how long the cluster had been sampled. */
interface Onset {
  atMs: number;
  sampledMs: number;
  isFinding: boolean;
}

/** Runs the rules on each sample, and remembers since when each symptom has shown. */
export class FindingBook {
  /** Worst first. */
  findings: Finding[] = [];
  /** By id. Null for one that is only in doubt. */
  private onsets = new Map<string, Onset | null>();

  review(view: ClusterView, ownRules: Rule[], ownershipOf?: (topic: string) => Ownership): void {
    const onsets = new Map<string, Onset | null>();
    const findings: Finding[] = [];
    const shown: Symptom[] = [];
    for (const rule of [...builtInRules, ...ownRules]) {
      for (const symptom of rule(view)) {
        const id = idOf(symptom);
        const earlier = this.onsets.get(id) ?? null;
        if (onsets.get(id)) continue;
        if ('doubtful' in symptom) {
          onsets.set(id, earlier);
          continue;
        }
        const onset = earlier?.isFinding ? earlier : onsetOf(symptom, view, earlier);
        onsets.set(id, onset);
        if (!onset.isFinding) continue;
        shown.push(symptom);
        const cause = symptom.cause ?? causeOfBacklog(view, symptom.target);
        const topics = topicsOf(view, symptom).map((name) => ({ name, ...ownershipOf?.(name) }));
        findings.push({ ...toFinding({ ...symptom, cause }, onset.atMs), topics });
      }
    }
    this.onsets = onsets;
    this.findings = findings.sort(worstFirst);
    markHealth(view, shown);
  }

  /** Whether the last sample showed a finding's symptom, however briefly, or could not rule it out. */
  suspects(id: string): boolean {
    return this.onsets.has(id);
  }
}

/** Time in which the cluster did not answer does not count towards a hold: its clients could not reach it either. */
function onsetOf({ lastedMs = 0, holdMs = 0 }: Symptom, view: ClusterView, earlier: Onset | null): Onset {
  const atMs = Math.min(earlier?.atMs ?? Infinity, view.atMs - lastedMs);
  const sampledMs = Math.min(earlier?.sampledMs ?? Infinity, view.sampledMs - lastedMs);
  return { atMs, sampledMs, isFinding: view.sampledMs - sampledMs >= holdMs };
}

function topicsOf(view: ClusterView, { target: { kind, name, topic }, topics }: Symptom): string[] {
  const own =
    kind === 'group'
      ? view.groups.get(name)?.current.map((subscription) => subscription.name)
      : kind === 'topic' || kind === 'queue'
        ? [name]
        : topic && [topic];
  return [...new Set(topics?.length ? topics : own)].slice(0, MAX_TOPICS);
}

export function toFinding(symptom: Symptom, sinceMs: number): Finding {
  const { rule, severity, target, message, advice, cause, stuckOn = null } = symptom;
  const since = new Date(sinceMs).toISOString();
  return {
    id: idOf(symptom),
    rule,
    severity,
    subject: subjectLabel(target),
    target,
    cause,
    message,
    advice,
    since,
    stuckOn,
  };
}

export function idOf({ rule, variant, target }: Pick<Symptom, 'rule' | 'variant' | 'target'>): string {
  return `${rule}:${variant ?? ''}:${subjectLabel(target)}`;
}

export function rank(health: Health): number {
  return healths.indexOf(health);
}

/** Within a severity, the rules are listed with causes before their effects. */
export function worstFirst(a: Finding, b: Finding): number {
  return rank(b.severity) - rank(a.severity) || findingRules.indexOf(a.rule) - findingRules.indexOf(b.rule);
}

function markHealth(view: ClusterView, symptoms: Symptom[]): void {
  const worsen = (tracked: { health: Health } | undefined, health: Health): void => {
    if (tracked && rank(health) > rank(tracked.health)) tracked.health = health;
  };
  for (const tracked of view.everything()) {
    tracked.health = tracked.outOfSight ? 'unknown' : 'ok';
    tracked.trouble = null;
  }
  for (const consumer of view.consumers) {
    if (consumer.undecided) for (const each of [consumer, view]) worsen(each, 'unknown');
    if (consumer.status.verdict === 'blocked') worsen(consumer, 'critical');
  }
  for (const topic of view.topics.values()) {
    const { offline, belowMinimum, underReplicated } = topic.states;
    if (topic.backlogIsPartial) worsen(topic, 'unknown');
    worsen(topic, offline + belowMinimum > 0 ? 'critical' : underReplicated > 0 ? 'warning' : 'ok');
  }
  for (const {
    rule,
    target,
    severity,
    topics = [target.kind === 'queue' ? target.name : (target.topic ?? '')],
  } of symptoms) {
    for (const tracked of [view, view.find(target), ...topics.map((name) => view.topics.get(name))]) {
      if (tracked && (!tracked.trouble || rank(severity) > rank(tracked.health))) tracked.trouble = rule;
      worsen(tracked, severity);
    }
  }
}
