/** The last index below `length` that passes, or −1. Those that pass must come first. */
export function lastPassing(length: number, passes: (index: number) => boolean): number {
  let low = -1;
  for (let high = length; high - low > 1;) {
    const middle = (low + high) >> 1;
    if (passes(middle)) low = middle;
    else high = middle;
  }
  return low;
}
