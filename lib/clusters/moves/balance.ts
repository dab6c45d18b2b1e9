import type { Load, LoadedNode, PlacedPartition, Placement } from './placement';

/** A node this near the mean is left alone, since every move costs its bytes. */
const TOLERANCE = { share: 0.05, leastBytes: 1024 ** 2 };
const MOST_ROUNDS = 8;

const bytesOf = ({ bytes }: Load): number => bytes;

/** Evens out bytes, then replicas with the smallest partitions, then leaders, which copies nothing. */
export function balance(placement: Placement): void {
  const { mean } = placement;
  const slack = Math.max(TOLERANCE.share * mean.bytes, TOLERANCE.leastBytes);
  const [least, most] = [mean.bytes - slack, mean.bytes + slack];
  const largestFirst = placement.partitions.toSorted((a, b) => b.sizeBytes - a.sizeBytes);

  shift(placement, largestFirst, bytesOf, (from, to, size) => {
    const isNeeded = size > 0 && (from.bytes > most || to.bytes < least);
    // Neither may cross to the far side of the mean, or what it gave would have to come back.
    const staysInBounds =
      from.bytes - size >= mean.bytes - slack / 2 && to.bytes + size <= mean.bytes + slack / 2;
    return isNeeded && staysInBounds;
  });
  // What is left is too coarse for the bounds, and moves only where that halves a gap.
  shift(placement, largestFirst, bytesOf, (from, to, size) => {
    const gap = from.bytes - to.bytes;
    return from.bytes > most && to.bytes < least && size >= gap / 4 && size <= (gap * 3) / 4;
  });
  const spare = Math.max(1, TOLERANCE.share * mean.replicas);
  shift(
    placement,
    largestFirst.toReversed(),
    ({ replicas }) => replicas,
    (from, to, size) => {
      const isNeeded = from.replicas >= mean.replicas + spare || to.replicas <= mean.replicas - spare;
      const helps =
        from.replicas > mean.replicas && to.replicas < mean.replicas && from.replicas - to.replicas > 1;
      return isNeeded && helps && (size === 0 || (from.bytes - size >= least && to.bytes + size <= most));
    },
  );
  spreadLeaders(placement);
}

/** Offers each replica of a node above the mean to the lightest node that costs it no rack. */
function shift(
  placement: Placement,
  partitions: PlacedPartition[],
  loadOf: (load: Load) => number,
  isWorthIt: (from: LoadedNode, to: LoadedNode, sizeBytes: number) => boolean,
): void {
  const mean = loadOf(placement.mean);
  const byLoad = (a: Load, b: Load): number => loadOf(a) - loadOf(b);
  const lightestFirst = placement.open.toSorted(byLoad);
  for (const partition of partitions) {
    const givers = partition.replicas
      .map((id) => placement.node(id))
      .filter((node) => node.open && loadOf(node) > mean);
    for (const from of givers.sort(byLoad).reverse()) {
      const { replicas, sizeBytes } = partition;
      // What the lightest node of all would not take is not worth a search.
      if (!isWorthIt(from, lightestFirst[0]!, sizeBytes)) continue;
      const others = replicas.filter((id) => id !== from.id);
      const mates = placement.rackMates(from, others);
      const to = lightestFirst.find(
        (node) => !others.includes(node.id) && placement.rackMates(node, others) <= mates,
      );
      if (!to || byLoad(to, from) >= 0 || !isWorthIt(from, to, sizeBytes)) continue;
      placement.replace(partition, from.id, to.id);
      lightestFirst.sort(byLoad);
    }
  }
}

function spreadLeaders(placement: Placement): void {
  const leads = (id: number): number => (placement.node(id).open ? placement.node(id).leaders : Infinity);
  for (let round = 0, changed = true; changed && round < MOST_ROUNDS; round++) {
    changed = false;
    for (const partition of placement.partitions) {
      const { replicas } = partition;
      const idlest = replicas.reduce((best, id) => (leads(id) < leads(best) ? id : best));
      if (!(leads(replicas[0]!) - leads(idlest) > 1)) continue;
      placement.assign(partition, [idlest, ...replicas.filter((id) => id !== idlest)]);
      changed = true;
    }
  }
}
