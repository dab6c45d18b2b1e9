import TinyQueue from 'tinyqueue';
import { type Figures, Groups, type PackedGroups } from './groups';

/** A group takes about this much besides its id. */
const GROUP_BYTES = 180;
const MAX_BYTES = 32 * 1024 ** 2;

/**
 * Groups in bounded memory. When there are too many it forgets the smaller half, so the large ones
 * remain, and it knows by how much any count can be short.
 */
export class GroupTable {
  /** Zero while every figure is exact. */
  undercount = 0;
  private readonly all = new Groups();
  private readonly allRow = this.all.rowOf('');
  private groups = new Groups();
  private sizeBytes = 0;

  constructor(private readonly maxBytes = MAX_BYTES) {}

  get size(): number {
    return this.groups.ids.length;
  }

  get overall(): Figures {
    return this.all.figuresOf(this.allRow);
  }

  add(more: PackedGroups): void {
    for (let row = 0; row < more.ids.length; row++) {
      this.all.addRow(this.allRow, more, row);
      this.keep(more, row);
    }
    while (this.sizeBytes > this.maxBytes) this.forgetSmallerHalf();
  }

  /** The groups that rank highest, in order. */
  top(limit: number, rank: (figures: Figures) => number): [string, Figures][] {
    const { groups } = this;
    const { ids } = groups;
    const ranks = ids.map((_, row) => rank(groups.figuresOf(row)));
    const order = (a: number, b: number): number => ranks[a]! - ranks[b]! || (ids[a]! < ids[b]! ? 1 : -1);
    const best = new TinyQueue<number>([], order);
    for (let row = 0; row < ids.length; row++) {
      if (best.length === limit && order(row, best.peek()!) < 0) continue;
      best.push(row);
      if (best.length > limit) best.pop();
    }
    const rows = Array.from({ length: best.length }, () => best.pop()!).reverse();
    return rows.map((row) => [ids[row]!, groups.figuresOf(row)]);
  }

  private keep(from: PackedGroups, theirs: number): void {
    const id = from.ids[theirs]!;
    const { size } = this;
    this.groups.addRow(this.groups.rowOf(id), from, theirs);
    if (this.size > size) this.sizeBytes += GROUP_BYTES + id.length;
  }

  private forgetSmallerHalf(): void {
    const { groups, size } = this;
    const counts = new Float64Array(size).map((_, row) => groups.figuresOf(row)[0]);
    const median = counts.toSorted()[size >> 1]!;
    this.undercount += median;
    this.groups = new Groups();
    this.sizeBytes = 0;
    // Of those that tie with the median, enough are kept to fill a table.
    let ties = Math.min(1000, size >> 2);
    const all = groups.pack();
    counts.forEach((count, row) => {
      if (count > median || (count === median && ties-- > 0)) this.keep(all, row);
    });
  }
}
