'use client';

import { useSelectedLayoutSegment } from 'next/navigation';
import type { ReactNode } from 'react';
import { ClusterContext } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { Gone, LoadedPage } from '@/components/live/loaded';
import { useLive } from '@/components/live/use-api';
import { Page } from '@/components/ui/page';
import { Notice } from '@/components/ui/states';
import { RelativeTime } from '@/components/ui/time';
import type { ClusterSummary } from '@/lib/model/api/clusters';
import { counted } from '@/lib/support/words';

const PARENT = { href: links.clusters, label: 'clusters' };
const GAPS_NAMED = 3;

/** Surrounds a cluster's pages, and says when their figures are stale or partial. */
export function ClusterScope({ id, children }: { id: string; children: ReactNode }): ReactNode {
  return (
    <LoadedPage title={id} parent={PARENT} answer={useLive('cluster.list', {})}>
      {({ clusters }) => {
        const cluster = clusters.find((each) => each.id === id);
        if (!cluster)
          return <Gone title={id} reason={`There is no cluster with the id ${id}.`} parent={PARENT} />;
        if (!cluster.sampledAt) return <Unanswered cluster={cluster} />;
        return (
          <ClusterContext value={cluster}>
            <div className="px-4 pt-4 empty:hidden md:px-6">
              <Doubts cluster={cluster} />
            </div>
            <p aria-live="polite" className="sr-only">
              Cluster health: {cluster.health}
            </p>
            {children}
          </ClusterContext>
        );
      }}
    </LoadedPage>
  );
}

function Unanswered({ cluster }: { cluster: ClusterSummary }): ReactNode {
  return (
    <Page title={cluster.name}>
      <Notice tone={cluster.problem ? 'critical' : 'unknown'}>
        <p className="font-medium">This cluster has not answered yet. Sluice keeps trying.</p>
        {cluster.problem}
      </Notice>
    </Page>
  );
}

function Doubts({ cluster: { stale, sampledAt, problem, gaps } }: { cluster: ClusterSummary }): ReactNode {
  // The overview gives the problem as a finding.
  const onOverview = useSelectedLayoutSegment() === null;
  if (stale) {
    return (
      <Notice tone="warning">
        The cluster can’t be reached, so these figures are from <RelativeTime at={sampledAt} />.{' '}
        {!onOverview && problem}
      </Notice>
    );
  }
  if (gaps.length === 0) return null;
  return (
    <Notice tone="warning">
      <p className="font-medium">Totals are incomplete: {counted(gaps.length, 'source')} did not answer.</p>
      {gaps.slice(0, GAPS_NAMED).map(({ source, reason }, index) => (
        <p key={index}>
          {source}: {withoutAddress(reason, source)}
        </p>
      ))}
    </Notice>
  );
}

/** A reason begins with the address that failed, which some sources are named after. */
function withoutAddress(reason: string, source: string): string {
  const address = `${source.split(' ').at(-1)}: `;
  return reason.startsWith(address) ? reason.slice(address.length) : reason;
}
