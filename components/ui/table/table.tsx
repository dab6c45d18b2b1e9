'use client';

import { useVirtualizer } from '@tanstack/react-virtual';
import clsx from 'clsx';
import { ArrowDown, ArrowUp } from 'lucide-react';
import { useRef, type CSSProperties, type MouseEvent, type ReactNode } from 'react';
import type { Column, Columns, Sorting } from './column';

const ROW_PX = 32;
const FLEXIBLE_COLUMN_PX = 130;
const FLEXIBLE_PHONE_COLUMN_PX = 110;
/** Shorter tables are rendered whole, so that the browser's own search finds every row. */
const VIRTUAL_FROM_ROWS = 60;

export interface TableProps<Row> {
  label: string;
  columns: Columns<Row>;
  rows: readonly Row[];
  idOf: (row: Row) => string;
  empty?: ReactNode;
  sorting?: Sorting;
  /** A class that caps the height, beyond which the rows scroll. */
  height?: string;
  isDimmed?: (row: Row) => boolean;
  isMarked?: (row: Row) => boolean;
  onScroll?: (topPx: number) => void;
}

export function Table<Row>(props: TableProps<Row>): ReactNode {
  const { label, rows, idOf, sorting, height = 'max-h-[calc(100dvh-11.5rem)]' } = props;
  const columns = props.columns.filter((column) => column !== false);
  const scroller = useRef<HTMLDivElement>(null);
  const virtual = rows.length >= VIRTUAL_FROM_ROWS && !columns.some((column) => column.wraps);
  // eslint-disable-next-line react-hooks/incompatible-library -- nothing that it returns is memoised
  const virtualizer = useVirtualizer({
    enabled: virtual,
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    overscan: 10,
    initialRect: { width: 0, height: 800 },
  });
  if (rows.length === 0) return props.empty;

  const visible = virtualizer.getVirtualItems();
  const first = virtual ? (visible[0]?.index ?? 0) : 0;
  const shown = virtual ? rows.slice(first, first + visible.length) : rows;
  const minWidth = columns.reduce((sum, column) => sum + (column.width ?? FLEXIBLE_COLUMN_PX), 0);

  const trimmed = columns.some((column) => column.phone);
  const hiding = (column: Column<Row>) => trimmed && !column.phone && 'max-sm:hidden';
  const phoneWidth = columns.reduce(
    (sum, { phone = 0 }) => sum + (phone === 'auto' ? FLEXIBLE_PHONE_COLUMN_PX : phone),
    0,
  );

  return (
    <div
      ref={scroller}
      role="group"
      aria-label={label}
      tabIndex={0}
      onScroll={(event) => props.onScroll?.(event.currentTarget.scrollTop)}
      className={clsx(
        'relative isolate scroll-pt-8 overflow-auto -outline-offset-2 [overflow-anchor:none]',
        height,
      )}
    >
      <table
        aria-label={label}
        aria-rowcount={rows.length + 1}
        className="w-full min-w-(--phone-width) table-fixed border-separate border-spacing-0 sm:min-w-(--width)"
        style={widths(minWidth, trimmed ? phoneWidth : minWidth)}
      >
        <thead className="sticky top-0 z-20">
          <tr aria-rowindex={1}>
            {columns.map((column) => (
              <Heading key={column.header} column={column} sorting={sorting} className={hiding(column)} />
            ))}
          </tr>
        </thead>
        <tbody>
          <Spacer rows={first} />
          {shown.map((row, index) => (
            <tr
              key={idOf(row)}
              data-row={idOf(row)}
              aria-rowindex={first + index + 2}
              inert={props.isDimmed?.(row)}
              onClick={openRow}
              className={clsx(
                'group inert:opacity-40 has-[a,[data-opens]]:cursor-pointer',
                props.isMarked?.(row)
                  ? 'bg-accent-wash'
                  : 'bg-surface focus-within:bg-raised hover:bg-raised',
              )}
            >
              {columns.map((column) => (
                <td
                  key={column.header}
                  className={clsx(
                    'h-8 border-b px-2 sm:px-3 group-last:border-b-0 first:sticky first:left-0 first:z-10 first:bg-inherit',
                    column.wraps ? 'py-1 wrap-anywhere' : 'truncate',
                    column.numeric && 'text-right tabular-nums',
                    hiding(column),
                  )}
                >
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
          <Spacer rows={rows.length - first - shown.length} />
        </tbody>
      </table>
    </div>
  );
}

/** What a row opens: its first link, or a button marked `data-opens`. */
export const ROW_OPENER = 'a, [data-opens]';

function openRow({ target, currentTarget }: MouseEvent<HTMLElement>): void {
  const onControl =
    target instanceof Element && target.closest('a, button, label, input, dialog, [role=menu]');
  if (!onControl && getSelection()?.isCollapsed)
    currentTarget.querySelector<HTMLElement>(ROW_OPENER)?.click();
}

function widths(width: number | 'auto' = 'auto', phoneWidth = width): CSSProperties {
  const css = (size: number | 'auto') => (size === 'auto' ? size : `${size}px`);
  return { '--width': css(width), '--phone-width': css(phoneWidth) } as CSSProperties;
}

function Spacer({ rows }: { rows: number }): ReactNode {
  return rows > 0 && <tr aria-hidden style={{ height: rows * ROW_PX }} />;
}

interface HeadingProps<Row> {
  column: Column<Row>;
  sorting?: Sorting;
  className: string | false;
}

function Heading<Row>({ column, sorting, className }: HeadingProps<Row>): ReactNode {
  const { header, sort, numeric } = column;
  const ascending = sort !== undefined && sorting?.by === sort;
  const descending = sorting?.by === `-${sort}`;
  const nextSort = ascending || (numeric && !descending) ? `-${sort}` : `${sort}`;
  return (
    <th
      scope="col"
      aria-sort={ascending ? 'ascending' : descending ? 'descending' : undefined}
      style={widths(column.width, column.phone)}
      className={clsx(
        className,
        'h-8 w-(--phone-width) truncate border-b bg-surface px-2 sm:w-(--width) sm:px-3 text-label font-medium text-muted first:sticky first:left-0 aria-[sort]:text-ink',
        numeric ? 'text-right' : 'text-left',
      )}
    >
      {sort && sorting ? (
        <button
          type="button"
          onClick={() => sorting.onChange(nextSort)}
          className={clsx(
            'inline-flex h-6 min-w-6 items-center gap-1 align-middle hover:text-ink',
            numeric && 'flex-row-reverse',
          )}
        >
          {header}
          {ascending && <ArrowUp className="size-3" />}
          {descending && <ArrowDown className="size-3" />}
        </button>
      ) : (
        <span className={clsx(column.unlabelled && 'sr-only')}>{header}</span>
      )}
    </th>
  );
}
