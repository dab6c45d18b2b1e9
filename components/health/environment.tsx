import { ShieldAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { DialogBanner } from '@/components/ui/dialog';
import { Tag } from '@/components/ui/status';
import type { ClusterSummary } from '@/lib/model/api/clusters';
import { isProduction } from '@/lib/model/environment';

type Props = { cluster: Pick<ClusterSummary, 'name' | 'environment'> | undefined };

/** Solid violet, which nothing else is: red would read as trouble. */
const LOUD = 'bg-violet font-semibold text-surface';

export function EnvironmentTag({ cluster }: Props): ReactNode {
  if (!cluster?.environment) return null;
  if (!isProduction(cluster.environment)) return <Tag>{cluster.environment}</Tag>;
  return (
    <span
      className={`inline-flex h-5 shrink-0 items-center gap-1 rounded px-1.5 text-label uppercase ${LOUD}`}
    >
      <ShieldAlert /> {cluster.environment}
    </span>
  );
}

/** Every dialog opened inside it says so if the cluster is in production. */
export function ProductionDialogs({ cluster, children }: Props & { children: ReactNode }): ReactNode {
  const banner = cluster && isProduction(cluster.environment) && (
    <p className={`flex items-center gap-1.5 px-5 py-1.5 text-label ${LOUD}`}>
      <ShieldAlert /> Production: {cluster.name}
    </p>
  );
  return <DialogBanner value={banner}>{children}</DialogBanner>;
}
