'use client';

import Link from 'next/link';
import type { ReactNode } from 'react';
import { useCluster, useSeesAll, useStale } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { LoadedPage } from '@/components/live/loaded';
import { useLive } from '@/components/live/use-api';
import { consumerColumns, consumerId } from '@/components/consumers/consumer-columns';
import { SampleTrafficButton } from './first-steps';
import { CHARTS, HistoryCharts } from '@/components/charts/history-charts';
import { Count, Rate, Size, Unknown } from '@/components/ui/figures';
import { capitalise, formatExact, formatRate } from '@/components/ui/format';
import { Fact, Facts, Page, Panel } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { LiveTable } from '@/components/ui/table/live-table';
import type { ClusterTotals } from '@/lib/model/api/clusters';
import { counted } from '@/lib/support/words';
import { ConnectButton, Welcome } from './connect';
import { Findings } from './findings';

export function OverviewPage(): ReactNode {
  const seesAll = useSeesAll();
  const { id, sampleTraffic, traits } = useCluster();
  const answer = useLive('cluster.overview', { cluster: id });
  return (
    <LoadedPage title="Overview" parent={{ href: links.clusters, label: 'clusters' }} answer={answer}>
      {(overview) => {
        const unused = overview.totals?.topics === 0;
        const actions = (
          <>
            {sampleTraffic && <SampleTrafficButton />}
            <ConnectButton />
          </>
        );
        return (
          <Page title="Overview" actions={!unused && actions}>
            {unused && <Welcome />}
            {(!unused || overview.findingCount > 0) && <Findings overview={overview} view={answer.view} />}
            {overview.totals && <Totals totals={overview.totals} />}
            {seesAll && (
              <HistoryCharts
                charts={[
                  CHARTS.demand,
                  { ...CHARTS.backlog, split: true },
                  { ...CHARTS.published, split: true },
                  overview.totals?.inBytesRate != null && CHARTS.bytes,
                ]}
              />
            )}
            <Panel title="Furthest behind">
              <LiveTable
                label="Consumers furthest behind"
                view={answer.view}
                rows={overview.furthestBehind}
                idOf={consumerId}
                columns={consumerColumns(id, { withDead: traits.has.deadLetters })}
                empty={<Empty title="No consumer is behind" />}
                footer={
                  <Link href={links.section(id, 'consumers')} className="link">
                    All consumers
                  </Link>
                }
              />
            </Panel>
          </Page>
        );
      }}
    </LoadedPage>
  );
}

function Totals({ totals }: { totals: ClusterTotals }): ReactNode {
  const { id, traits } = useCluster();
  const stale = useStale();
  const down = totals.nodes - totals.nodesUp;
  const unwritable = totals.offline + totals.belowMinimum;
  return (
    <Facts>
      <Fact label="Published" note={`to ${counted(totals.topics, traits.nouns.topic)}`}>
        <Rate value={totals.inRate} />
      </Fact>
      <Fact label="Consumed" note={totals.dueRate !== null && `of ${formatRate(totals.dueRate)} due`}>
        <Rate value={totals.outRate} />
      </Fact>
      <Fact label="Backlog" note="not yet consumed">
        <Count value={totals.backlog} why="Part of it is out of sight" />
      </Fact>
      {Boolean(totals.dead) && (
        <Fact
          label="Dead letters"
          note={
            <Link href={links.section(id, 'consumers', { dead: 'true' })} className="link">
              Show where
            </Link>
          }
        >
          <Count value={totals.dead} />
        </Fact>
      )}
      {totals.sizeBytes !== null && (
        <Fact label="Stored">
          <Size value={totals.sizeBytes} />
        </Fact>
      )}
      <Fact
        label={`${capitalise(traits.nouns.node)}s up`}
        tone={down > 0 && 'warning'}
        note={down > 0 && `${down} down`}
      >
        {stale ? <Unknown why="The cluster can’t be reached" /> : `${totals.nodesUp} of ${totals.nodes}`}
      </Fact>
      {traits.has.replicas && (
        <Fact
          label="Under-replicated"
          tone={unwritable > 0 ? 'critical' : totals.underReplicated > 0 && 'warning'}
          note={
            unwritable > 0
              ? totals.offline > 0
                ? `and ${formatExact(totals.offline)} offline`
                : `${formatExact(totals.belowMinimum)} below minimum`
              : `of ${counted(totals.partitions, traits.nouns.partition)}`
          }
        >
          <Count value={totals.underReplicated} />
        </Fact>
      )}
    </Facts>
  );
}
