import { chunk } from 'es-toolkit';

/** Like `Promise.all` over a map, with only so many under way. Those not begun within `limitMs` are left out. */
export async function sideBySide<Item, Result>(
  items: readonly Item[],
  { atOnce, limitMs = Infinity }: { atOnce: number; limitMs?: number },
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const deadlineMs = Date.now() + limitMs;
  const results: Result[] = [];
  for (const some of chunk(items, atOnce)) {
    if (Date.now() > deadlineMs) break;
    results.push(...(await Promise.all(some.map(work))));
  }
  return results;
}
