import type { Aggregate, AggregateQuery } from '@/lib/model/api/explorer';
import type { TopicReader } from '../reader';
import { countOffsets, PartitionReader, type Span } from '../scans/partition-reader';
import { scanMemory } from '../scans/scan-memory';
import { ScanStatus } from '../scans/scan-status';
import type { Selected } from '../scans/selection';
import { describeGroup } from './group-ids';
import { GroupTable } from './group-table';
import type { Figures } from './groups';
import { addTotals, emptyTally, type Tally } from './tally';
import type { Grouping } from './tally-slice';
import { toHistogram } from './timeline';

const READS_AT_ONCE = 4;
const SLICE_BYTES = 2 * 1024 ** 2;

const RANKS: Record<AggregateQuery['sort'], (figures: Figures) => number> = {
  count: ([count]) => count,
  sum: ([, numbers, sum]) => (numbers > 0 ? sum : -Number.MAX_VALUE),
  min: ([, , , min]) => Math.max(-min, -Number.MAX_VALUE),
  max: ([, , , , max]) => Math.max(max, -Number.MAX_VALUE),
};

/** Reads partitions side by side, since a count needs no order. */
export class Count {
  private readonly partitions: PartitionReader[];
  private readonly status: ScanStatus;
  private readonly totals = emptyTally();
  private readonly byPartition: Map<number, Aggregate['profile']['partitions'][number]>;
  private groups = new GroupTable();
  private final: Aggregate | undefined;
  private onStep: (() => void) | undefined;

  constructor(
    private readonly reader: TopicReader,
    spans: Span[],
    private readonly selected: Selected,
    private readonly grouping: Grouping,
  ) {
    const plan = { backward: false, window: selected.window, memory: scanMemory };
    this.partitions = spans.map((span) => new PartitionReader(reader, span, plan));
    this.status = new ScanStatus(this.partitions);
    this.byPartition = new Map(
      spans.map(({ partition }) => [partition, { partition, count: 0, sizeBytes: 0 }]),
    );
  }

  nextStep(): Promise<undefined> {
    return new Promise((resolve) => (this.onStep = () => resolve(undefined)));
  }

  async run(signal: AbortSignal): Promise<void> {
    const waiting = this.partitions.filter(({ isAtEnd }) => !isAtEnd);
    const work = async (): Promise<void> => {
      for (let partition; (partition = waiting.shift());) {
        signal.throwIfAborted();
        const step = partition.advance(SLICE_BYTES, async (slice) => {
          const outcome = await this.reader.run('tallySlice', slice, this.grouping);
          this.add(slice.partition, outcome.tally);
          return outcome;
        });
        await this.status.record(partition, step);
        if (!partition.isAtEnd && !this.status.hasFailed(partition)) waiting.push(partition);
        this.onStep?.();
      }
    };
    await Promise.all(Array.from({ length: READS_AT_ONCE }, work));
  }

  /** Gives the last result, and lets go of the groups. */
  finish(query: AggregateQuery): Aggregate {
    this.final = this.result(query);
    this.groups = new GroupTable();
    return this.final;
  }

  result({ limit, sort }: AggregateQuery): Aggregate {
    if (this.final) return this.final;
    const { status, totals, groups, selected } = this;
    const { by } = this.grouping;
    const { progress } = status;
    const inRange = countOffsets(selected.spans);
    const gaps = [...selected.offline, ...selected.heldBack];
    return {
      ...progress,
      inRange,
      complete: progress.scanned === inRange && status.sawAll && gaps.length === 0,
      problems: [...gaps, ...status.problems],
      overall: describeFigures(groups.overall),
      groups: by
        ? groups
            .top(limit, RANKS[sort])
            .map(([id, figures]) => ({ ...describeGroup(id, by), ...describeFigures(figures) }))
        : [],
      groupCount: groups.undercount > 0 ? null : by ? groups.size : 0,
      undercount: groups.undercount,
      histogram: toHistogram(totals.timeline),
      profile: {
        sizeBytes: totals.sizeBytes,
        largestBytes: totals.largestBytes,
        tombstones: totals.tombstones,
        keyless: totals.keyless,
        sizes: totals.sizes.flatMap((count, power) => (count > 0 ? [{ upToBytes: 2 ** power, count }] : [])),
        partitions: structuredClone([...this.byPartition.values()]),
      },
    };
  }

  private add(partition: number, tally: Tally): void {
    addTotals(this.totals, tally);
    this.groups.add(tally.groups);
    this.status.matched += tally.matched;
    const share = this.byPartition.get(partition)!;
    share.count += tally.matched;
    share.sizeBytes += tally.sizeBytes;
  }
}

function describeFigures([count, numbers, sum, min, max]: Figures): Aggregate['overall'] {
  return numbers > 0
    ? { count, numbers, sum, min, max }
    : { count, numbers, sum: null, min: null, max: null };
}
