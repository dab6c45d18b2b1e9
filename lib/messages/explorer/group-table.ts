import TinyQueue from 'tinyqueue';
import { addFigures, emptyFigures, type Figures, figuresAt, type PackedGroups } from './tally';

/** A group takes about this much besides its id. */
const GROUP_BYTES = 180;
const MAX_BYTES = 32 * 1024 ** 2;

/**
 * Groups in bounded memory. When there are too many it forgets the smaller half, so the large ones
 * remain, and it knows by how much any count can be short.
 */
export class GroupTable {
  readonly overall = emptyFigures();
  /** Zero while every figure is exact. */
  undercount = 0;
  private groups = new Map<string, Figures>();
  private sizeBytes = 0;

  constructor(private readonly maxBytes = MAX_BYTES) {}

  get size(): number {
    return this.groups.size;
  }

  add(more: PackedGroups): void {
    for (const [index, id] of more.ids.entries()) {
      const figures = figuresAt(more, index);
      addFigures(this.overall, figures);
      const known = this.groups.get(id);
      if (known) addFigures(known, figures);
      else this.keep(id, figures);
    }
    while (this.sizeBytes > this.maxBytes) this.forgetSmallerHalf();
  }

  /** The groups that rank highest, in order. */
  top(limit: number, rank: (figures: Figures) => number): [string, Figures][] {
    type Entry = [string, Figures];
    const order = ([a, first]: Entry, [b, second]: Entry): number =>
      rank(first) - rank(second) || (a < b ? 1 : -1);
    const best = new TinyQueue<Entry>([], order);
    for (const entry of this.groups) {
      if (best.length === limit && order(entry, best.peek()!) < 0) continue;
      best.push(entry);
      if (best.length > limit) best.pop();
    }
    return Array.from({ length: best.length }, () => best.pop()!).reverse();
  }

  private keep(id: string, figures: Figures): void {
    this.groups.set(id, figures);
    this.sizeBytes += GROUP_BYTES + id.length;
  }

  private forgetSmallerHalf(): void {
    const all = this.groups;
    const counts = new Float64Array(all.size);
    let index = 0;
    for (const [count] of all.values()) counts[index++] = count;
    const median = counts.sort()[all.size >> 1]!;
    this.undercount += median;
    this.groups = new Map();
    this.sizeBytes = 0;
    // Of those that tie with the median, enough are kept to fill a table.
    let ties = Math.min(1000, all.size >> 2);
    for (const [id, figures] of all)
      if (figures[0] > median || (figures[0] === median && ties-- > 0)) this.keep(id, figures);
  }
}
