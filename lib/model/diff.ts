/** Null on the side where the setting is absent. */
export interface Difference {
  name: string;
  before: string | null;
  after: string | null;
}

type Values = Partial<Record<string, string | number | null>>;

/** Stands for a secret's value. Sent back in an edit, it keeps that value. */
export const HIDDEN = '[hidden]';

export function diffOf(before: Values, after: Values): Difference[] {
  const textOf = (values: Values, name: string): string | null =>
    Object.hasOwn(values, name) ? (values[name]?.toString() ?? null) : null;
  return Object.keys({ ...before, ...after })
    .sort()
    .map((name) => ({ name, before: textOf(before, name), after: textOf(after, name) }))
    .filter((each) => each.before !== each.after);
}
