'use client';

import { Boxes } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { links } from '@/components/live/links';
import { Loaded } from '@/components/live/loaded';
import { useLive } from '@/components/live/use-api';
import { describeCluster, HealthStatus } from '@/components/health/health';
import { Button } from '@/components/ui/button';
import { Count, Rate, Unknown } from '@/components/ui/figures';
import { Page } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { Tag } from '@/components/ui/status';
import { useSteadyRows } from '@/components/ui/table/live-table';
import { RelativeTime } from '@/components/ui/time';
import type { ClusterSummary } from '@/lib/model/api/clusters';
import { AddClusterButton, ClusterActions } from './cluster-actions';

export function ClustersPage(): ReactNode {
  const answer = useLive('cluster.list', {});
  const listed = answer.data?.clusters ?? [];
  // The order holds still as health changes, but a cluster that is added or removed shows at once.
  const steady = useSteadyRows(
    listed,
    ({ id }) => id,
    listed
      .map(({ id }) => id)
      .toSorted()
      .join(),
  );
  return (
    <Page
      title="Clusters"
      description="Worst first."
      actions={
        <>
          {steady.behind && <Button onClick={steady.catchUp}>{steady.behind}</Button>}
          <AddClusterButton primary />
        </>
      }
    >
      <Loaded answer={answer}>
        {({ clusters }) =>
          clusters.length === 0 ? (
            <div className="card">
              <Empty icon={Boxes} title="No cluster yet">
                Add one that you already run. It needs no file and no restart.
              </Empty>
            </div>
          ) : (
            <ul className="flex flex-col gap-3">
              {steady.rows.map(({ id, row }) => (
                <ClusterCard key={id} cluster={row} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Page>
  );
}

function ClusterCard({ cluster }: { cluster: ClusterSummary }): ReactNode {
  const { totals } = cluster;
  const figures = {
    In: <Rate value={totals?.inRate} />,
    Out: <Rate value={totals?.outRate} />,
    Backlog: <Count value={totals?.backlog} />,
    Topics: <Count value={totals?.topics} />,
    Consumers: <Count value={totals?.consumers} />,
    'Nodes up': totals && !cluster.stale ? `${totals.nodesUp} of ${totals.nodes}` : <Unknown />,
  };
  return (
    <li className="card relative flex flex-wrap items-center gap-x-8 gap-y-3 p-4 hover:border-rim">
      <div className="min-w-0 grow basis-72">
        <div className="flex flex-wrap items-center gap-2 max-sm:pr-16">
          <h2 className="text-heading font-semibold">
            <Link href={links.cluster(cluster.id)} prefetch={false} className="after:absolute after:inset-0">
              {cluster.name}
            </Link>
          </h2>
          <HealthStatus health={cluster.health} />
          <Tag>{describeCluster(cluster)}</Tag>
          {cluster.readOnly && <Tag>read-only</Tag>}
          {cluster.gaps.length > 0 && <Tag tone="warning">partial</Tag>}
        </div>
        <p className="mt-1 text-muted wrap-anywhere">
          {cluster.headline}
          {cluster.stale && cluster.sampledAt && (
            <>
              {' '}
              These figures are from <RelativeTime at={cluster.sampledAt} />.
            </>
          )}
        </p>
      </div>
      <dl className="grid w-full grid-cols-3 gap-3 sm:w-140 sm:grid-cols-6">
        {Object.entries(figures).map(([label, figure]) => (
          <div key={label}>
            <dt className="text-label text-muted">{label}</dt>
            <dd className="text-heading font-semibold tabular-nums">{figure}</dd>
          </div>
        ))}
      </dl>
      <div className="relative flex w-14 justify-end max-sm:absolute max-sm:top-4 max-sm:right-4">
        <ClusterActions cluster={cluster} />
      </div>
    </li>
  );
}
