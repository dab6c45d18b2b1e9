import type { AuditLog } from '@/lib/access/audit-log';
import type { Gate } from '@/lib/access/gate';
import type { MoveJobs } from '@/lib/clusters/moves/move-jobs';
import type { Jobs } from '@/lib/messages/jobs/jobs';
import type { MaskRules } from '@/lib/messages/masking/rules';
import type { SavedSearches } from '@/lib/messages/saved-searches';
import type { RunTask } from '@/lib/messages/tasks';
import type { Alerts } from '@/lib/monitor/alerts/alerts';
import type { Observations } from '@/lib/monitor/collecting/partial-observations';
import type { Owners } from '@/lib/monitor/owners';
import type { AddedClusters } from '@/lib/registry/added-clusters';
import type { ClusterRegistry } from '@/lib/registry/cluster-registry';
import type { ManagedCluster } from '@/lib/registry/managed-cluster';
import type { Approvals } from './approvals';

/** All that operations act on. */
export interface Services<Source = Observations> {
  clusters: ReadonlyMap<string, ManagedCluster<Source>>;
  registry: ClusterRegistry;
  added: AddedClusters;
  alerts: Alerts;
  approvals: Approvals;
  audit: AuditLog;
  jobs: Jobs;
  moves: MoveJobs;
  masks: MaskRules;
  owners: Owners;
  savedSearches: SavedSearches;
  /** Scans have threads of their own, so that a page or a tail never waits behind one. */
  workers: { quick: RunTask; bulk: RunTask };
  /** For uploads. */
  scratchDirectory: string;
  gate: Gate;
  /** Where browsers find the console, if that is through a proxy. */
  publicUrl: string | undefined;
  readOnly: boolean;
  version: string;
  basePath: string;
  onError(this: void, error: unknown): void;
}
