import type { OpenTransaction, TopicSnapshot } from '@/lib/model/snapshot';
import type { Brokers } from './brokers';
import {
  collectOffsets,
  LATEST,
  listOffsets,
  narrowed,
  type Offsets,
  READ_COMMITTED,
  type Wanted,
} from './offsets';
import { describeOpenTransactions, type HeldPartition } from './open-transactions';
import type { Link } from './link';

/** Every partition is checked this often. Those found held are checked with each sample. */
const SWEEP_MS = { least: 3000, eachPartition: 0.2 };
/** Most transactions end sooner, and are not worth three more requests. */
const DESCRIBE_AFTER_MS = 2000;
const DESCRIBE_EVERY_MS = 3000;
/** The longest held come first. */
const PARTITIONS_DESCRIBED = 200;

const keyOf = (topic: string, partition: number): string => `${partition} ${topic}`;

/** Finds the partitions that open transactions hold, by their last stable offsets, and who holds them. */
export class TransactionWatch {
  private held = new Map<string, HeldPartition>();
  private described: OpenTransaction[] = [];
  private describing = false;
  private describedAtMs = 0;
  private sweptAtMs = 0;
  private sweeping = false;
  private stable: Offsets = new Map();

  constructor(private readonly brokers: Brokers) {}

  beginSample(partitionCount: number): void {
    this.stable = new Map();
    this.sweeping = Date.now() - this.sweptAtMs >= SWEEP_MS.least + partitionCount * SWEEP_MS.eachPartition;
    if (this.sweeping) this.sweptAtMs = Date.now();
  }

  /** Call it after the ends were read, so that a stable offset before the end proves an open transaction. */
  async readStableOffsets(
    link: Link,
    led: Wanted,
    isEmpty: (topic: string, index: number) => boolean,
  ): Promise<void> {
    if (!this.sweeping && this.held.size === 0) return;
    // Nothing is held back in an empty partition.
    const mayBeHeld = (name: string, index: number): boolean =>
      this.sweeping ? !isEmpty(name, index) : this.held.has(keyOf(name, index));
    const wanted = narrowed(led, mayBeHeld);
    if (wanted.length > 0)
      collectOffsets(this.stable, await listOffsets(link, wanted, LATEST, READ_COMMITTED));
  }

  /** Sets `stableOffset` on the partitions that are held, and gives the transactions known to hold them. */
  finishSample(topics: TopicSnapshot[]): OpenTransaction[] {
    const before = this.held;
    this.held = new Map();
    for (const { name: topic, partitions } of topics) {
      const offsets = this.stable.get(topic);
      for (const log of offsets ? partitions : []) {
        const { id: partition, leader, endOffset } = log;
        const stableOffset = offsets![partition];
        if (stableOffset === undefined || typeof leader !== 'number' || stableOffset >= (endOffset ?? 0))
          continue;
        log.stableOffset = stableOffset;
        const earlier = before.get(keyOf(topic, partition));
        const heldSinceMs = earlier?.stableOffset === stableOffset ? earlier.heldSinceMs : Date.now();
        this.held.set(keyOf(topic, partition), { topic, partition, leader, stableOffset, heldSinceMs });
      }
    }
    this.describeSoon();
    return this.described.filter(({ partitions }) =>
      partitions.some(
        ({ topic, partition, firstOffset }) =>
          (this.held.get(keyOf(topic, partition))?.stableOffset ?? Infinity) <= firstOffset!,
      ),
    );
  }

  private describeSoon(): void {
    if (this.describing || Date.now() - this.describedAtMs < DESCRIBE_EVERY_MS) return;
    const lasting = [...this.held.values()]
      .filter(({ heldSinceMs }) => Date.now() - heldSinceMs >= DESCRIBE_AFTER_MS)
      .sort((a, b) => a.heldSinceMs - b.heldSinceMs)
      .slice(0, PARTITIONS_DESCRIBED);
    if (lasting.length === 0) return;
    this.describing = true;
    this.describedAtMs = Date.now();
    void describeOpenTransactions(this.brokers, lasting)
      .then((described) => (this.described = described))
      .finally(() => (this.describing = false));
  }
}
