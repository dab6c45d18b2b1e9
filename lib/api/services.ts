import type { AuditLog } from '@/lib/access/audit-log';
import type { Gate } from '@/lib/access/gate';
import type { Cluster } from '@/lib/clusters/cluster';
import type { Jobs } from '@/lib/messages/jobs/jobs';
import type { RunTask } from '@/lib/messages/tasks';
import type { Traits } from '@/lib/model/api/traits';
import type { FormatSettings } from '@/lib/model/formats';
import type { Alerts } from '@/lib/monitor/alerts/alerts';
import type { Observations } from '@/lib/monitor/collecting/partial-observations';

/** A cluster with what the console keeps about it. */
export interface ManagedCluster<Source = Observations> {
  id: string;
  name: string;
  kind: string;
  traits: Traits;
  environment: string | null;
  readOnly: boolean;
  cluster: Cluster;
  collector: Source;
  formats: FormatSettings;
}

/** All that operations act on. */
export interface Services<Source = Observations> {
  clusters: ReadonlyMap<string, ManagedCluster<Source>>;
  alerts: Alerts;
  audit: AuditLog;
  jobs: Jobs;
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
