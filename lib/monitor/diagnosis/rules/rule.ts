import type { Finding } from '@/lib/model/api/monitoring';
import type { ClusterView } from '../../collecting/cluster-view';

/** Something that looks wrong in one sample. */
export interface Symptom extends Pick<Finding, 'rule' | 'severity' | 'target' | 'message' | 'advice'> {
  /** Tells apart the symptoms that one rule finds on one target. */
  variant?: string;
  /** It becomes a finding once it has lasted this long. */
  holdMs?: number;
  /** How long it had already lasted when it was first seen. */
  lastedMs?: number;
  stuckOn?: Finding['stuckOn'];
}

export type Rule = (view: ClusterView) => Iterable<Symptom>;
