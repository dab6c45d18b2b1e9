import type { ThresholdRule } from '@/lib/model/api/alerts';
import type { Metric } from '@/lib/model/api/monitoring';
import { matchesPattern } from '@/lib/model/names';
import { amount } from '@/lib/support/words';
import type { ClusterView } from '../../collecting/cluster-view';
import { fullName } from '../../collecting/subject';
import { firstDown } from '../causes';
import type { Doubt, Symptom } from './rule';

/** These measure an outage itself, so an outage leaves them exact. */
const OUTAGE_METRICS: Metric[] = ['nodesUp', 'underReplicated', 'offline', 'outOfSync', 'leaders'];

/** An operator's own rule. An unknown figure neither crosses a threshold nor returns within it. */
export function* crossedThreshold(
  view: ClusterView,
  name: string,
  rule: ThresholdRule,
): Iterable<Symptom | Doubt> {
  const measuresOutage = OUTAGE_METRICS.includes(rule.metric);
  for (const tracked of view.everything()) {
    const { subject } = tracked;
    if (subject.kind !== rule.kind || !matchesPattern(rule.match, fullName(subject))) continue;
    const identity = { rule: 'threshold', variant: name, target: subject } as const;
    const value = tracked.figures()[rule.metric] ?? null;
    const isLowerBound = tracked.outOfSight && !measuresOutage;
    if (value === null || (isLowerBound && value <= rule.value)) yield { ...identity, doubtful: true };
    else if (rule.when === 'above' ? value > rule.value : value < rule.value) {
      yield {
        ...identity,
        severity: rule.severity,
        cause: measuresOutage ? firstDown(view) : undefined,
        message: `${name}: ${rule.metric} is ${isLowerBound ? 'at least ' : ''}${amount(value)}, ${rule.when} ${amount(rule.value)}.`,
        advice: `This is your own rule "${name}".`,
        holdMs: rule.forSeconds * 1000,
      };
    }
  }
}
