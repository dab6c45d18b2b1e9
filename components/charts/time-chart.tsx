'use client';

import { Table2 } from 'lucide-react';
import dynamic from 'next/dynamic';
import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { UNKNOWN } from '@/components/ui/format';
import { Panel } from '@/components/ui/page';
import { useZone } from '@/components/ui/preferences';
import { Table } from '@/components/ui/table/table';
import { useZoneName } from '@/components/ui/time';
import { formatTime } from '@/components/ui/zoned-time';
import { UNITS, type Unit } from './axes';
import { peakOf, strokeOf, type PlotProps } from './series';

// The plotting library is the largest download, so pages become usable before it arrives.
const Plot = dynamic(async () => (await import('./plot')).Plot, { ssr: false });

function show(value: number | null | undefined, unit: Unit): string {
  return value == null ? UNKNOWN : UNITS[unit].format(value);
}

export function TimeChart({ title, ...plot }: PlotProps & { title: string }): ReactNode {
  const [asTable, setAsTable] = useState(false);
  const { series, unit } = plot;
  const summary = series.map((each) => `${each.name} peaks at ${show(peakOf([each]), unit)}`).join('; ');
  const keys = series.map((each, index) => (
    <span key={index} className="ml-1 flex min-w-0 items-center gap-1.5 text-label text-muted">
      <svg aria-hidden width={12} height={2} className="shrink-0">
        <line x2={12} y1={1} y2={1} strokeWidth={2} {...strokeOf(each, index)} />
      </svg>
      <span className="truncate">{each.name}</span>
      {/* The last bucket may have only just begun. */}
      <span className="font-medium text-ink tabular-nums">
        {show(each.values.at(-1) ?? each.values.at(-2), unit)}
      </span>
    </span>
  ));
  // Beside the title there is room for two short names.
  const keysGoBelow = series.some(({ role }) => role !== undefined);
  const legend = (
    <>
      {!keysGoBelow && keys}
      <Button
        small
        variant="ghost"
        icon={Table2}
        label={`Show ${title} as a table`}
        aria-pressed={asTable}
        onClick={() => setAsTable(!asTable)}
      />
    </>
  );
  return (
    <Panel title={title} actions={legend}>
      <div className="h-45">
        {asTable ? (
          <ValuesTable title={title} {...plot} />
        ) : (
          <div role="img" aria-label={`${title}: ${summary}`} className="size-full">
            <Plot {...plot} />
          </div>
        )}
      </div>
      {keysGoBelow && <div className="flex flex-wrap gap-x-3 gap-y-1 px-3 pb-2">{keys}</div>}
    </Panel>
  );
}

function ValuesTable({ title, timesMs, series, unit }: PlotProps & { title: string }): ReactNode {
  const zone = useZone();
  return (
    <Table
      label={`Values of ${title}`}
      height="max-h-45"
      rows={timesMs.map((atMs, index) => ({ atMs, index })).reverse()}
      idOf={({ atMs }) => String(atMs)}
      columns={[
        { header: `Time (${useZoneName()})`, cell: ({ atMs }) => formatTime(atMs, zone) },
        ...series.map(({ name, values }) => ({
          header: name,
          width: 100,
          numeric: true,
          cell: ({ index }: { index: number }) => show(values[index], unit),
        })),
      ]}
    />
  );
}
