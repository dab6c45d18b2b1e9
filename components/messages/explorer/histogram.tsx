import clsx from 'clsx';
import { useState, type KeyboardEvent, type PointerEvent, type ReactNode } from 'react';
import { formatDuration, formatExact } from '@/components/ui/format';
import { useZone } from '@/components/ui/preferences';
import { formatTime } from '@/components/ui/zoned-time';
import type { Aggregate } from '@/lib/model/api/explorer';

interface HistogramProps {
  histogram: Aggregate['histogram'] | undefined;
  /** Both times are included. */
  onNarrow: (from: string, until: string) => void;
}

/** So that a few buckets are bars, and not slabs. */
const LEAST_SLOTS = 24;

export function Histogram({ histogram, onNarrow }: HistogramProps): ReactNode {
  const zone = useZone();
  /** The bucket under the pointer or the keys, and the one at which a drag began. */
  const [picked, setPicked] = useState<{ at: number; anchor?: number }>();
  if (!histogram?.start) return <div className="h-17" />;
  const { counts, bucketMs, undated } = histogram;
  const slots = Math.max(LEAST_SLOTS, counts.length);
  const most = Math.max(...counts);
  const startOf = (bucket: number) => Date.parse(histogram.start!) + bucket * bucketMs;
  const timeAt = (bucket: number) =>
    formatTime(startOf(bucket), zone, bucketMs < 1000 ? 'millisecond' : undefined);
  const clamp = (bucket: number) => Math.max(0, Math.min(counts.length - 1, bucket));
  const [first, last] = picked
    ? ([picked.at, picked.anchor ?? picked.at].sort((a, b) => a - b) as [number, number])
    : [0, -1];

  function bucketUnder({ clientX, currentTarget }: PointerEvent): number {
    const { left, width } = currentTarget.getBoundingClientRect();
    return clamp(Math.floor(((clientX - left) / width) * slots));
  }

  function narrow(): void {
    if (picked)
      onNarrow(new Date(startOf(first)).toISOString(), new Date(startOf(last + 1) - 1).toISOString());
    setPicked(undefined);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) {
      const at = picked ? clamp(picked.at + step) : 0;
      setPicked({ at, anchor: event.shiftKey ? (picked?.anchor ?? picked?.at) : undefined });
    } else if (event.key === 'Enter') narrow();
    else return;
    event.preventDefault();
  }

  const inPicked = counts.slice(first, last + 1).reduce((sum, count) => sum + count, 0);
  return (
    <>
      <div
        role="application"
        aria-label="Histogram. Drag, or use the arrow keys with Shift and then Enter, to narrow the range."
        tabIndex={0}
        className="flex h-12 cursor-crosshair touch-pan-y border-b border-edge select-none"
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          setPicked({ at: bucketUnder(event), anchor: bucketUnder(event) });
        }}
        onPointerMove={(event) => setPicked({ at: bucketUnder(event), anchor: picked?.anchor })}
        onPointerUp={() => picked?.anchor !== undefined && narrow()}
        onPointerLeave={() => setPicked(undefined)}
        onPointerCancel={() => setPicked(undefined)}
        onBlur={() => setPicked(undefined)}
        onKeyDown={onKeyDown}
      >
        {counts.map((count, bucket) => (
          <span
            key={bucket}
            className={clsx('flex items-end sm:px-px', bucket >= first && bucket <= last && 'bg-accent-wash')}
            style={{ width: `${100 / slots}%` }}
          >
            {count > 0 && (
              <span
                className="min-h-0.5 w-full rounded-t-xs bg-accent"
                style={{ height: `${(100 * count) / most}%` }}
              />
            )}
          </span>
        ))}
      </div>
      <p
        aria-live="polite"
        className="flex h-5 items-center justify-between gap-3 text-label whitespace-nowrap text-muted tabular-nums"
      >
        {picked ? (
          <span className="truncate text-ink">
            {formatExact(inPicked)} from {timeAt(first)} to {timeAt(last + 1)}
          </span>
        ) : (
          <>
            <span>{timeAt(0)}</span>
            <span className="truncate max-md:hidden">
              Up to {formatExact(most)} in {formatDuration(bucketMs)}
              {undated > 0 && `, and ${formatExact(undated)} without a time`}. Drag to narrow.
            </span>
            <span>{timeAt(slots)}</span>
          </>
        )}
      </p>
    </>
  );
}
