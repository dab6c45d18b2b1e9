import type { Sample } from './measure';

const figure = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });

export function heading(...columns: string[]): void {
  console.log(`\n| ${columns.join(' | ')} |\n|${' --- |'.repeat(columns.length)}`);
}

export function comparisonHeading(peer: string): void {
  heading('Work', 'Sluice', peer, 'Ratio', 'Server CPU a message, µs', 'Client load, cores');
}

/** Rates are better when higher, and anything with a unit when lower. */
export function compare(work: string, ours: Sample, theirs: Sample, unit?: string): void {
  const both = (part: 'cpuUs' | 'clientLoad'): string =>
    ours[part] === undefined ? '' : [ours, theirs].map((sample) => sample[part]!.toFixed(2)).join(' / ');
  const ratio = unit ? theirs.value / ours.value : ours.value / theirs.value;
  const values = [ours, theirs].map(({ value }) => `${figure.format(value)}${unit ? ` ${unit}` : '/s'}`);
  console.log(
    `| ${[work, ...values, `${ratio.toFixed(1)}×`, both('cpuUs'), both('clientLoad')].join(' | ')} |`,
  );
}

export function report(work: string, ...figures: [value: number, unit: string][]): void {
  console.log(
    `| ${work} | ${figures.map(([value, unit]) => `${figure.format(value)} ${unit}`).join(', ')} |`,
  );
}

/** A cell stays empty where a contender cannot do the work. */
export function row(work: string, figures: (number | undefined)[]): void {
  console.log(
    `| ${[work, ...figures.map((each) => (each === undefined ? '' : figure.format(each)))].join(' | ')} |`,
  );
}
