import { join } from 'node:path';
import { type DiskSpace, usableBytes } from '@/lib/support/disk-space';
import { messageOf } from '@/lib/support/words';
import type { Clock } from '../clock';
import { BallastedDisk } from '../storage/ballasted-disk';
import type { Disk } from '../storage/disk';
import { findJournals, type Journal, replaying } from '../storage/journal';
import { Volume } from '../storage/volume';
import { runToEnd, type TimeSlices } from '../time-slices';

/** A byte published may land on one disk several times: once a node, and in their journals. */
const WRITE_AMPLIFICATION = 8;
/** Another program may be filling the disk, so it is asked again after this much at the latest. */
const MAX_UNCHECKED_BYTES = 512 * 1024;
/** Enough for what is published before a full disk is noticed, and for many deletions. */
const BASE_BALLAST_BYTES = 3 * 1024 * 1024;
const CATCH_UP_BYTES_A_ROUND = 8 * 1024 * 1024;

/** Copies up to about `maxBytes`, and gives how much; null when there is no more to do. */
export type CatchUpStep = (maxBytes: number) => number | null | 'no room';

/** One of the broker's nodes: a directory, and while it runs, the volume in it. */
export class Node {
  volume: Volume | null = null;
  /** Why it is down, unless an operator stopped it. */
  problem: string | null = null;
  slowdownMs = 0;
  /** It is handing its partitions over before a stop, and takes on no others. */
  isLeaving = false;
  space: DiskSpace | null = null;
  readonly disk: BallastedDisk;
  /** Some of its replicas cannot catch up until there is more room on its disk. */
  isWaitingForRoom = false;
  /** What could be written when the disk was last measured, and how much may be before it is measured again. */
  private roomBytes = 0;
  private headroomBytes = 0;
  /** The journals that the last probe replayed. */
  private replayed: Journal[] | null = null;
  private probing: Promise<boolean> | null = null;
  private readonly catchingUp = new Set<CatchUpStep>();

  constructor(
    readonly id: number,
    readonly directory: string,
    private readonly context: { clock: Clock; disk: Disk; slices: TimeSlices },
    private readonly onFailure: (node: Node, error: unknown) => void,
  ) {
    this.disk = new BallastedDisk(context.disk, directory);
  }

  get up(): boolean {
    return this.volume !== null;
  }

  open(Kind = Volume): void {
    const journals = this.replayed ?? findJournals(this.disk, this.directory);
    if (!this.replayed) runToEnd(replaying(this.disk, this.directory, journals));
    this.replayed = null;
    const volume: Volume = new Kind(
      this.context.clock,
      this.disk,
      this.directory,
      (error) => {
        if (this.volume === volume) this.fail(error);
      },
      journals,
    );
    this.volume = volume;
    this.problem = null;
    volume.slowDown(this.slowdownMs);
  }

  close(): void {
    this.volume?.abandon();
    this.volume = null;
    this.catchingUp.clear();
    this.isWaitingForRoom = this.isLeaving = false;
    this.disk.release(this.directory);
  }

  get isProbing(): boolean {
    return this.probing !== null;
  }

  /** Whether the disk can write and flush. If so, it readies the node's files. One at a time, since a flush that hangs keeps a thread for itself. */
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

  /** Measures the disk, tops up the ballast, and tries again any catch-up that had no room. */
  checkSpace(stateBytes: number): void {
    const space = this.measureSpace();
    this.disk.keepBallast(BASE_BALLAST_BYTES + stateBytes + this.volume!.owedBytes, space);
    if (this.isWaitingForRoom) this.runCatchUpRound();
  }

  /** Whether that much more can be written without touching the disk's reserve. */
  takeRoom(bytes: number): boolean {
    this.headroomBytes -= bytes * WRITE_AMPLIFICATION;
    if (this.headroomBytes >= 0) return true;
    this.volume?.use(() => this.measureSpace());
    const fits = bytes <= this.roomBytes;
    this.headroomBytes -= bytes * WRITE_AMPLIFICATION;
    return fits;
  }

  /** All of a node's replicas share one allowance a flush, so that clients keep their turn. */
  catchUp(step: CatchUpStep): void {
    if (this.catchingUp.size === 0) this.volume?.afterFlush(() => this.runCatchUpRound());
    this.catchingUp.add(step);
  }

  private measureSpace(): DiskSpace {
    const space = (this.space = this.disk.space(this.directory));
    this.roomBytes = usableBytes(space) - (this.volume?.unwrittenBytes ?? 0) * WRITE_AMPLIFICATION;
    this.headroomBytes = Math.min(this.roomBytes, MAX_UNCHECKED_BYTES * WRITE_AMPLIFICATION);
    return space;
  }

  private async writeProbe(): Promise<boolean> {
    const path = join(this.directory, 'probe');
    try {
      this.disk.write(path, 0, [Buffer.alloc(4096)]);
      await this.disk.flush(path);
      this.disk.remove(path);
      const journals = findJournals(this.disk, this.directory);
      await this.context.slices.each(replaying(this.disk, this.directory, journals));
      this.replayed = journals;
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
      if (copied !== null) this.catchingUp.add(step);
      this.isWaitingForRoom = copied === 'no room';
      if (copied === 'no room') return;
      allowance -= copied ?? 0;
      if (allowance <= 0 || this.context.slices.isSpent) break;
    }
    if (this.catchingUp.size > 0) this.volume?.afterFlush(() => this.runCatchUpRound());
  }
}
