/** Figures as they read in a sentence. */
const numbers = new Intl.NumberFormat('en-US', { maximumFractionDigits: 1 });

export function amount(value: number): string {
  return numbers.format(value);
}

export function counted(count: number, noun: string, nouns = `${noun}s`): string {
  return `${amount(count)} ${count === 1 ? noun : nouns}`;
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  const [minutes, hours, days] = [60, 3600, 86_400].map((unit) => Math.floor(seconds / unit)) as [
    number,
    number,
    number,
  ];
  if (days > 0) return `${days}d ${hours % 24}h`;
  if (hours > 0) return `${hours}h ${minutes % 60}m`;
  return minutes > 0 ? `${minutes}m ${seconds % 60}s` : `${seconds}s`;
}

/** The first few names, and how many more there are. */
export function few(names: readonly (string | number)[]): string {
  const rest = names.length - 3;
  return names.slice(0, 3).join(', ') + (rest > 0 ? ` and ${amount(rest)} more` : '');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
