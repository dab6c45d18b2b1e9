import assert from 'node:assert/strict';
import { ignoreRefusal, isRefusal } from '@/lib/support/refusal';
import type { Partition } from '../replication/partition';
import type { Fault } from '../testing/faulty-disk';
import type { TestBroker } from '../testing/test-broker';

const FAULTS: Fault[] = ['slow', 'writeError', 'flushError', 'hang'];

/** What goes wrong in a simulation, and how it is mended. */
export class Faults {
  readonly history: string[] = [];
  /** In half of the runs, one node's files rot or vanish. Two at once is beyond what is promised. */
  private readonly rottenNode: number | null;

  constructor(
    private readonly test: TestBroker,
    private readonly random: () => number,
    private readonly onRestart: () => void,
  ) {
    this.rottenNode = random() < 0.5 ? this.pick([1, 2, 3]) : null;
  }

  /** Runs a simulation, and adds to its failure what led there. */
  async explaining(seed: number, simulation: Promise<void>): Promise<void> {
    await simulation.catch((error: Error) => {
      error.message = `Seed ${seed}: ${error.message}\n${this.history.join(', ')}`;
      throw error;
    });
  }

  async strike(): Promise<void> {
    const { broker, disk } = this.test;
    const { id, directory } = this.pick(broker.controller.nodes);
    const fault = this.pick(FAULTS);
    const actions: Record<string, () => unknown> = {
      [`stop ${id}`]: () => void broker.controller.stop(id).catch(ignoreRefusal),
      [`start ${id}`]: () => void broker.controller.start(id).catch(ignoreRefusal),
      [`slow down ${id}`]: () => broker.controller.slowDown(id, this.pick([0, 20, 5000])),
      [`${fault} on ${id}`]: () => disk.faults.set(directory, fault),
      [`${fault} on all`]: () =>
        broker.controller.nodes.forEach((node) => disk.faults.set(node.directory, fault)),
      'mend all': () => this.mend(),
      'mend disks': () => disk.faults.clear(),
      kill: () => this.restart(() => this.test.kill()),
      'power cut': () => this.restart(() => this.test.cutPower()),
      [`power cut that breaks ${id}`]: () => this.restart(() => this.test.cutPower(), directory),
      rot: () => this.rot(),
    };
    const name = this.pick(Object.keys(actions));
    this.history.push(name);
    await actions[name]!();
  }

  async restart(crash: () => void, brokenDirectory?: string): Promise<void> {
    const { test } = this;
    crash();
    test.disk.faults.clear();
    if (brokenDirectory && this.rottenNode === null) test.disk.faults.set(brokenDirectory, 'flushError');
    await test.start().catch((error) => {
      // The broken node was the only one that had not been stopped.
      assert(test.disk.faults.size > 0 && isRefusal(error) && error.code === 'unavailable', error as Error);
      test.kill();
      test.disk.faults.clear();
      return test.start();
    });
    this.onRestart();
  }

  private async rot(): Promise<void> {
    if (this.rottenNode === null) return;
    const { broker, disk } = this.test;
    const { directory } = broker.controller.node(this.rottenNode);
    // The catalogue is current on running nodes only, so its last copy is spared.
    if (disk.faults.size === 0) await this.test.until(broker.store.commit().catch(ignoreRefusal));
    const hasOtherCopies = disk.faults.size === 0 && broker.controller.running.length === 3;
    if (hasOtherCopies && this.random() < 0.2 && this.isFullyReplicated()) return disk.remove(directory);
    const paths = disk
      .paths(directory)
      .filter((path) => disk.size(path) && (hasOtherCopies || !path.includes('state')));
    const path = this.pick(paths);
    if (path) disk.flipBit(path, Math.floor(this.random() * disk.size(path)!), Math.floor(this.random() * 8));
  }

  private mend(): void {
    const { broker, disk } = this.test;
    disk.faults.clear();
    for (const { id } of broker.controller.nodes) {
      broker.controller.slowDown(id, 0);
      void broker.controller.start(id).catch(ignoreRefusal);
    }
  }

  /** Long enough for a hung flush to time out, and for the scrub to come round. */
  async heal(): Promise<void> {
    this.mend();
    await this.test.clock.advance(40_000);
    // A start that found its node's disk still hanging was refused.
    this.mend();
    await this.test.clock.advance(1000);
    // When the last in-sync copy is the rotten one, an operator must choose another.
    for (const partition of this.rottenNode === null ? [] : this.partitions.filter(({ leader }) => !leader)) {
      await this.test.until(this.test.broker.controller.forceElection(partition, false));
    }
    await this.test.clock.advance(this.rottenNode === null ? 1000 : 70_000);
  }

  isFullyReplicated(): boolean {
    return this.partitions.every(
      ({ leader, leadership, replicas, reassigner }) =>
        leader && leadership.isr.length === replicas.length && !reassigner.move,
    );
  }

  get partitions(): Partition[] {
    return [...this.test.broker.topics.partitionsOnDisk()];
  }

  pick<T>(choices: readonly T[]): T {
    return choices[Math.floor(this.random() * choices.length)]!;
  }
}

/** In every other run, long jobs pause wherever they can, so that faults strike in the middle of them. */
export function slicingOf(seed: number): { sliceMs?: number } {
  return seed % 2 === 0 ? { sliceMs: 0 } : {};
}
