import type { ReactNode } from 'react';

const WIDTH = 80;
const HEIGHT = 20;
/** The scale reaches at least this far, so that noise around zero looks as calm as it is. */
const LEAST_PEAK = 50;
/** So many seconds of traffic are only passing through, so a backlog's scale reaches that far too. */
const PASSING_SECONDS = 10;
const BASE = HEIGHT - 2;

interface Line {
  values: readonly (number | null)[];
  /** For a backlog: the messages a second that enter it. */
  inRate?: number | null;
}

/** A trend from a zero baseline, with gaps for unknown values. It always sits beside its number. */
function Sparkline({
  values,
  inRate,
  className = 'shrink-0 max-sm:hidden',
}: Line & { className?: string }): ReactNode {
  const peak = Math.max(LEAST_PEAK, PASSING_SECONDS * (inRate ?? 0), ...values.map((value) => value ?? 0));
  const points = values
    .map((value, index) => {
      if (value === null) return null;
      const x = 1 + (index / Math.max(values.length - 1, 1)) * (WIDTH - 2);
      const y = BASE - (value / peak) * (HEIGHT - 4);
      return {
        x: x.toFixed(1),
        y: y.toFixed(1),
        starts: values[index - 1] == null,
        ends: values[index + 1] == null,
      };
    })
    .filter((point) => point !== null);
  const line = points.map(({ x, y, starts }) => `${starts ? 'M' : 'L'}${x} ${y}`);
  const area = points.map(
    ({ x, y, starts, ends }) => `${starts ? `M${x} ${BASE}` : ''}L${x} ${y}${ends ? `V${BASE}` : ''}`,
  );
  return (
    <svg
      aria-hidden
      width={WIDTH}
      height={HEIGHT}
      viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
      preserveAspectRatio="none"
      className={`${className} ${values.some(Boolean) ? 'text-accent' : 'text-rim'}`}
    >
      <path d={area.join('')} fill="currentColor" opacity={0.1} />
      <path
        d={line.join('')}
        fill="none"
        stroke="currentColor"
        strokeWidth={1.25}
        strokeLinejoin="round"
        vectorEffect="non-scaling-stroke"
      />
    </svg>
  );
}

export function Trend({ children, ...line }: Line & { children: ReactNode }): ReactNode {
  return (
    <span className="flex items-center justify-end gap-1.5">
      <Sparkline {...line} />
      <span className="min-w-14">{children}</span>
    </span>
  );
}

export function WideSparkline(line: Line): ReactNode {
  return <Sparkline {...line} className="h-12 w-full" />;
}
