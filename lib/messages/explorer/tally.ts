/** Figures about a set of messages. Workers make one for each slice, and those are added up. */
import type { PackedGroups } from './groups';
import { addTimeline, emptyTimeline, type Timeline } from './timeline';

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
