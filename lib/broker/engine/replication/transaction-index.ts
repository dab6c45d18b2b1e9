import { baseOffset, isMarker, isTransactional, producerEpoch, producerId } from '@/lib/wire/records/batch';
import { isCommitMarker, type ProducerRef } from '@/lib/wire/records/marker';
import type { Capacity } from '../capacity';
import type { Store, Table } from '../catalog/store';
import { lastPassing } from '../log/search';

/** One transaction's share of a partition. */
export interface Span extends ProducerRef {
  firstOffset: number;
  /** It was aborted, and then a forced election lost the marker. */
  lostAbort?: true;
}

export interface EndedSpan extends Span {
  markerOffset: number;
  commits: boolean;
}

export interface UnsettledSpans {
  open: Span[];
  /** Their markers lie beyond the high watermark, and so may yet be lost. */
  ending: EndedSpan[];
}

/** By the partition's key and the marker's offset. */
function abortedTable(store: Store): Table<EndedSpan> {
  return store.table('abortedTransactions');
}

/** Gives each partition's aborted spans in order, and removes those of all other partitions. */
export function readAbortedSpans(store: Store, isKnown: (key: string) => boolean): Map<string, EndedSpan[]> {
  const table = abortedTable(store);
  const byPartition = new Map<string, EndedSpan[]>();
  for (const [key, span] of table.entries()) {
    const partition = key.slice(0, key.indexOf('/'));
    if (!isKnown(partition)) table.delete(key);
    else (byPartition.get(partition) ?? byPartition.set(partition, []).get(partition)!).push(span);
  }
  for (const spans of byPartition.values()) spans.sort((a, b) => a.markerOffset - b.markerOffset);
  return byPartition;
}

/** What one partition knows of the transactions in it: which are open, and which were aborted. */
export class TransactionIndex {
  /** By producer id, oldest first. */
  private open: Map<number, Span>;
  private ending: EndedSpan[];
  /** The most offsets that any aborted span covers, which bounds a search. */
  private longestAborted = 0;

  constructor(
    private readonly partitionKey: string,
    private readonly context: { store: Store; capacity: Capacity },
    saved: UnsettledSpans | undefined,
    /** In the order of their markers. */
    private readonly aborted: EndedSpan[],
  ) {
    this.open = byProducer(saved?.open ?? []);
    this.ending = saved?.ending ?? [];
    for (const span of aborted) this.countAborted(span);
  }

  get openSpans(): Iterable<Span> {
    return this.open.values();
  }

  /** Infinity when every transaction has ended for good. */
  get firstUnsettled(): number {
    let first = this.open.size > 0 ? this.open.values().next().value!.firstOffset : Infinity;
    for (const { firstOffset } of this.ending) first = Math.min(first, firstOffset);
    return first;
  }

  openSpanOf(producer: number): Span | undefined {
    return this.open.get(producer);
  }

  /** Takes a transactional batch that has its offsets. */
  note(batch: Buffer): void {
    const id = producerId(batch);
    const span = this.open.get(id);
    if (!isMarker(batch)) {
      if (!span)
        this.open.set(id, {
          producerId: id,
          producerEpoch: producerEpoch(batch),
          firstOffset: baseOffset(batch),
        });
    } else if (span) {
      this.open.delete(id);
      this.ending.push({ ...span, markerOffset: baseOffset(batch), commits: isCommitMarker(batch) });
    }
  }

  settleBelow(highWatermark: number): void {
    while ((this.ending[0]?.markerOffset ?? Infinity) < highWatermark) {
      const span = this.ending.shift()!;
      // A replay after a crash meets some of them a second time.
      if (span.commits || span.markerOffset <= (this.aborted.at(-1)?.markerOffset ?? -1)) continue;
      this.aborted.push(span);
      this.countAborted(span);
      abortedTable(this.context.store).set(this.keyOf(span), span);
    }
  }

  /** The aborted spans that reach into these offsets. */
  abortedBetween(from: number, to: number): EndedSpan[] {
    const { aborted } = this;
    const found = [];
    for (let index = this.countAbortedBelow(from); index < aborted.length; index++) {
      const span = aborted[index]!;
      if (span.markerOffset >= to + this.longestAborted) break;
      if (span.firstOffset < to) found.push(span);
    }
    return found;
  }

  /** True for an aborted transaction's batches, and for its marker. */
  isAborted(batch: Buffer): boolean {
    if (this.aborted.length === 0 || !isTransactional(batch)) return false;
    const offset = baseOffset(batch);
    return this.abortedBetween(offset, offset + 1).some((span) => span.producerId === producerId(batch));
  }

  /** Goes back to how things stood at an offset. The batches from there on are to be noted again. */
  rewindTo(offset: number): void {
    const reopened = this.ending.filter(({ markerOffset }) => markerOffset >= offset).map(reopen);
    this.ending = this.ending.filter(({ markerOffset }) => markerOffset < offset);
    this.open = byProducer([...reopened, ...this.open.values()].filter((span) => span.firstOffset < offset));
  }

  /** Reopens the aborted spans whose markers the log no longer reaches, so that they can be aborted again. */
  noteLogEnd(endOffset: number): void {
    const lost = this.aborted.splice(this.countAbortedBelow(endOffset));
    for (const span of lost) this.forget(span);
    const reopened = lost.filter(({ firstOffset }) => firstOffset < endOffset).map(reopen);
    this.open = byProducer([
      ...this.open.values(),
      ...reopened.map((span) => ({ ...span, lostAbort: true as const })),
    ]);
  }

  /** For spans whose messages no replica holds any more. It may pause between its steps. */
  *forgettingAbortedBelow(offset: number): Generator<void> {
    while ((this.aborted[0]?.markerOffset ?? Infinity) < offset) {
      for (const span of this.aborted.splice(0, Math.min(1000, this.countAbortedBelow(offset))))
        this.forget(span);
      yield;
    }
  }

  toRecord(): UnsettledSpans | undefined {
    if (this.open.size + this.ending.length > 0)
      return { open: [...this.open.values()], ending: this.ending };
  }

  private countAbortedBelow(offset: number): number {
    return lastPassing(this.aborted.length, (index) => this.aborted[index]!.markerOffset < offset) + 1;
  }

  private countAborted({ firstOffset, markerOffset }: EndedSpan): void {
    this.longestAborted = Math.max(this.longestAborted, markerOffset - firstOffset);
    this.context.capacity.add({ abortedSpans: 1 });
  }

  private forget(span: EndedSpan): void {
    abortedTable(this.context.store).delete(this.keyOf(span));
    this.context.capacity.remove({ abortedSpans: 1 });
  }

  private keyOf({ markerOffset }: EndedSpan): string {
    return `${this.partitionKey}/${markerOffset}`;
  }
}

function reopen({ producerId, producerEpoch, firstOffset, lostAbort }: EndedSpan): Span {
  return { producerId, producerEpoch, firstOffset, lostAbort };
}

function byProducer(spans: Span[]): Map<number, Span> {
  return new Map(spans.sort((a, b) => a.firstOffset - b.firstOffset).map((span) => [span.producerId, span]));
}
