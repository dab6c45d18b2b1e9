/** One snapshot's place in time. */
export interface Tick {
  atMs: number;
  /**
   * Since the last recorded sample, and 0 after a silence. Null for a snapshot taken between samples to show an action's
   * effect: levels follow it, but rates and trends ignore it.
   */
  elapsedMs: number | null;
  /** Counters cannot be compared across an outage, or a change in which sources answer. */
  broken: boolean;
}

/** What piled up while the cluster did not answer says nothing about its consumers. */
export function followsSilence({ elapsedMs }: Tick): boolean {
  return elapsedMs === 0;
}

/** Brings a map of trackers in line with a snapshot's list, keeping those that are still there. */
export function reconcile<Item, Tracker>(
  known: ReadonlyMap<string, Tracker>,
  items: readonly Item[],
  keyOf: (item: Item) => string,
  create: (item: Item) => Tracker,
  update: (tracker: Tracker, item: Item) => void,
): Map<string, Tracker> {
  const next = new Map<string, Tracker>();
  for (const item of items) {
    const key = keyOf(item);
    const tracker = known.get(key) ?? create(item);
    update(tracker, item);
    next.set(key, tracker);
  }
  return next;
}
