export type OffsetRange = [from: number, to: number];

/** A set of offsets, as ascending ranges that do not touch. */
export class OffsetRanges {
  constructor(public ranges: OffsetRange[] = []) {}

  add(from: number, to: number): void {
    if (from >= to) return;
    const { ranges } = this;
    const first = ranges.findLastIndex(([, end]) => end < from) + 1;
    const touching = ranges.slice(first).filter(([start]) => start <= to);
    ranges.splice(first, touching.length, [
      Math.min(from, touching[0]?.[0] ?? from),
      Math.max(to, touching.at(-1)?.[1] ?? to),
    ]);
  }

  countBetween(from: number, to: number): number {
    return this.ranges.reduce(
      (sum, [start, end]) => sum + Math.max(0, Math.min(end, to) - Math.max(start, from)),
      0,
    );
  }

  firstOutside(offset: number): number {
    return this.ranges.find(([from, to]) => offset >= from && offset < to)?.[1] ?? offset;
  }

  /** Like `firstOutside`, but forgets the ranges up to there. */
  passOver(offset: number): number {
    while (this.ranges.length > 0 && this.ranges[0]![0] <= offset)
      offset = Math.max(offset, this.ranges.shift()![1]);
    return offset;
  }

  removeFrom(offset: number): void {
    this.ranges = this.ranges
      .filter(([from]) => from < offset)
      .map(([from, to]) => [from, Math.min(to, offset)]);
  }
}
