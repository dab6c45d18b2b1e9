'use client';

import { ChevronRight, ChevronsLeft, FileDown, ScrollText } from 'lucide-react';
import { parseAsBoolean, parseAsInteger, parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { useState, type ReactNode } from 'react';
import { downloadUrl } from '@/components/live/api';
import { Permitted, useClusterNames } from '@/components/live/cluster';
import { Loaded } from '@/components/live/loaded';
import { NoMatch } from '@/components/live/pager';
import { useLive } from '@/components/live/use-api';
import { Button } from '@/components/ui/button';
import type { Closable } from '@/components/ui/dialog';
import { FilterInput, Select } from '@/components/ui/field';
import { capitalise } from '@/components/ui/format';
import { Menu } from '@/components/ui/menu';
import { Page, Properties, Toolbar } from '@/components/ui/page';
import { Section, SidePanel } from '@/components/ui/side-panel';
import { Empty, Notice } from '@/components/ui/states';
import { Status } from '@/components/ui/status';
import { LiveTable } from '@/components/ui/table/live-table';
import { Time, useZoneName } from '@/components/ui/time';
import type { AuditEntry } from '@/lib/model/api/audit';
import { auditOutcomes } from '@/lib/model/api/choices';
import { counted } from '@/lib/support/words';

const TONES = {
  done: 'ok',
  refused: 'warning',
  failed: 'critical',
  partial: 'warning',
  unknown: 'warning',
} as const;
const parsers = {
  search: parseAsString.withDefault(''),
  cluster: parseAsString,
  outcome: parseAsStringLiteral(auditOutcomes),
  cursor: parseAsInteger,
  newest: parseAsBoolean,
};

export function AuditPage(): ReactNode {
  return (
    <Page
      title="Audit"
      description="Every action, whether it came through the console, the API or a client’s own protocol."
    >
      <Permitted name="audit.list">
        <Trail />
      </Permitted>
    </Page>
  );
}

function describeTarget({ target }: AuditEntry): string {
  return Object.entries(target)
    .map(([kind, name]) => `${kind} ${name}`)
    .join(', ');
}

/** A list, such as a group's offsets, takes a line an item. */
function layOut(state: unknown): string {
  return Array.isArray(state) && state.length > 0
    ? state.map((item) => JSON.stringify(item)).join('\n')
    : JSON.stringify(state, null, 2);
}

function Outcome({ entry: { outcome } }: { entry: AuditEntry }): ReactNode {
  return <Status tone={TONES[outcome]}>{capitalise(outcome)}</Status>;
}

function Trail(): ReactNode {
  const [params, setParams] = useQueryStates(parsers);
  const [chosen, setChosen] = useState<AuditEntry>();
  const filter = {
    search: params.search.trim() || undefined,
    cluster: params.cluster ?? undefined,
    outcome: params.outcome ?? undefined,
  };
  const answer = useLive('audit.list', { query: { ...filter, cursor: params.cursor ?? undefined } });
  const opened = params.newest ? answer.data?.entries[0] : chosen;
  function setOpened(entry: AuditEntry | undefined): void {
    setChosen(entry);
    void setParams({ newest: null });
  }
  const clusters = useLive('cluster.list', {}).data?.clusters ?? [];
  const nameOf = useClusterNames();
  const zone = useZoneName();
  const exportAs = (format: 'jsonl' | 'csv') => () =>
    window.open(downloadUrl('audit.export', { query: { ...filter, format } }));
  const empty =
    filter.search || filter.cluster || filter.outcome ? (
      <NoMatch what="entries" search={params.search} onClear={() => void setParams(null)} />
    ) : (
      <Empty icon={ScrollText} title="Nobody has changed anything yet" />
    );

  return (
    <>
      <Toolbar>
        <FilterInput
          label="Filter entries"
          value={params.search}
          onChange={(search) => void setParams({ search, cursor: null })}
        />
        {clusters.length > 1 && (
          <Select
            aria-label="Cluster"
            value={params.cluster ?? ''}
            options={[['', 'Any cluster'], ...clusters.map(({ id, name }) => [id, name] as const)]}
            onChange={(cluster) => void setParams({ cluster: cluster || null, cursor: null })}
          />
        )}
        <Select
          aria-label="Outcome"
          value={params.outcome ?? ''}
          options={[['', 'Any outcome'], ...auditOutcomes.map((each) => [each, capitalise(each)] as const)]}
          onChange={(outcome) => void setParams({ outcome: outcome || null, cursor: null })}
        />
        <Menu
          trigger={
            <Button icon={FileDown} className="ml-auto">
              Export
            </Button>
          }
          items={[
            { label: 'As JSON Lines', run: exportAs('jsonl') },
            { label: 'As CSV', run: exportAs('csv') },
          ]}
        />
      </Toolbar>
      <div className="card overflow-clip">
        <Loaded answer={answer} height="h-96">
          {({ entries, next }) => (
            <LiveTable
              label="Audit trail"
              height="max-h-[calc(100dvh-16rem)]"
              view={answer.view}
              rows={entries}
              idOf={(entry) => String(entry.id)}
              isMarked={(entry) => entry.id === opened?.id}
              empty={empty}
              footer={
                <>
                  {params.cursor !== null && (
                    <Button
                      small
                      icon={ChevronsLeft}
                      label="Newest entries"
                      onClick={() => void setParams({ cursor: null })}
                    />
                  )}
                  {next !== null && (
                    <Button
                      small
                      icon={ChevronRight}
                      label="Older entries"
                      onClick={() => void setParams({ cursor: next })}
                    />
                  )}
                  {counted(entries.length, 'entry', 'entries')}
                </>
              }
              columns={[
                {
                  header: `Time (${zone})`,
                  width: 180,
                  phone: 92,
                  cell: (entry) => (
                    <button
                      type="button"
                      data-opens
                      className="h-6 hover:text-accent hover:underline"
                      onClick={() => setOpened(entry)}
                    >
                      <Time hideZone terse at={entry.at} />
                    </button>
                  ),
                },
                { header: 'Who', width: 140, cell: (entry) => entry.user },
                {
                  header: 'Action',
                  phone: 'auto',
                  width: 176,
                  wraps: true,
                  cell: (entry) => (
                    <>
                      <span className="mono">{entry.action}</span>
                      <span className="block text-label text-muted sm:hidden">
                        {[describeTarget(entry), `by ${entry.user}`].join(' ')}
                      </span>
                    </>
                  ),
                },
                { header: 'Cluster', width: 140, cell: ({ cluster }) => cluster && nameOf(cluster) },
                { header: 'Target', cell: describeTarget },
                { header: 'Outcome', phone: 92, width: 104, cell: (entry) => <Outcome entry={entry} /> },
                { header: 'Reason', cell: (entry) => <span className="text-muted">{entry.reason}</span> },
              ]}
            />
          )}
        </Loaded>
      </div>
      {opened && <EntryPanel entry={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}

function EntryPanel({ entry, onClose }: Closable & { entry: AuditEntry }): ReactNode {
  const nameOf = useClusterNames();
  return (
    <SidePanel title={entry.action} onClose={onClose}>
      {entry.error && <Notice tone={TONES[entry.outcome]}>{entry.error}</Notice>}
      <Properties
        entries={[
          ['Outcome', <Outcome key="outcome" entry={entry} />],
          ['Time', <Time key="time" precision="millisecond" at={entry.at} />],
          ['Who', entry.user],
          ['Through', `${entry.via}${entry.address ? `, from ${entry.address}` : ''}`],
          entry.cluster !== null && ['Cluster', nameOf(entry.cluster)],
          describeTarget(entry) !== '' && ['Target', describeTarget(entry)],
          entry.reason !== null && ['Reason', entry.reason],
        ]}
      />
      {Object.entries({ Before: entry.before, After: entry.after }).map(
        ([title, state]) =>
          state != null && (
            <Section key={title} title={title}>
              <pre className="mono rounded-md border bg-page p-3 whitespace-pre-wrap wrap-anywhere">
                {layOut(state)}
              </pre>
            </Section>
          ),
      )}
    </SidePanel>
  );
}
