import type { ReactNode } from 'react';
import { useStale } from '@/components/live/cluster';
import { Status, StatusIcon, type Tone } from '@/components/ui/status';
import type { ClusterSummary } from '@/lib/model/api/clusters';
import type { ConsumerRow, Verdict } from '@/lib/model/api/consumers';
import type { FindingRule, Health } from '@/lib/model/api/monitoring';
import type { PartitionState } from '@/lib/model/api/topics';
import { FINDING_TITLES } from './finding-titles';

const HEALTH_WORDS: Record<Health, string> = {
  ok: 'Healthy',
  unknown: 'Unknown',
  warning: 'Warning',
  critical: 'Critical',
};

export function HealthIcon({ health }: { health: Health }): ReactNode {
  return <StatusIcon tone={health} label={HEALTH_WORDS[health]} />;
}

/** Good news goes out of date; bad news stays until it is known to be over. */
export function useCurrentTone<Reported extends Tone>(tone: Reported): Reported | 'unknown' {
  return useStale() && tone === 'ok' ? 'unknown' : tone;
}

/** Trouble outranks a pause. */
export function HealthStatus({
  health: reported,
  paused,
  trouble,
}: {
  health: Health;
  paused?: boolean;
  trouble?: FindingRule | null;
}): ReactNode {
  const health = useCurrentTone(reported);
  if (trouble)
    return (
      <Status tone={health} title={FINDING_TITLES[trouble]}>
        {FINDING_TITLES[trouble]}
      </Status>
    );
  if (!paused) return <Status tone={health}>{HEALTH_WORDS[health]}</Status>;
  return <Status tone={health === 'ok' ? 'paused' : health}>Paused</Status>;
}

export const VERDICT_WORDS: Record<Verdict, string> = {
  stuck: 'Stuck',
  blocked: 'Blocked',
  falling_behind: 'Falling behind',
  no_consumers: 'No consumers',
  paused: 'Paused',
  draining: 'Draining',
  unknown: 'Unknown',
  keeping_pace: 'Keeping pace',
  caught_up: 'Caught up',
};

export function verdictTone({ verdict, health }: ConsumerRow): Tone {
  if (verdict === 'paused' || verdict === 'unknown') return verdict;
  if (verdict === 'caught_up' || verdict === 'keeping_pace' || verdict === 'draining')
    return health === 'unknown' ? health : 'ok';
  return health === 'ok' ? 'info' : health;
}

export function VerdictStatus({ consumer }: { consumer: ConsumerRow }): ReactNode {
  const { health, trouble } = consumer;
  const tone = useCurrentTone(verdictTone(consumer));
  // A consumer may keep up and yet be in trouble.
  if (trouble && health !== tone && consumer.verdict !== 'paused')
    return (
      <Status tone={health} title={`${VERDICT_WORDS[consumer.verdict]}. ${consumer.explanation}`}>
        {FINDING_TITLES[trouble]}
      </Status>
    );
  return (
    <Status tone={tone} title={consumer.explanation}>
      {VERDICT_WORDS[consumer.verdict]}
    </Status>
  );
}

const PARTITION_STATES: Record<PartitionState, { tone: Tone; words: string }> = {
  offline: { tone: 'critical', words: 'Offline' },
  belowMinimum: { tone: 'critical', words: 'Below minimum' },
  underReplicated: { tone: 'warning', words: 'Under-replicated' },
  healthy: { tone: 'ok', words: 'In sync' },
};

export function PartitionStatus({ state }: { state: PartitionState }): ReactNode {
  return <Status tone={useCurrentTone(PARTITION_STATES[state].tone)}>{PARTITION_STATES[state].words}</Status>;
}

export function describeCluster({ traits, environment }: ClusterSummary): string {
  return environment ? `${traits.label} · ${environment}` : traits.label;
}

/** `Paused on 2 of 3 nodes`, where nodes hold separate queues and disagree. */
export function mixedPause(byNode: { paused: boolean }[] | null): string | null {
  const paused = byNode?.filter((node) => node.paused).length ?? 0;
  return byNode && paused > 0 && paused < byNode.length
    ? `Paused on ${paused} of ${byNode.length} nodes`
    : null;
}
