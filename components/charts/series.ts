import type { Unit } from './axes';

export interface Series {
  name: string;
  /** One for each of the chart's times. Null is a gap. */
  values: readonly (number | null)[];
  /** Parts and their rest are stacked. An earlier stretch is drawn faintly. */
  role?: 'part' | 'rest' | 'earlier';
}

export interface Marker {
  atMs: number;
  label: string;
}

export interface TimeWindow {
  fromMs: number;
  toMs: number;
}

export interface PlotProps {
  unit: Unit;
  window: TimeWindow;
  timesMs: readonly number[];
  series: Series[];
  markers: Marker[];
  /** Shaded. Without an end it goes on. */
  period?: { fromMs: number; toMs: number | null };
  onZoom: (window: TimeWindow) => void;
}

/** Series differ by dash as well as by colour. */
const STROKES = [
  { stroke: 'var(--color-accent)' },
  { stroke: 'var(--color-teal)', strokeDasharray: '5 2' },
  { stroke: 'var(--color-violet)', strokeDasharray: '2 2' },
  { stroke: 'var(--color-pink)', strokeDasharray: '7 2 2 2' },
];

export const isStacked = ({ role }: Series): boolean => role === 'part' || role === 'rest';

export function strokeOf({ role }: Series, index: number): { stroke: string; strokeDasharray?: string } {
  if (role === 'earlier') return { stroke: 'var(--color-edge)', strokeDasharray: '1 3' };
  return role === 'rest' ? { stroke: 'var(--color-edge)' } : STROKES[index % STROKES.length]!;
}

export function peakOf(series: Series[]): number {
  const stack = series.filter(isStacked);
  const tops = (stack[0]?.values ?? []).map((_, step) =>
    stack.reduce((sum, { values }) => sum + (values[step] ?? 0), 0),
  );
  return Math.max(0, ...tops, ...series.flatMap(({ values }) => values.map((value) => value ?? 0)));
}
