'use client';

import { useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import type { BulkAction } from '@/components/bulk/bulk-action';
import { useSelection } from '@/components/bulk/use-selection';
import { useCluster } from '@/components/live/cluster';
import { listQuery } from '@/components/live/list-params';
import { Loaded } from '@/components/live/loaded';
import { NoMatch, Pager } from '@/components/live/pager';
import { usePolled } from '@/components/live/use-api';
import { vhostListParams } from '@/components/queues/params';
import { VhostFilter } from '@/components/queues/vhost-select';
import { FilterInput } from '@/components/ui/field';
import { capitalise } from '@/components/ui/format';
import { Toolbar } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import type { Column, Columns } from '@/components/ui/table/column';
import { LiveTable } from '@/components/ui/table/live-table';
import type { QueryOf, ResponseOf } from '@/lib/model/api/client';

const EVERY_MS = 10_000;

type ListName = `${'exchange' | 'binding' | 'policy' | 'connection'}.list`;

interface VhostListProps<Name extends ListName, Row> {
  name: Name;
  nouns: [one: string, many: string];
  rowsOf: (answer: ResponseOf<Name>) => Row[];
  /** Unique, and fit for people. */
  idOf: (row: Row) => string;
  bulk?: BulkAction<Row>;
  columns: Columns<Row>;
  /** In place of the filters. */
  fixed?: QueryOf<Name>;
  action?: (vhost: string) => ReactNode;
}

export const vhostColumn: Column<{ vhost: string }> = {
  header: 'Vhost',
  width: 104,
  cell: ({ vhost }) => <span className="text-muted">{vhost}</span>,
};

/** A list that only the server keeps, so it is asked for now and then. */
export function VhostList<Name extends ListName, Row>({
  name,
  nouns: [one, many],
  rowsOf,
  fixed,
  action,
  bulk,
  columns,
  ...table
}: VhostListProps<Name, Row>): ReactNode {
  const [params, setParams] = useQueryStates(vhostListParams);
  const query = { ...listQuery(params), vhost: params.vhost || undefined, ...fixed };
  const answer = usePolled<ListName>(name, { cluster: useCluster().id, query }, EVERY_MS);
  const narrow = (changes: Partial<typeof params>) => void setParams({ page: 1, ...changes });
  const rows = answer.data && rowsOf(answer.data as ResponseOf<Name>);
  const { selectable, bar } = useSelection({
    noun: one,
    rows,
    nameOf: table.idOf,
    actions: bulk ? [bulk] : [],
  });
  return (
    <>
      <Toolbar>
        {!fixed && (
          <>
            <FilterInput
              label={`Filter ${many}`}
              value={params.search}
              onChange={(search) => narrow({ search })}
            />
            <VhostFilter value={params.vhost} onChange={(vhost) => narrow({ vhost })} />
          </>
        )}
        <span className="ml-auto">{action?.(params.vhost)}</span>
      </Toolbar>
      <div className="card overflow-clip">
        <Loaded answer={answer} height="h-64">
          {(list) => (
            <LiveTable
              {...table}
              label={capitalise(many)}
              height="max-h-[calc(100dvh-19rem)]"
              view={answer.view}
              rows={rows ?? []}
              columns={bulk ? selectable(columns) : columns}
              empty={
                params.search ? (
                  <NoMatch what={many} search={params.search} onClear={() => void setParams(null)} />
                ) : (
                  <Empty title={`No ${many}`} />
                )
              }
              footer={
                <Pager
                  noun={one}
                  nouns={many}
                  total={list.total}
                  page={params.page}
                  onChange={(page) => narrow({ page })}
                />
              }
            />
          )}
        </Loaded>
      </div>
      {bar}
    </>
  );
}
