/** Turns a history into what a chart draws. */
import { mapValues } from 'es-toolkit';
import type { History, Metric } from '@/lib/model/api/monitoring';
import type { Unit } from './axes';
import type { PlotProps, Series } from './series';

export interface ChartSpec {
  title: string;
  unit: Unit;
  series: Partial<Record<Metric, string>>;
  /** Its one series is drawn as a stack of its largest parts. */
  split?: boolean;
}

const LEAST_SPAN_MS = 60_000;

/** Until a range is chosen, a young history fills the chart instead of huddling at its edge. */
export function sinceItBegan(history: History): History {
  const { from, since, stepMs, series, earlier, parts } = history;
  const before = Math.floor((Date.parse(since ?? from) - Date.parse(from)) / stepMs);
  const skipped = Math.max(0, Math.min(before, lengthOf(history) - Math.ceil(LEAST_SPAN_MS / stepMs)));
  const cut = (values: (number | null)[] = []) => values.slice(skipped);
  return {
    ...history,
    from: new Date(Date.parse(from) + skipped * stepMs).toISOString(),
    series: mapValues(series, cut),
    earlier: earlier && mapValues(earlier, cut),
    parts: parts?.map((part) => ({ ...part, values: cut(part.values) })),
  };
}

function lengthOf({ series }: History): number {
  return Math.max(1, ...Object.values(series).map((values) => values.length));
}

/** In order of name, so that a part keeps its colour as the figures move. */
function stackOf(metric: Metric, { series, parts = [] }: History): Series[] | null {
  const own = parts
    .filter((part) => part.metric === metric)
    .map(({ subject: { name, topic }, values }) => ({ name: topic ? `${topic}/${name}` : name, values }))
    .sort((a, b) => a.name.localeCompare(b.name));
  if (own.length === 0) return null;
  const rest = (series[metric] ?? []).map((total, step) =>
    total === null
      ? null
      : Math.max(
          0,
          own.reduce((left, { values }) => left - (values[step] ?? 0), total),
        ),
  );
  return [
    ...own.map((part): Series => ({ ...part, role: 'part' })),
    ...(rest.some((value) => value !== null && value >= 1)
      ? [{ name: 'Others', values: rest, role: 'rest' } as const]
      : []),
  ];
}

export function plotOf(chart: ChartSpec, history: History, earlierName: string): Omit<PlotProps, 'onZoom'> {
  const fromMs = Date.parse(history.from);
  const length = lengthOf(history);
  const named = Object.entries(chart.series) as [Metric, string][];
  const [first] = named[0]!;
  const earlier = history.earlier?.[first];
  return {
    unit: chart.unit,
    window: { fromMs, toMs: fromMs + Math.max(length - 1, 1) * history.stepMs },
    timesMs: Array.from({ length }, (_, index) => fromMs + index * history.stepMs),
    series: [
      ...((chart.split && stackOf(first, history)) ||
        named.map(([metric, name]) => ({ name, values: history.series[metric] ?? [] }))),
      ...(earlier ? [{ name: earlierName, values: earlier, role: 'earlier' } as const] : []),
    ],
    markers: history.marks.map(({ at, label }) => ({ atMs: Date.parse(at), label })),
  };
}
