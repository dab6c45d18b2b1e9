'use client';

import { History } from 'lucide-react';
import Link from 'next/link';
import { parseAsString, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { links } from '@/components/live/links';
import { Loaded } from '@/components/live/loaded';
import { useClusterNames } from '@/components/live/cluster';
import { useLive } from '@/components/live/use-api';
import { FilterInput, Select } from '@/components/ui/field';
import { formatExact } from '@/components/ui/format';
import { Page, Toolbar } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { LiveTable } from '@/components/ui/table/live-table';
import { Time, useZoneName } from '@/components/ui/time';
import { counted } from '@/lib/support/words';
import { IncidentState } from './incident-state';
import { titleOf } from './words';

const parsers = { search: parseAsString.withDefault(''), cluster: parseAsString.withDefault('') };

export function IncidentsPage(): ReactNode {
  const [{ search, cluster }, setParams] = useQueryStates(parsers);
  const answer = useLive('incident.list', { query: { search, cluster: cluster || undefined } });
  const clusters = useLive('cluster.list', {}).data?.clusters ?? [];
  const nameOf = useClusterNames();
  const zone = useZoneName();
  return (
    <Page title="Incidents" description="What is wrong now, and what was in the last 30 days.">
      <Toolbar>
        <FilterInput
          label="Filter by subject"
          value={search}
          onChange={(typed) => void setParams({ search: typed })}
        />
        {clusters.length > 1 && (
          <div className="w-48">
            <Select
              aria-label="Cluster"
              value={cluster}
              options={[
                ['', 'All clusters'],
                ...clusters.map(({ id, name }): [string, string] => [id, name]),
              ]}
              onChange={(chosen) => void setParams({ cluster: chosen })}
            />
          </div>
        )}
      </Toolbar>
      <Loaded answer={answer}>
        {({ incidents, total }) => (
          <div className="card overflow-clip">
            <LiveTable
              label="Incidents"
              view={answer.view}
              rows={incidents}
              idOf={({ cluster, finding }) => `${cluster} ${finding.id} ${finding.since}`}
              empty={
                <Empty
                  icon={History}
                  title={search || cluster ? 'No incident matches' : 'No incident on record'}
                >
                  Sluice keeps each finding that it raises while it runs.
                </Empty>
              }
              footer={`${total > incidents.length ? `${formatExact(incidents.length)} of ` : ''}${counted(total, 'incident')}`}
              columns={[
                {
                  header: 'Incident',
                  phone: 'auto',
                  wraps: true,
                  cell: ({ cluster, finding, findingCount }) => (
                    <div className="py-1">
                      <Link
                        href={links.incident(cluster, finding)}
                        prefetch={false}
                        className="link font-medium"
                      >
                        {titleOf(finding)}
                      </Link>
                      <p className="line-clamp-2 text-label text-muted">
                        {findingCount > 1 && `With ${counted(findingCount - 1, 'more finding')}. `}
                        {finding.message}
                      </p>
                    </div>
                  ),
                },
                { header: 'State', phone: 132, width: 168, cell: (row) => <IncidentState incident={row} /> },
                { header: 'Cluster', width: 160, cell: (row) => nameOf(row.cluster) },
                { header: `Began (${zone})`, width: 180, cell: ({ since }) => <Time hideZone at={since} /> },
              ]}
            />
          </div>
        )}
      </Loaded>
    </Page>
  );
}
