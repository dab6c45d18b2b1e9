import type { Partition } from '../replication/partition';
import { durableLanes } from '../topics/retention';
import type { Topic } from '../topics/topic';
import { rewritePartition } from './rewrite';

/**
 * Below a partition's start, only unfinished messages are of any use. Keeping them alone means that
 * one dead letter holds a few bytes, and not the whole log behind it.
 */
export class Sweeper {
  private sweptTo = 0;
  private unfinishedAtSweep = 0;

  constructor(
    private readonly topic: Topic,
    private readonly partition: Partition,
  ) {}

  async run(): Promise<void> {
    const { topic, partition } = this;
    if (partition.keptFrom === partition.startOffset) return;
    const unfinished = durableLanes(topic, partition).reduce((sum, lane) => sum + lane.unfinished.size, 0);
    if (unfinished < this.unfinishedAtSweep / 2) this.sweptTo = 0;
    const to = partition.searchLog((log) => log.stretchAt(partition.startOffset).from);
    if (to <= this.sweptTo) return;
    // Until the new start is durable, a restart would show these messages again.
    await topic.store.commit();
    const lanes = durableLanes(topic, partition);
    const isNeeded = (offset: number): boolean =>
      offset >= to || lanes.some((lane) => lane.unfinished.get(offset));
    if (!(await rewritePartition(partition, { from: this.sweptTo, to }, ({ offset }) => isNeeded(offset))))
      return;
    this.sweptTo = to;
    this.unfinishedAtSweep = unfinished;
  }
}
