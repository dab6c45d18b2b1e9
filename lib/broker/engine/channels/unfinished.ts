import type { Entry, EntryState } from './entry';

const PAGE_SIZE = 64;

/** Neighbouring offsets. A save writes only the pages that changed, however many entries there are. */
export class Page {
  readonly slots: (Entry | undefined)[] = new Array<Entry | undefined>(PAGE_SIZE);
  size = 0;
  /** How many are neither deferred nor dead. */
  due = 0;
  changed = false;

  constructor(readonly number: number) {}

  get entries(): Entry[] {
    return this.slots.filter((entry) => entry !== undefined);
  }
}

export type StateCounts = Record<Exclude<EntryState, 'gone'>, number>;

function isDue(state: EntryState): boolean {
  return state === 'ready' || state === 'inFlight' || state === 'blocked';
}

/** One lane's entries by offset. Every change of state passes through here, to be counted and saved. */
export class Unfinished {
  size = 0;
  private readonly pages = new Map<number, Page>();
  private changedPages: Page[] = [];
  private lastUsed: Page | undefined;

  /** The counts are shared by all lanes of a channel. */
  constructor(private readonly counts: StateCounts) {}

  get(offset: number): Entry | undefined {
    return this.pageOf(offset)?.slots[offset % PAGE_SIZE];
  }

  setState(entry: Entry, state: EntryState): void {
    const { offset, state: before } = entry;
    const page = this.pageOf(offset) ?? this.addPage(offset);
    const added = Number(before === 'gone') - Number(state === 'gone');
    entry.state = state;
    page.slots[offset % PAGE_SIZE] = state === 'gone' ? undefined : entry;
    page.size += added;
    page.due += Number(isDue(state)) - Number(isDue(before));
    this.size += added;
    if (before !== 'gone') this.counts[before]--;
    if (state !== 'gone') this.counts[state]++;
    if (!page.changed) this.changedPages.push(page);
    page.changed = true;
  }

  /** Infinity when there is none. */
  lowest(onlyDue = false): number {
    let first: Page | undefined;
    for (const page of this.pages.values()) {
      if ((onlyDue ? page.due : page.size) > 0 && page.number < (first?.number ?? Infinity)) first = page;
    }
    return first?.entries.find(({ state }) => !onlyDue || isDue(state))?.offset ?? Infinity;
  }

  /** In log order. */
  *between(from: number, to: number): Generator<Entry> {
    for (const page of this.pagesBetween(from, to)) {
      for (const entry of page.slots) if (entry && entry.offset >= from && entry.offset < to) yield entry;
    }
  }

  /** In reverse log order. */
  *backwardsBetween(from: number, to: number): Generator<Entry> {
    for (const page of this.pagesBetween(from, to).reverse()) {
      for (const entry of page.entries.reverse()) if (entry.offset >= from && entry.offset < to) yield entry;
    }
  }

  /** The pages that changed since the last call. Empty ones are let go. */
  takeChanges(): Page[] {
    const pages = this.changedPages;
    this.changedPages = [];
    this.lastUsed = undefined;
    for (const page of pages) {
      page.changed = false;
      if (page.size === 0) this.pages.delete(page.number);
    }
    return pages;
  }

  private pagesBetween(from: number, to: number): Page[] {
    const overlaps = ({ number }: Page): boolean =>
      (number + 1) * PAGE_SIZE > from && number * PAGE_SIZE < to;
    return [...this.pages.values()].filter(overlaps).sort((a, b) => a.number - b.number);
  }

  private pageOf(offset: number): Page | undefined {
    const number = Math.floor(offset / PAGE_SIZE);
    return this.lastUsed?.number === number ? this.lastUsed : (this.lastUsed = this.pages.get(number));
  }

  private addPage(offset: number): Page {
    const page = new Page(Math.floor(offset / PAGE_SIZE));
    this.pages.set(page.number, page);
    return page;
  }
}
