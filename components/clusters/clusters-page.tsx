'use client';

import { Boxes, Maximize } from 'lucide-react';
import { parseAsBoolean, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { ProductionDialogs } from '@/components/health/environment';
import { Loaded } from '@/components/live/loaded';
import { useLive } from '@/components/live/use-api';
import { Button } from '@/components/ui/button';
import { Page } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { useSteadyRows } from '@/components/ui/table/live-table';
import type { ClusterSummary } from '@/lib/model/api/clusters';
import { AddClusterButton, ClusterActions } from './cluster-actions';
import { ClusterCard } from './cluster-card';
import { Wall } from './wall';

export function ClustersPage(): ReactNode {
  const answer = useLive('cluster.list', {});
  const board = useLive('cluster.board', {}).data?.clusters;
  const [onWall, setOnWall] = useQueryState('wall', parseAsBoolean.withDefault(false));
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
  function showWall(shown: boolean): void {
    void setOnWall(shown);
    // Where the browser refuses, the wall still fills the window.
    void (shown ? document.documentElement.requestFullscreen?.() : document.exitFullscreen?.())?.catch(
      () => undefined,
    );
  }
  const cards = (clusters: ClusterSummary[]) => (
    <ul className="grid grid-cols-[repeat(auto-fit,minmax(min(30rem,100%),1fr))] gap-4">
      {clusters.map((cluster) => (
        <ClusterCard
          key={cluster.id}
          cluster={cluster}
          entry={board?.find((entry) => entry.cluster === cluster.id)}
          actions={
            !onWall && (
              <ProductionDialogs cluster={cluster}>
                <ClusterActions cluster={cluster} />
              </ProductionDialogs>
            )
          }
        />
      ))}
    </ul>
  );
  // Nobody is there to ask a wall to sort itself.
  if (onWall) return <Wall onClose={() => showWall(false)}>{cards(listed)}</Wall>;
  return (
    <Page
      title="Clusters"
      description="Worst first."
      actions={
        <>
          {steady.behind && <Button onClick={steady.catchUp}>{steady.behind}</Button>}
          <Button icon={Maximize} onClick={() => showWall(true)}>
            Show on a wall
          </Button>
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
            cards(steady.rows.map(({ row }) => row))
          )
        }
      </Loaded>
    </Page>
  );
}
