import type { Cluster, Facets } from '@/lib/clusters/cluster';
import type { Traits } from '@/lib/model/api/traits';
import type { FormatSettings } from '@/lib/model/formats';
import type { Observations } from '@/lib/monitor/collecting/partial-observations';
import type { ArmedResets } from './armed-resets';

/** A cluster with what the console keeps about it. */
export interface ManagedCluster<Source = Observations> {
  id: string;
  name: string;
  kind: string;
  traits: Traits;
  environment: string | null;
  readOnly: boolean;
  /** Irreversible actions wait for a second person. */
  requireApproval: boolean;
  /** It comes from a flag or the configuration file, and can be changed only there. */
  fixed: boolean;
  cluster: Cluster;
  /** The services beside it, which can change while its connection stays. */
  companions: Partial<Pick<Facets, 'connect' | 'schemas'>>;
  collector: Source;
  armedResets: ArmedResets;
  formats: FormatSettings;
  /** Aborts, with a refusal that says why, when the cluster is removed or its connection is replaced. */
  detached: AbortSignal;
}

export function facetsOf({
  cluster,
  companions,
}: Pick<ManagedCluster, 'cluster' | 'companions'>): Partial<Facets> {
  return Object.assign(Object.create(cluster) as Cluster, companions);
}
