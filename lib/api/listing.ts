import type { Sort } from '@/lib/model/api/choices';

export type SortKeys<Key extends string, Item> = Record<Key, (item: Item) => number | string | null>;

/** Whether a name holds the text that was searched for, in any case. */
export function searchFor(search = ''): (name: string) => boolean {
  const needle = search.trim().toLowerCase();
  return (name) => needle === '' || name.toLowerCase().includes(needle);
}

/** Unknown figures come last either way, and ties keep the order that they came in. */
export function sorted<Key extends string, Item>(
  items: Item[],
  sort: NoInfer<Sort<Key>>,
  keys: SortKeys<Key, Item>,
): Item[] {
  const sign = sort.startsWith('-') ? -1 : 1;
  const keyOf = keys[sort.replace('-', '') as Key];
  return items
    .map((item) => ({ item, key: keyOf(item) }))
    .sort(({ key: a }, { key: b }) => (a === b ? 0 : a === null ? 1 : b === null ? -1 : a < b ? -sign : sign))
    .map(({ item }) => item);
}

export function paged<Item>(
  items: Item[],
  { limit, cursor }: { limit: number; cursor?: string },
): { page: Item[]; total: number; next: string | null } {
  const start = Number(cursor ?? 0);
  const end = start + limit;
  return {
    page: items.slice(start, end),
    total: items.length,
    next: end < items.length ? String(end) : null,
  };
}
