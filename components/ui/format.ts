import { duration } from '@/lib/support/words';

const grouped = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });
const threeDigits = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });
const percent = new Intl.NumberFormat('en-US', {
  style: 'percent',
  maximumSignificantDigits: 2,
  maximumFractionDigits: 2,
  roundingPriority: 'lessPrecision',
});

export const UNKNOWN = '—';

export function formatExact(count: number): string {
  return grouped.format(count);
}

export function formatCompact(count: number): string {
  return compact.format(count);
}

export function formatCount(count: number): string {
  return Math.abs(count) < 100_000 ? formatExact(count) : formatCompact(count);
}

export function formatRate(perSecond: number): string {
  if (perSecond === 0) return '0/s';
  if (perSecond < 0.1) return '<0.1/s';
  return `${perSecond < 9.95 ? perSecond.toFixed(1) : formatCount(perSecond)}/s`;
}

/** A share from 0 to 1. One of a thousand partitions still differs from its neighbours. */
export function formatShare(share: number): string {
  return share > 0 && share < 0.0001 ? '<0.01%' : percent.format(share);
}

const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), BYTE_UNITS.length - 1);
  const scaled = bytes / 1024 ** power;
  return `${scaled >= 100 ? formatExact(scaled) : threeDigits.format(scaled)} ${BYTE_UNITS[power]}`;
}

export function formatDuration(durationMs: number): string {
  return durationMs > 0 && durationMs < 999.5
    ? `${Math.round(durationMs)}ms`
    : duration(durationMs).replace(/ 0\w$/, '');
}

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
