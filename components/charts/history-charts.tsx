'use client';

import { ZoomOut } from 'lucide-react';
import { parseAsIsoDateTime, parseAsStringLiteral, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { plotOf, sinceItBegan, type ChartSpec } from './plots';
import type { PlotProps } from './series';
import { TimeChart } from './time-chart';
import { useCluster } from '@/components/live/cluster';
import { Loaded } from '@/components/live/loaded';
import { useLive } from '@/components/live/use-api';
import { Button } from '@/components/ui/button';
import { Toolbar } from '@/components/ui/page';
import { Segments } from '@/components/ui/tabs';
import { Time } from '@/components/ui/time';
import { comparisons, historyRanges } from '@/lib/model/api/choices';
import type { Subject } from '@/lib/model/api/monitoring';

export const CHARTS = {
  throughput: { title: 'Throughput', unit: 'rate', series: { in: 'In', out: 'Out' } },
  /** For what several consumers read. Each is due every message, so the backlog climbs when `out` is the lower. */
  demand: { title: 'Keeping up', unit: 'rate', series: { due: 'Due to consumers', out: 'Consumed' } },
  published: { title: 'Published', unit: 'rate', series: { in: 'Messages' } },
  bytes: { title: 'Bytes a second', unit: 'bytes', series: { inBytes: 'Published' } },
  backlog: { title: 'Backlog', unit: 'count', series: { backlog: 'Messages' } },
  age: { title: 'Oldest unread', unit: 'duration', series: { ageMs: 'Age' } },
  retries: { title: 'Retries', unit: 'rate', series: { requeues: 'Requeued', timeouts: 'Timed out' } },
  size: { title: 'Stored', unit: 'bytes', series: { sizeBytes: 'Size' } },
} satisfies Record<string, ChartSpec>;

const USUAL_RANGE = '15m';
const EARLIER = { '1d': 'A day before', '7d': 'A week before' };

const rangeParams = {
  range: parseAsStringLiteral(historyRanges),
  start: parseAsIsoDateTime,
  end: parseAsIsoDateTime,
  compare: parseAsStringLiteral(comparisons),
};

interface HistoryChartsProps {
  subject?: Subject;
  charts: (ChartSpec | false)[];
  /** What to show until a range is chosen, and what to shade. Without an end, it follows the present. */
  incident?: { fromMs: number; toMs: number | null; period: PlotProps['period'] };
}

/** Charts of one subject, which share a range, a crosshair and a zoom. */
export function HistoryCharts({ subject, charts, incident }: HistoryChartsProps): ReactNode {
  const [{ range, start, end, compare }, setRange] = useQueryStates(rangeParams, { history: 'push' });
  const { id: cluster, sampledAt } = useCluster();
  const zoom = start && end ? { from: start.toISOString(), to: end.toISOString() } : null;
  const isOver = incident?.toMs && incident.toMs < Date.parse(sampledAt!);
  const opening = incident &&
    !range && {
      from: new Date(incident.fromMs).toISOString(),
      to: isOver ? new Date(incident.toMs!).toISOString() : undefined,
    };
  const history = useLive('history.get', {
    cluster,
    query: {
      ...subject,
      ...(zoom ?? (opening || { range: range ?? USUAL_RANGE })),
      split: charts.some((chart) => chart && chart.split) || undefined,
      compare: compare ?? undefined,
    },
  });
  const since = history.data?.since;

  return (
    <div className="flex flex-col gap-2">
      <Toolbar>
        <Segments
          small
          label="Time range"
          value={zoom || opening ? '' : (range ?? USUAL_RANGE)}
          options={historyRanges.map((each) => [each, each])}
          onChange={(chosen) => void setRange({ range: chosen || null, start: null, end: null })}
        />
        <Segments
          small
          label="Compare with"
          value={compare ?? ''}
          options={[
            ['', 'Alone'],
            ['1d', 'With the day before'],
            ['7d', 'With the week before'],
          ]}
          onChange={(chosen) => void setRange({ compare: chosen || null })}
        />
        {opening === false && !zoom && (
          <Button small icon={ZoomOut} onClick={() => void setRange({ range: null })}>
            Back to the incident
          </Button>
        )}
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
                    title={chart.title}
                    period={incident?.period}
                    {...plotOf(chart, zoom || range ? data : sinceItBegan(data), EARLIER[compare ?? '1d'])}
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
