/** Settings count in milliseconds and bytes, and people in days and gibibytes. */
import { formatBytes, formatDuration } from '@/components/ui/format';

const TIME_UNITS: [name: RegExp, ms: number][] = [
  [/^(ms|millis(econds?)?)$/, 1],
  [/^s(ec(ond)?s?)?$/, 1000],
  [/^m(in(ute)?s?)?$/, 60_000],
  [/^h((ou)?rs?)?$/, 3_600_000],
  [/^d(ays?)?$/, 86_400_000],
  [/^w(eeks?)?$/, 604_800_000],
];
const SIZE_UNITS: [name: RegExp, bytes: number][] = [
  [/^b(ytes?)?$/, 1],
  ...[...'kmgt'].flatMap((prefix, index): [RegExp, number][] => [
    [new RegExp(`^${prefix}(ib?)?$`), 1024 ** (index + 1)],
    [new RegExp(`^${prefix}b$`), 1000 ** (index + 1)],
  ]),
];

const measureOf = (setting: string) =>
  setting.endsWith('.ms')
    ? { units: TIME_UNITS, format: formatDuration }
    : setting.endsWith('.bytes')
      ? { units: SIZE_UNITS, format: formatBytes }
      : null;

/** Turns `3d`, `1h 30m` or `2 GiB` into the number that the cluster takes. Anything else is left for it to judge. */
export function plainValue(setting: string, typed: string): string {
  const text = typed.trim();
  const units = measureOf(setting)?.units;
  if (!units || !/^(\d+(\.\d+)?\s*[a-z]+(\s+|(?=\d)|$))+$/i.test(text)) return text;
  const total = [...text.toLowerCase().matchAll(/([\d.]+)\s*([a-z]+)/g)].reduce(
    (sum, [, figure, unit]) => sum + Number(figure) * (units.find(([name]) => name.test(unit!))?.[1] ?? NaN),
    0,
  );
  return Number.isSafeInteger(Math.round(total)) ? String(Math.round(total)) : text;
}

/** What a number of milliseconds or bytes comes to. */
export function inWords(setting: string, value: string | null): string | null {
  const format = measureOf(setting)?.format;
  if (!format || !value || !/^(-1|\d+)$/.test(value)) return null;
  return value === '-1' || !Number.isSafeInteger(Number(value)) ? 'no limit' : format(Number(value));
}
