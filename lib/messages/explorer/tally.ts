/** Figures about a set of messages. Workers make one for each slice, and those are added up. */
import { addTimeline, emptyTimeline, type Timeline } from './timeline';

/** Of one group: its messages, and the numbers in the field that is summed. */
export type Figures = [count: number, numbers: number, sum: number, min: number, max: number];

export interface Tally {
  matched: number;
  tombstones: number;
  keyless: number;
  sizeBytes: number;
  largestBytes: number;
  /** At index n, the messages of at most 2^n bytes that no lower index counts. */
  sizes: number[];
  timeline: Timeline;
  /** By `groupIdOf`. */
  groups: PackedGroups;
}

export function emptyTally(): Tally {
  return {
    matched: 0,
    tombstones: 0,
    keyless: 0,
    sizeBytes: 0,
    largestBytes: 0,
    sizes: Array<number>(32).fill(0),
    timeline: emptyTimeline(),
    groups: { ids: [], figures: new Float64Array() },
  };
}

export const emptyFigures = (): Figures => [0, 0, 0, Infinity, -Infinity];

export function addFigures(into: Figures, more: Figures): void {
  into[0] += more[0];
  into[1] += more[1];
  into[2] += more[2];
  into[3] = Math.min(into[3], more[3]);
  into[4] = Math.max(into[4], more[4]);
}

/** Adds all but the groups, which have a bound of their own. */
export function addTotals(into: Tally, more: Tally): void {
  into.matched += more.matched;
  into.tombstones += more.tombstones;
  into.keyless += more.keyless;
  into.sizeBytes += more.sizeBytes;
  into.largestBytes = Math.max(into.largestBytes, more.largestBytes);
  more.sizes.forEach((count, index) => (into.sizes[index]! += count));
  addTimeline(into.timeline, more.timeline);
}

/** A map of small arrays takes longer to cross to another thread than it took to count. */
export interface PackedGroups {
  ids: string[];
  figures: Float64Array;
}

const WIDTH = emptyFigures().length;

export function packGroups(groups: Map<string, Figures>): PackedGroups {
  const figures = new Float64Array(groups.size * WIDTH);
  let at = 0;
  for (const each of groups.values()) for (const figure of each) figures[at++] = figure;
  return { ids: [...groups.keys()], figures };
}

export function figuresAt({ figures }: PackedGroups, index: number): Figures {
  const at = index * WIDTH;
  return [figures[at]!, figures[at + 1]!, figures[at + 2]!, figures[at + 3]!, figures[at + 4]!];
}
