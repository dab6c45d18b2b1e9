import { isRefusal } from '@/lib/support/refusal';
import { nextOffset } from '@/lib/wire/records/batch';
import { type Cancel, type Clock, every } from '../clock';
import type { Groups } from '../groups/groups';
import type { Partition } from '../replication/partition';
import { readRepairing } from '../replication/repair';
import { totalBytes } from '@/lib/support/bytes';
import { VolumeFailure } from '../storage/volume';
import { MomentCache } from '../reading/log-search';
import type { Topics } from '../topics/topics';
import { Compactor } from './compactor';
import { Expirer } from './expirer';
import { Sweeper } from './sweeper';
import { uncommitted } from '../reading/views';

const CHECKPOINT_MS = 2000;
const RECOUNT_MS = 1000;
const RETENTION_MS = 5000;
/** The scrub reads 4 MiB a second, and rests between passes. */
const SCRUB_STEP = { everyMs: 250, bytes: 1024 * 1024, leastBytesARead: 16 * 1024 };
const SCRUB_REST_MS = 60_000;

interface Cleaners {
  expirer: Expirer;
  sweeper: Sweeper;
  compactor: Compactor;
}

/** The broker's background work. */
export class Upkeep {
  private readonly timers: Cancel[];
  private readonly moments = new MomentCache(uncommitted);
  private readonly cleaners = new WeakMap<Partition, Cleaners>();
  /** The passes that are under way. None starts while the last of its kind is still going. */
  private readonly passes = new Map<'checkpoint' | 'retention' | 'cleaning', Promise<void>>();
  private holds = 0;
  private scrubPass: Iterator<number> | null = null;
  private scrubRestsUntilMs = 0;

  constructor(
    private readonly clock: Clock,
    private readonly topics: Topics,
    private readonly groups: Groups,
  ) {
    this.recountChannels();
    this.timers = [
      every(clock, CHECKPOINT_MS, () => this.start('checkpoint', () => this.checkpoint())),
      every(clock, RECOUNT_MS, () => this.recountChannels()),
      every(clock, RETENTION_MS, () => this.start('retention', () => this.removeOldMessages())),
      every(clock, RETENTION_MS, () => topics.readCache.dropUnused()),
      every(clock, SCRUB_STEP.everyMs, () => this.scrub()),
    ];
  }

  /** Runs a job during which retention and compaction remove nothing. */
  async holding<T>(job: () => Promise<T>): Promise<T> {
    this.holds++;
    try {
      await Promise.all(this.passes.values());
      return await job();
    } finally {
      this.holds--;
    }
  }

  stop(): void {
    this.holds++;
    for (const cancel of this.timers) cancel();
  }

  private start(kind: 'checkpoint' | 'retention' | 'cleaning', pass: () => Promise<void>): void {
    if (!this.passes.has(kind))
      this.passes.set(
        kind,
        pass().finally(() => this.passes.delete(kind)),
      );
  }

  private checkpoint(): Promise<void> {
    return this.topics.slices.each(this.topics.partitionsOnDisk(), (partition) => {
      if (partition.closed) return;
      partition.checkpoint();
      partition.leadership.electPreferred();
    });
  }

  private recountChannels(): void {
    this.topics.channelLimits.recount([...this.topics].flatMap(({ channels }) => [...channels]));
  }

  private async removeOldMessages(): Promise<void> {
    this.moments.age();
    for (const { expirer } of this.cleanersInUse()) {
      await expirer.moveStart(this.moments).catch(postpone);
      await this.topics.slices.pause();
    }
    if (this.holds === 0) this.start('cleaning', () => this.clean());
  }

  private async clean(): Promise<void> {
    for (const { expirer, sweeper, compactor } of this.cleanersInUse()) {
      for (const cleaner of [expirer, sweeper, compactor])
        if (this.holds === 0) await cleaner.run().catch(postpone);
      await this.topics.slices.pause();
    }
  }

  /** Those of each partition that is online and holds anything. It ends early when cleaning is held. */
  private *cleanersInUse(): Generator<Cleaners> {
    for (const topic of this.topics) {
      for (const partition of topic.partitions) {
        if (this.holds > 0) return;
        if (!partition.leader || partition.keptFrom >= partition.highWatermark) continue;
        if (!this.cleaners.has(partition)) {
          this.cleaners.set(partition, {
            expirer: new Expirer(topic, partition, this.groups),
            sweeper: new Sweeper(topic, partition),
            compactor: new Compactor(topic, partition),
          });
        }
        yield this.cleaners.get(partition)!;
      }
    }
  }

  /** Finds damage in copies that nobody reads, while a good copy is still there to repair it from. */
  private scrub(): void {
    if (this.clock.steadyNow() < this.scrubRestsUntilMs) return;
    this.scrubPass ??= this.readEverything();
    for (let bytes = 0; bytes < SCRUB_STEP.bytes;) {
      const step = this.scrubPass.next();
      if (step.done) {
        this.scrubPass = null;
        this.scrubRestsUntilMs = this.clock.steadyNow() + SCRUB_REST_MS;
        return;
      }
      bytes += Math.max(step.value, SCRUB_STEP.leastBytesARead);
    }
  }

  private *readEverything(): Generator<number> {
    for (const partition of this.topics.partitionsOnDisk()) {
      const end = partition.highWatermark;
      for (const replica of partition.replicas) {
        for (
          let offset = 0;
          replica.following &&
          (offset = Math.max(offset, partition.keptFrom)) < Math.min(end, partition.highWatermark);
        ) {
          const batches = readRepairing(partition, replica, offset, end, SCRUB_STEP.bytes);
          offset = batches ? nextOffset(batches.at(-1)!) : replica.log!.stretchAt(offset).to;
          yield totalBytes(batches ?? []);
        }
      }
    }
  }
}

/** A partition that is offline, or losing a node, gets its turn next time. */
function postpone(error: unknown): void {
  if (!isRefusal(error) && !(error instanceof VolumeFailure)) throw error;
}
