'use client';

import { useSyncExternalStore, type ReactNode } from 'react';
import { Unknown } from './figures';
import { formatDuration } from './format';
import { useZone } from './preferences';
import { formatTime, zoneName, type Precision } from './zoned-time';
import { NO_TIMESTAMP } from '@/lib/model/message';

function everySecond(notify: () => void): () => void {
  const timer = setInterval(notify, 1000);
  return () => clearInterval(timer);
}

/** The time, to the second. Null on the server and while hydrating. */
function useNow(): number | null {
  return useSyncExternalStore(
    everySecond,
    () => Math.floor(Date.now() / 1000) * 1000,
    () => null,
  );
}

export function useZoneName(): string {
  const zone = useZone();
  return zoneName(useNow() ?? 0, zone);
}

interface TimeProps {
  at: string | null;
  precision?: Precision;
  /** For columns whose heading names the zone. */
  hideZone?: boolean;
  /** Leaves out the date on a phone. */
  terse?: boolean;
}

export function Time({ at, precision, hideZone, terse }: TimeProps): ReactNode {
  const zone = useZone();
  if (at === null) return <Unknown />;
  const atMs = Date.parse(at);
  if (atMs === NO_TIMESTAMP) return <span className="text-muted">No time</span>;
  const [date, clock] = formatTime(atMs, zone, precision).split(' ');
  return (
    <time dateTime={at} className="whitespace-nowrap tabular-nums">
      <span className={terse ? 'max-sm:hidden' : undefined}>{date} </span>
      {clock}
      {!hideZone && ` ${zoneName(atMs, zone)}`}
    </time>
  );
}

/** `4m 12s ago` or `in 30s`. */
export function RelativeTime({ at }: { at: string | null }): ReactNode {
  const zone = useZone();
  const now = useNow();
  if (at === null) return <Unknown />;
  const atMs = Date.parse(at);
  return (
    <time
      dateTime={at}
      title={`${formatTime(atMs, zone)} ${zoneName(atMs, zone)}`}
      className="whitespace-nowrap tabular-nums"
    >
      {now !== null && describeDistance(atMs - now)}
    </time>
  );
}

function describeDistance(aheadMs: number): string {
  if (Math.abs(aheadMs) < 1000) return 'now';
  return aheadMs > 0 ? `in ${formatDuration(aheadMs)}` : `${formatDuration(-aheadMs)} ago`;
}
