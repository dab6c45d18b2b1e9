import { groupBy } from 'es-toolkit';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { UNKNOWN } from '@/components/ui/format';
import { UNITS, type Unit } from './axes';

export interface HeatCell {
  /** The cells of one row share it. */
  row: string;
  column: number;
  value: number | null;
  href: string;
  /** In words, for a cell that is in trouble. */
  trouble?: string | false;
}

/** Up to this many cells have room for their figures. */
const ROOMY_CELLS = 48;
/** The scale reaches at least this far, so that noise around zero looks as calm as it is. */
const LEAST_PEAK = 50;
/** Any deeper, and the figures on it could not be read. */
const DEEPEST_PERCENT = 50;

/** A cell for each partition, the deeper the larger its figure. */
export function Heatmap({ cells, unit, noun }: { cells: HeatCell[]; unit: Unit; noun: string }): ReactNode {
  const show = (value: number | null): string => (value === null ? UNKNOWN : UNITS[unit].format(value));
  const peak = Math.max(LEAST_PEAK, ...cells.map(({ value }) => value ?? 0));
  const isRoomy = cells.length <= ROOMY_CELLS;
  const rows = Object.entries(groupBy(cells, ({ row }) => ` ${row}`));
  return (
    <div className="flex max-h-72 flex-col gap-2 overflow-y-auto p-3">
      {rows.map(([row, own]) => (
        <div key={row}>
          {rows.length > 1 && <h3 className="mb-1 text-label text-muted wrap-anywhere">{row}</h3>}
          <div className="flex flex-wrap gap-0.5">
            {own
              .toSorted((a, b) => a.column - b.column)
              .map(({ column, value, href, trouble }, index) => {
                const words = `${noun} ${column}: ${show(value)}${trouble ? `, ${trouble}` : ''}`;
                const depth = Math.round(((value ?? 0) / peak) * DEEPEST_PERCENT);
                return (
                  <Link
                    key={column}
                    href={href}
                    prefetch={false}
                    title={words}
                    aria-label={words}
                    // The table below has the same links, and a thousand stops would keep the keyboard from it.
                    tabIndex={isRoomy || index === 0 ? 0 : -1}
                    className={`flex flex-col justify-center rounded-sm text-center text-label tabular-nums hover:ring-2 hover:ring-accent ${isRoomy ? 'h-11 max-w-72 min-w-16 flex-1' : 'size-6'} ${trouble ? 'border-2 border-critical' : ''}`}
                    style={{
                      background: `color-mix(in srgb, var(--color-${trouble ? 'critical' : 'accent'}) ${depth}%, var(--color-raised))`,
                    }}
                  >
                    {isRoomy && (
                      <>
                        <span>#{column}</span>
                        <span className="font-semibold">{show(value)}</span>
                      </>
                    )}
                  </Link>
                );
              })}
          </div>
        </div>
      ))}
    </div>
  );
}
