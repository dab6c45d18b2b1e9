'use client';

import { useState, type ReactNode } from 'react';
import {
  Area,
  AreaChart,
  CartesianGrid,
  ReferenceArea,
  ReferenceLine,
  Tooltip,
  XAxis,
  YAxis,
} from 'recharts';
import { UNKNOWN } from '@/components/ui/format';
import { useZone } from '@/components/ui/preferences';
import { formatTime, zoneName } from '@/components/ui/zoned-time';
import { timeAxis, UNITS, valueTicks } from './axes';
import { isStacked, peakOf, strokeOf, type PlotProps } from './series';

const AXIS = { tickLine: false, axisLine: false, tick: { fill: 'var(--color-muted)', fontSize: 11 } };
const MARKERS_IN_READOUT = 4;

export function Plot(props: PlotProps): ReactNode {
  const { unit, window, timesMs, series, markers, period, onZoom } = props;
  const [drag, setDrag] = useState<{ startMs: number; endMs: number }>();
  const xAxis = timeAxis(window.fromMs, window.toMs, useZone());
  const yTicks = valueTicks(useSettledPeak(peakOf(series)), unit);
  const points = timesMs.map((atMs, index) => ({ atMs, ...series.map(({ values }) => values[index]) }));

  function finishDrag(): void {
    if (drag && drag.startMs !== drag.endMs) {
      onZoom({ fromMs: Math.min(drag.startMs, drag.endMs), toMs: Math.max(drag.startMs, drag.endMs) });
    }
    setDrag(undefined);
  }

  return (
    <AreaChart
      responsive
      accessibilityLayer={false}
      className="size-full select-none **:outline-none"
      style={{ cursor: 'crosshair' }}
      data={points}
      syncId="page"
      syncMethod="value"
      margin={{ top: 12, right: 28, bottom: 0, left: 0 }}
      onMouseDown={({ activeLabel: at }) => typeof at === 'number' && setDrag({ startMs: at, endMs: at })}
      onMouseMove={({ activeLabel: at }) =>
        typeof at === 'number' && setDrag((now) => now && { ...now, endMs: at })
      }
      onMouseUp={finishDrag}
      onMouseLeave={finishDrag}
    >
      <CartesianGrid vertical={false} stroke="var(--color-line)" />
      <XAxis
        {...AXIS}
        dataKey="atMs"
        type="number"
        allowDataOverflow
        domain={[window.fromMs, window.toMs]}
        ticks={xAxis.ticks}
        tickFormatter={xAxis.format}
        height={26}
      />
      <YAxis
        {...AXIS}
        domain={[0, yTicks.at(-1) ?? 1]}
        ticks={yTicks}
        interval={0}
        tickFormatter={UNITS[unit].formatTick}
        width={unit === 'bytes' ? 64 : 52}
      />
      {[...new Set(markers.map(({ atMs }) => atMs))].map((atMs) => (
        <ReferenceLine
          key={atMs}
          x={atMs}
          stroke="var(--color-edge)"
          strokeDasharray="1 3"
          label={{ value: '▾', position: 'top', offset: 0, fill: 'var(--color-muted)' }}
        />
      ))}
      {period && period.fromMs < window.toMs && (period.toMs ?? Infinity) > window.fromMs && (
        <ReferenceArea
          ifOverflow="hidden"
          x1={Math.max(period.fromMs, window.fromMs)}
          x2={Math.min(period.toMs ?? Infinity, window.toMs)}
          fill="var(--color-warning)"
          fillOpacity={0.1}
        />
      )}
      {drag && (
        <ReferenceArea x1={drag.startMs} x2={drag.endMs} fill="var(--color-accent)" fillOpacity={0.12} />
      )}
      <Tooltip
        isAnimationActive={false}
        filterNull={false}
        cursor={{ stroke: 'var(--color-edge)' }}
        position={{ y: 8 }}
        content={({ label }) => typeof label === 'number' && <Readout {...props} atMs={label} />}
      />
      {series.map((each, index) => (
        <Area
          key={index}
          stackId={isStacked(each) ? 'parts' : undefined}
          fill={strokeOf(each, index).stroke}
          fillOpacity={isStacked(each) ? 0.25 : index === 0 ? 0.07 : 0}
          {...strokeOf(each, index)}
          dataKey={String(index)}
          strokeWidth={1.5}
          dot={false}
          activeDot={{ r: 3, strokeWidth: 0 }}
          isAnimationActive={false}
        />
      ))}
    </AreaChart>
  );
}

/** The axis grows at once, and shrinks only when the data would fill less than half of it. */
function useSettledPeak(peak: number): number {
  const [settled, setSettled] = useState(peak);
  if (peak <= settled && peak >= settled / 2) return settled;
  setSettled(peak);
  return peak;
}

function Readout({ atMs, timesMs, series, markers, unit, window }: PlotProps & { atMs: number }): ReactNode {
  const zone = useZone();
  const index = timesMs.indexOf(atMs);
  const reachMs = (window.toMs - window.fromMs) / 80;
  const near = markers.filter((marker) => Math.abs(marker.atMs - atMs) <= reachMs);
  return (
    <div className="overlay max-w-64 px-2.5 py-1.5 text-label tabular-nums">
      <p className="mb-1 text-muted">
        {formatTime(atMs, zone)} {zoneName(atMs, zone)}
      </p>
      {series.map(({ name, values }) => (
        <p key={name} className="flex justify-between gap-4">
          {name}{' '}
          <b className="font-medium">{values[index] == null ? UNKNOWN : UNITS[unit].format(values[index])}</b>
        </p>
      ))}
      {near.slice(0, MARKERS_IN_READOUT).map((marker, position) => (
        <p key={position} className="mt-1 whitespace-normal text-muted">
          ▾ {marker.label}
        </p>
      ))}
    </div>
  );
}
