import type { Finding } from '@/lib/model/api/monitoring';
import type { ClusterView } from '../../collecting/cluster-view';

/** Something that looks wrong in one sample. */
export interface Symptom extends Pick<
  Finding,
  'rule' | 'severity' | 'target' | 'message' | 'advice' | 'cause'
> {
  /** Tells apart the symptoms that one rule finds on one target. */
  variant?: string;
  /** It becomes a finding once it has lasted this long. */
  holdMs?: number;
  /** How long it had already lasted when it was first seen. */
  lastedMs?: number;
  stuckOn?: Finding['stuckOn'];
  /** The topics that share its severity. By default, a channel's own. */
  topics?: string[];
}

/** A symptom that this sample can neither show nor rule out. It raises no finding, and clears no alert. */
export interface Doubt extends Pick<Symptom, 'rule' | 'target' | 'variant'> {
  doubtful: true;
}

export type Rule = (view: ClusterView) => Iterable<Symptom | Doubt>;
