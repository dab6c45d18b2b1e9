import { type Finding, findingRules, type Health, healths } from '@/lib/model/api/monitoring';
import { counted } from '@/lib/support/words';
import type { ClusterView } from '../collecting/cluster-view';
import { consumerTrouble, rebalanceLoop, retentionRisk } from './rules/consumers';
import { hotPartition } from './rules/hot-partition';
import { diskFilling, nodeDown } from './rules/nodes';
import { replicationTrouble } from './rules/replication';
import { deadLettersGrowing, keyBlocked, retryStorm } from './rules/retries';
import type { Rule, Symptom } from './rules/rule';
import { subjectLabel } from '../collecting/subject';

const builtInRules: Rule[] = [
  nodeDown,
  diskFilling,
  replicationTrouble,
  hotPartition,
  consumerTrouble,
  retentionRisk,
  rebalanceLoop,
  keyBlocked,
  retryStorm,
  deadLettersGrowing,
];

/** Runs the rules on each sample, and remembers since when each symptom has shown. */
export class FindingBook {
  /** Worst first. */
  findings: Finding[] = [];
  private firstSeenMs = new Map<string, number>();

  review(view: ClusterView, ownRules: Rule[]): void {
    const firstSeenMs = new Map<string, number>();
    const findings: Finding[] = [];
    for (const rule of [...builtInRules, ...ownRules]) {
      for (const symptom of rule(view)) {
        const id = idOf(symptom);
        const sinceMs = this.firstSeenMs.get(id) ?? view.atMs - (symptom.lastedMs ?? 0);
        firstSeenMs.set(id, sinceMs);
        if (view.atMs - sinceMs >= (symptom.holdMs ?? 0)) findings.push(toFinding(symptom, sinceMs));
      }
    }
    this.firstSeenMs = firstSeenMs;
    this.findings = findings.sort(
      (a, b) =>
        rank(b.severity) - rank(a.severity) || findingRules.indexOf(a.rule) - findingRules.indexOf(b.rule),
    );
    markHealth(view, findings);
  }
}

export function toFinding(symptom: Symptom, sinceMs: number): Finding {
  const { rule, severity, target, message, advice, stuckOn = null } = symptom;
  const since = new Date(sinceMs).toISOString();
  return {
    id: idOf(symptom),
    rule,
    severity,
    subject: subjectLabel(target),
    target,
    message,
    advice,
    since,
    stuckOn,
  };
}

function idOf({ rule, variant, target }: Symptom): string {
  return `${rule}:${variant ?? ''}:${subjectLabel(target)}`;
}

export function rank(health: Health): number {
  return healths.indexOf(health);
}

function markHealth(view: ClusterView, findings: Finding[]): void {
  for (const tracked of view.everything()) tracked.health = 'ok';
  for (const topic of view.topics.values()) {
    const { offline, belowMinimum, underReplicated } = topic.states;
    topic.health = offline + belowMinimum > 0 ? 'critical' : underReplicated > 0 ? 'warning' : 'ok';
  }
  for (const { target, severity } of findings) {
    const topics =
      target.kind === 'group'
        ? (view.groups.get(target.name)?.subscriptions.keys() ?? [])
        : [target.topic ?? ''];
    for (const tracked of [view, view.find(target), ...Array.from(topics, (name) => view.topics.get(name))]) {
      if (tracked && rank(severity) > rank(tracked.health)) tracked.health = severity;
    }
  }
}

const troubleWords: Record<Finding['rule'], string> = {
  cluster_unreachable: 'The cluster does not answer',
  node_down: '{} is down',
  disk_filling: 'The disk of {} is filling',
  partitions_offline: 'Partitions are offline',
  below_min_isr: 'Partitions are refusing writes',
  under_replicated: 'Partitions are under-replicated',
  hot_partition: '{} has a hot partition',
  consumer_stuck: '{} is stuck',
  consumer_falling_behind: '{} is falling behind',
  no_consumers: '{} has a backlog and no consumers',
  retention_risk: '{} is about to lose unread messages',
  key_blocked: '{} has a blocked key',
  retry_storm: '{} fails more messages than it finishes',
  dead_letters_growing: '{} is collecting dead letters',
  rebalance_loop: '{} keeps rebalancing',
  threshold: '{} has crossed a threshold',
};

/** One sentence on the whole cluster. */
export function headline({ totals, gapCount }: ClusterView, findings: Finding[]): string {
  const [worst] = findings;
  if (worst) {
    const more = findings.length > 1 ? `, with ${counted(findings.length - 1, 'other finding')}` : '';
    const sentence = `${troubleWords[worst.rule].replace('{}', () => worst.subject)}${more}.`;
    return sentence.charAt(0).toUpperCase() + sentence.slice(1);
  }
  if (!totals) return 'Waiting for the cluster to answer.';
  if (gapCount > 0) return 'No trouble was found, but part of the cluster did not answer.';
  const consumers =
    totals.consumers > 0 ? `, and no trouble among ${counted(totals.consumers, 'consumer')}` : '';
  return `All is well: ${counted(totals.nodesUp, 'node')} up${consumers}.`;
}
