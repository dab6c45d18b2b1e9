/** Of one group: its messages, and the numbers in the field that is summed. */
export type Figures = [count: number, numbers: number, sum: number, min: number, max: number];

const WIDTH = 5;

/** As they cross to another thread. */
export interface PackedGroups {
  ids: string[];
  figures: Float64Array;
}

/** Figures by the id of their group. They lie in one array, since an object for each costs more than the counting. */
export class Groups {
  /** In the order of their rows. */
  readonly ids: string[] = [];
  private readonly rows = new Map<string, number>();
  private figures = new Float64Array(64 * WIDTH);

  /** Adds the group if it is new. */
  rowOf(id: string): number {
    let row = this.rows.get(id);
    if (row !== undefined) return row;
    this.rows.set(id, (row = this.ids.push(id) - 1));
    if (row * WIDTH === this.figures.length) {
      const full = this.figures;
      (this.figures = new Float64Array(2 * full.length)).set(full);
    }
    this.figures[row * WIDTH + 3] = Infinity;
    this.figures[row * WIDTH + 4] = -Infinity;
    return row;
  }

  add(row: number, count: number, numbers: number, sum: number, min: number, max: number): void {
    const { figures } = this;
    const at = row * WIDTH;
    figures[at]! += count;
    if (numbers === 0) return;
    figures[at + 1]! += numbers;
    figures[at + 2]! += sum;
    figures[at + 3] = Math.min(figures[at + 3]!, min);
    figures[at + 4] = Math.max(figures[at + 4]!, max);
  }

  /** Adds a row of other groups to one of these. */
  addRow(row: number, { figures: from }: PackedGroups, theirs: number): void {
    const at = theirs * WIDTH;
    this.add(row, from[at]!, from[at + 1]!, from[at + 2]!, from[at + 3]!, from[at + 4]!);
  }

  figuresOf(row: number): Figures {
    const { figures } = this;
    const at = row * WIDTH;
    return [figures[at]!, figures[at + 1]!, figures[at + 2]!, figures[at + 3]!, figures[at + 4]!];
  }

  pack(): PackedGroups {
    return { ids: this.ids, figures: this.figures.slice(0, this.ids.length * WIDTH) };
  }
}
