'use client';

import { ZoomOut } from 'lucide-react';
import { parseAsIsoDateTime, parseAsStringLiteral, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import type { Unit } from './axes';
import { TimeChart } from './time-chart';
import { useCluster } from '@/components/live/cluster';
import { Loaded } from '@/components/live/loaded';
import { useLive } from '@/components/live/use-api';
import { Button } from '@/components/ui/button';
import { Toolbar } from '@/components/ui/page';
import { Segments } from '@/components/ui/tabs';
import { Time } from '@/components/ui/time';
import { historyRanges } from '@/lib/model/api/choices';
import type { History, Metric, Subject } from '@/lib/model/api/monitoring';

export interface ChartSpec {
  title: string;
  unit: Unit;
  series: Partial<Record<Metric, string>>;
}

export const CHARTS = {
  throughput: { title: 'Throughput', unit: 'rate', series: { in: 'In', out: 'Out' } },
  backlog: { title: 'Backlog', unit: 'count', series: { backlog: 'Messages' } },
  age: { title: 'Oldest unread', unit: 'duration', series: { ageMs: 'Age' } },
  retries: { title: 'Retries', unit: 'rate', series: { requeues: 'Requeued', timeouts: 'Timed out' } },
  size: { title: 'Stored', unit: 'bytes', series: { sizeBytes: 'Size' } },
} satisfies Record<string, ChartSpec>;

const USUAL_RANGE = '15m';
const LEAST_SPAN_MS = 60_000;

const rangeParams = {
  range: parseAsStringLiteral(historyRanges),
  start: parseAsIsoDateTime,
  end: parseAsIsoDateTime,
};

/** Charts of one subject, which share a range, a crosshair and a zoom. */
export function HistoryCharts({
  subject,
  charts,
}: {
  subject?: Subject;
  charts: (ChartSpec | false)[];
}): ReactNode {
  const [{ range, start, end }, setRange] = useQueryStates(rangeParams, { history: 'push' });
  const zoom = start && end ? { from: start.toISOString(), to: end.toISOString() } : null;
  const history = useLive('history.get', {
    cluster: useCluster().id,
    query: { ...subject, ...(zoom ?? { range: range ?? USUAL_RANGE }) },
  });
  const since = history.data?.since;

  return (
    <div className="flex flex-col gap-2">
      <Toolbar>
        <Segments
          small
          label="Time range"
          value={zoom ? '' : (range ?? USUAL_RANGE)}
          options={historyRanges.map((each) => [each, each])}
          onChange={(chosen) => void setRange({ range: chosen || null, start: null, end: null })}
        />
        {zoom && (
          <Button small icon={ZoomOut} onClick={() => void setRange({ start: null, end: null })}>
            Reset zoom
          </Button>
        )}
        <p className="ml-auto text-label text-muted">
          {zoom ? (
            <>
              <Time hideZone at={zoom.from} /> to <Time at={zoom.to} />
            </>
          ) : (
            since && (
              <>
                History since <Time precision="minute" at={since} />
                <span className="max-md:hidden"> · Drag on a chart to zoom</span>
              </>
            )
          )}
        </p>
      </Toolbar>
      <Loaded answer={history} height="h-56">
        {(data) => (
          <div className="grid gap-4 lg:grid-cols-2 lg:*:odd:last:col-span-2">
            {charts.map(
              (chart) =>
                chart && (
                  <TimeChart
                    key={chart.title}
                    {...plotOf(chart, zoom || range ? data : sinceItBegan(data))}
                    onZoom={({ fromMs, toMs }) =>
                      void setRange({ start: new Date(fromMs), end: new Date(toMs) })
                    }
                  />
                ),
            )}
          </div>
        )}
      </Loaded>
    </div>
  );
}

/** Until a range is chosen, a young history fills the chart instead of huddling at its edge. */
function sinceItBegan(history: History): History {
  const { from, since, stepMs, series } = history;
  const before = Math.floor((Date.parse(since ?? from) - Date.parse(from)) / stepMs);
  const skipped = Math.max(0, Math.min(before, lengthOf(history) - Math.ceil(LEAST_SPAN_MS / stepMs)));
  return {
    ...history,
    from: new Date(Date.parse(from) + skipped * stepMs).toISOString(),
    series: Object.fromEntries(Object.entries(series).map(([name, values]) => [name, values.slice(skipped)])),
  };
}

function lengthOf({ series }: History): number {
  return Math.max(1, ...Object.values(series).map((values) => values.length));
}

function plotOf({ title, unit, series }: ChartSpec, history: History) {
  const fromMs = Date.parse(history.from);
  const length = lengthOf(history);
  return {
    title,
    unit,
    window: { fromMs, toMs: fromMs + Math.max(length - 1, 1) * history.stepMs },
    timesMs: Array.from({ length }, (_, index) => fromMs + index * history.stepMs),
    series: Object.entries(series).map(([metric, name]) => ({
      name,
      values: history.series[metric as Metric] ?? [],
    })),
    markers: history.marks.map(({ at, label }) => ({ atMs: Date.parse(at), label })),
  };
}
