'use client';

import { useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { FilterInput } from '@/components/ui/field';
import { Toolbar } from '@/components/ui/page';
import type { TableProps } from '@/components/ui/table/table';
import { LiveTable } from '@/components/ui/table/live-table';
import { capitalise } from '@/components/ui/format';
import { listParams, listQuery } from './list-params';
import { Loaded } from './loaded';
import { NoMatch, Pager } from './pager';
import type { Answer } from './use-api';

/** The query of the page's `SearchedList`. */
export function useListQuery(): ReturnType<typeof listQuery> {
  return listQuery(useQueryStates(listParams)[0]);
}

interface SearchedListProps<Data, Row> extends Pick<TableProps<Row>, 'columns' | 'idOf' | 'empty'> {
  /** In the singular. */
  noun: string;
  answer: Answer<Data>;
  rowsOf: (data: Data) => Row[];
  actions?: ReactNode;
}

/** A list that the server searches and pages, with both in the URL. */
export function SearchedList<Data extends { total: number }, Row>(
  props: SearchedListProps<Data, Row>,
): ReactNode {
  const { noun, answer, rowsOf, actions, empty, ...table } = props;
  const [{ search, page }, setParams] = useQueryStates(listParams);
  const noMatch = <NoMatch what={`${noun}s`} search={search} onClear={() => void setParams(null)} />;
  return (
    <>
      <Toolbar>
        <FilterInput
          label={`Filter ${noun}s`}
          value={search}
          onChange={(search) => void setParams({ search, page: 1 })}
        />
        <div className="ml-auto flex flex-wrap gap-2">{actions}</div>
      </Toolbar>
      <div className="card overflow-clip">
        <Loaded answer={answer} height="h-64">
          {(data) => (
            <LiveTable
              {...table}
              label={capitalise(`${noun}s`)}
              height="max-h-[calc(100dvh-16rem)]"
              view={answer.view}
              rows={rowsOf(data)}
              empty={search || page > 1 ? noMatch : empty}
              footer={
                <Pager
                  noun={noun}
                  total={data.total}
                  page={page}
                  onChange={(page) => void setParams({ page })}
                />
              }
            />
          )}
        </Loaded>
      </div>
    </>
  );
}
