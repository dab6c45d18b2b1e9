export type EpochEntry = [epoch: number, startOffset: number];

/** Where in the log each leader's time began. Epochs in which nothing was written leave no entry. */
export class EpochHistory {
  constructor(public entries: EpochEntry[]) {}

  get current(): number {
    return this.entries.at(-1)?.[0] ?? -1;
  }

  get currentStart(): number {
    return this.entries.at(-1)?.[1] ?? 0;
  }

  begin(startOffset: number): void {
    this.entries = [
      ...this.entries.filter(([, start]) => start < startOffset),
      [this.current + 1, startOffset],
    ];
  }

  epochAt(offset: number): number {
    return (this.entries.findLast(([, start]) => start <= offset) ?? this.entries[0]!)[0];
  }

  /** The latest epoch up to the given one, and where it ends, as Kafka's OffsetForLeaderEpoch gives. */
  endOf(epoch: number, logEnd: number): { epoch: number; endOffset: number } {
    return {
      epoch: this.entries.findLast(([known]) => known <= epoch)?.[0] ?? epoch,
      endOffset: this.entries.find(([known]) => known > epoch)?.[1] ?? logEnd,
    };
  }

  forgetBelow(offset: number): void {
    this.entries.splice(
      0,
      Math.max(
        0,
        this.entries.findLastIndex(([, start]) => start <= offset),
      ),
    );
  }
}
