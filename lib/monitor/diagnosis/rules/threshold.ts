import type { ThresholdRule } from '@/lib/model/api/alerts';
import { matchesPattern } from '@/lib/model/names';
import { amount } from '@/lib/support/words';
import type { ClusterView } from '../../collecting/cluster-view';
import { fullName } from '../../collecting/subject';
import type { Symptom } from './rule';

/** An operator's own rule. An unknown figure crosses no threshold. */
export function* crossedThreshold(view: ClusterView, name: string, rule: ThresholdRule): Iterable<Symptom> {
  for (const tracked of view.everything()) {
    const { subject } = tracked;
    if (subject.kind !== rule.kind || !matchesPattern(rule.match, fullName(subject))) continue;
    const value = tracked.figures()[rule.metric] ?? null;
    if (value === null || (rule.when === 'above' ? value <= rule.value : value >= rule.value)) continue;
    yield {
      rule: 'threshold',
      variant: name,
      severity: rule.severity,
      target: subject,
      message: `${name}: ${rule.metric} is ${amount(value)}, ${rule.when} ${amount(rule.value)}.`,
      advice: `This is your own rule "${name}".`,
      holdMs: rule.forSeconds * 1000,
    };
  }
}
