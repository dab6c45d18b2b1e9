'use client';

import { useState, type ReactNode } from 'react';
import { useRefusals } from '@/components/live/cluster';
import { Button } from '@/components/ui/button';
import { useDialog } from '@/components/ui/dialog';
import type { Columns } from '@/components/ui/table/column';
import type { BulkAction } from './bulk-action';
import { BulkDialog } from './bulk-dialog';

interface Choice<Row> {
  noun: string;
  /** Those on this page. What was selected on others stays selected. */
  rows: readonly Row[] | undefined;
  /** Unique, and fit for people. */
  nameOf: (row: Row) => string;
  actions: (BulkAction<Row> | false)[];
  onDone?: () => void;
}

interface Selection<Row> {
  /** Puts a checkbox before the first cell of each row. */
  selectable: (columns: Columns<Row>) => Columns<Row>;
  /** The actions, once a row is selected. Render it after the list, so that the rows do not move. */
  bar: ReactNode;
}

export function useSelection<Row>({ noun, rows = [], nameOf, actions, onDone }: Choice<Row>): Selection<Row> {
  const [selected, setSelected] = useState(new Map<string, Row>());
  const [dialog, open] = useDialog();
  const refusalOf = useRefusals();
  const select = (added: readonly Row[]) =>
    setSelected(new Map([...selected, ...added.map((row) => [nameOf(row), row] as const)]));
  const deselect = (row: Row) => setSelected(new Map([...selected].filter(([name]) => name !== nameOf(row))));
  const finish = () => {
    setSelected(new Map());
    onDone?.();
  };
  const start = (action: BulkAction<Row>) =>
    open((props) => (
      <BulkDialog
        action={action}
        noun={noun}
        rows={[...selected.values()]}
        nameOf={nameOf}
        onDone={finish}
        {...props}
      />
    ));

  return {
    selectable: ([first, ...rest]) =>
      first
        ? [
            {
              ...first,
              cell: (row) => (
                <span className="flex items-center gap-1">
                  <label className="-ml-1 flex size-6 shrink-0 cursor-pointer items-center justify-center">
                    <input
                      type="checkbox"
                      className="size-3.5"
                      aria-label={`Select ${nameOf(row)}`}
                      checked={selected.has(nameOf(row))}
                      onChange={({ target }) => (target.checked ? select([row]) : deselect(row))}
                    />
                  </label>
                  <span className="min-w-0 flex-1">{first.cell(row)}</span>
                </span>
              ),
            },
            ...rest,
          ]
        : rest,
    bar: (
      <>
        {selected.size > 0 && (
          <div
            role="group"
            aria-label="Selection"
            className="overlay sticky bottom-3 z-30 flex flex-wrap items-center gap-2 px-3 py-2"
          >
            <span className="font-medium">{selected.size} selected</span>
            <Button small variant="ghost" onClick={() => select(rows)}>
              Select all {rows.length} shown
            </Button>
            <Button small variant="ghost" className="mr-auto" onClick={() => setSelected(new Map())}>
              Clear
            </Button>
            {actions.map(
              (action) =>
                action && (
                  <Button
                    key={action.verb}
                    small
                    refusal={refusalOf(action.needs)}
                    onClick={() => start(action)}
                  >
                    {action.verb}
                  </Button>
                ),
            )}
          </div>
        )}
        {dialog}
      </>
    ),
  };
}
