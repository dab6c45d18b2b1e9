import { join } from 'node:path';
import { type DiskSpace, usableBytes } from '@/lib/support/disk-space';
import { messageOf } from '@/lib/support/words';
import type { Clock } from '../clock';
import type { Disk } from '../storage/disk';
import { Volume } from '../storage/volume';

/** A byte published may land on one disk several times: once a node, and in their journals. */
const WRITE_AMPLIFICATION = 8;
const CATCH_UP_BYTES_A_ROUND = 8 * 1024 * 1024;

/** Copies up to about `maxBytes`, and gives how much; null when there is no more to do. */
export type CatchUpStep = (maxBytes: number) => number | null;

/** One of the broker's nodes: a directory, and while it runs, the volume in it. */
export class Node {
  volume: Volume | null = null;
  /** Why it is down, unless an operator stopped it. */
  problem: string | null = null;
  slowdownMs = 0;
  space: DiskSpace | null = null;
  private headroomBytes = 0;
  private probing: Promise<boolean> | null = null;
  private readonly catchingUp = new Set<CatchUpStep>();

  constructor(
    readonly id: number,
    readonly directory: string,
    private readonly clock: Clock,
    readonly disk: Disk,
    private readonly onFailure: (node: Node, error: unknown) => void,
  ) {}

  get up(): boolean {
    return this.volume !== null;
  }

  open(): void {
    const volume: Volume = new Volume(this.clock, this.disk, this.directory, (error) => {
      if (this.volume === volume) this.fail(error);
    });
    this.volume = volume;
    this.problem = null;
    volume.slowDown(this.slowdownMs);
  }

  close(): void {
    this.volume?.abandon();
    this.volume = null;
    this.catchingUp.clear();
    this.disk.release(this.directory);
  }

  get isProbing(): boolean {
    return this.probing !== null;
  }

  /** Whether the disk can write and flush. One at a time, since a flush that hangs keeps a thread for itself. */
  probe(): Promise<boolean> {
    return (this.probing ??= this.writeProbe().finally(() => (this.probing = null)));
  }

  fail(error: unknown): void {
    this.onFailure(this, error);
  }

  slowDown(delayMs: number): void {
    this.slowdownMs = delayMs;
    this.volume?.slowDown(delayMs);
  }

  measureSpace(): void {
    this.space = this.disk.space(this.directory);
    this.headroomBytes = usableBytes(this.space) - (this.volume?.unwrittenBytes ?? 0) * WRITE_AMPLIFICATION;
  }

  /** Asks the disk again only when what was published since might have filled it. */
  takeRoom(bytes: number): boolean {
    this.headroomBytes -= bytes * WRITE_AMPLIFICATION;
    if (this.headroomBytes >= 0) return true;
    this.volume?.use(() => this.measureSpace());
    this.headroomBytes -= bytes;
    return this.headroomBytes >= 0;
  }

  /** All of a node's replicas share one allowance a flush, so that clients keep their turn. */
  catchUp(step: CatchUpStep): void {
    if (this.catchingUp.size === 0) this.volume?.afterFlush(() => this.runCatchUpRound());
    this.catchingUp.add(step);
  }

  private async writeProbe(): Promise<boolean> {
    const path = join(this.directory, 'probe');
    try {
      this.disk.write(path, 0, [Buffer.alloc(4096)]);
      await this.disk.flush(path);
      this.disk.remove(path);
      return true;
    } catch (error) {
      this.problem = messageOf(error);
      this.close();
      return false;
    }
  }

  private runCatchUpRound(): void {
    let allowance = CATCH_UP_BYTES_A_ROUND;
    for (const step of this.catchingUp) {
      const copied = step(allowance);
      this.catchingUp.delete(step);
      if (copied === null) continue;
      this.catchingUp.add(step);
      allowance -= copied;
      if (allowance <= 0) break;
    }
    if (this.catchingUp.size > 0) this.volume?.afterFlush(() => this.runCatchUpRound());
  }
}
