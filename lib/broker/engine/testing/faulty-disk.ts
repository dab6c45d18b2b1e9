import { sep } from 'node:path';
import type { DiskSpace } from '@/lib/support/disk-space';
import type { Clock } from '../clock';
import { totalBytes } from '@/lib/support/bytes';
import { MemoryDisk } from '../storage/memory-disk';

export type Fault = 'slow' | 'writeError' | 'flushError' | 'hang';

/** Small, so that the few bytes of a test span several. */
const PAGE_BYTES = 128;

/** A disk that knows what has been flushed, and can lose the rest, fail, dawdle and rot. */
export class FaultyDisk extends MemoryDisk {
  /** By directory. */
  readonly faults = new Map<string, Fault>();
  capacityBytes = Infinity;
  /** What a power cut is sure to leave of each file. */
  private readonly durable = new Map<string, Buffer>();
  /** Bytes that a failed flush marked clean without writing them, as Linux does. */
  private readonly dropped = new Map<string, [from: number, to: number]>();
  /** A flush counts only for the file that it was started on. */
  private readonly incarnations = new Map<string, number>();
  /** A slow flush that ends after a later one takes nothing back. */
  private readonly latestFlush = new Map<string, number>();
  private flushes = 0;

  constructor(
    private readonly clock: Clock,
    private readonly random: () => number,
  ) {
    super();
  }

  override write(path: string, position: number, chunks: readonly Buffer[]): void {
    if (this.faultAt(path) === 'writeError') throw new Error('EIO: i/o error, write');
    if (position + totalBytes(chunks) - (this.size(path) ?? 0) > this.space().freeBytes)
      throw Object.assign(new Error('ENOSPC: no space left on device, write'), { code: 'ENOSPC' });
    super.write(path, position, chunks);
    const dropped = this.dropped.get(path);
    if (dropped && position <= dropped[0]) dropped[0] = Math.max(dropped[0], position + totalBytes(chunks));
  }

  override flush(path: string): Promise<void> {
    const fault = this.faultAt(path);
    const bytes = this.flushable(path);
    const sequence = ++this.flushes;
    const incarnation = this.incarnations.get(path);
    const delayMs = fault === 'slow' ? this.random() * 6000 : this.random() * 8;
    return new Promise((resolve, reject) => {
      const hang = (): void => {
        if (this.faultAt(path) === 'hang') this.clock.after(1000, hang);
        else reject(new Error('EIO: i/o error, fdatasync'));
      };
      if (fault === 'hang') return hang();
      this.clock.after(delayMs, () => {
        const isSameFile = incarnation === this.incarnations.get(path);
        if (fault === 'flushError') return reject(isSameFile ? this.failFlush(path) : new Error('EIO'));
        if (isSameFile) this.makeDurable(path, bytes, sequence);
        resolve();
      });
    });
  }

  override flushNow(path: string): void {
    const fault = this.faultAt(path);
    if (fault === 'flushError' || fault === 'hang') throw this.failFlush(path);
    if (this.size(path) === null) super.write(path, 0, []);
    this.makeDurable(path, this.flushable(path), ++this.flushes);
  }

  override truncate(path: string, size: number): void {
    super.truncate(path, size);
    const dropped = this.dropped.get(path);
    if (dropped) dropped[1] = Math.min(dropped[1], size);
    this.reincarnate(path);
    this.flushNow(path);
  }

  override rename(from: string, to: string): void {
    super.rename(from, to);
    this.forget(to);
    if (this.durable.has(from)) this.durable.set(to, this.durable.get(from)!);
    this.forget(from);
  }

  override remove(path: string): void {
    for (const each of this.files.has(path) ? [path] : this.pathsUnder(path)) this.forget(each);
    super.remove(path);
  }

  override space(): DiskSpace {
    if (this.capacityBytes === Infinity) return super.space();
    const usedBytes = [...this.files.values()].reduce((sum, { size }) => sum + size, 0);
    return { freeBytes: Math.max(0, this.capacityBytes - usedBytes), totalBytes: this.capacityBytes };
  }

  /** As another program would. */
  fillUp(): void {
    this.capacityBytes -= this.space().freeBytes;
  }

  paths(directory: string): string[] {
    return this.pathsUnder(directory).sort();
  }

  /** Of the bytes that were not flushed, any pages may have reached the disk, or none. */
  cutPower(keepsSomePages = true): void {
    for (const [path, { bytes, size }] of [...this.files]) {
      const flushed = this.durable.get(path);
      const flushedSize = flushed?.length ?? 0;
      const isTorn = keepsSomePages && this.random() < 0.5;
      const left = Buffer.alloc(
        isTorn ? flushedSize + Math.floor(this.random() * (size - flushedSize + 1)) : flushedSize,
      );
      flushed?.copy(left);
      for (let at = 0; isTorn && at < left.length; at += PAGE_BYTES) {
        if (this.random() < 0.9) bytes.copy(left, at, at, at + PAGE_BYTES);
      }
      this.forget(path);
      this.files.delete(path);
      if (!flushed && left.length === 0) continue;
      this.files.set(path, { bytes: left, size: left.length });
      this.durable.set(path, Buffer.from(left));
    }
  }

  flipBit(path: string, position: number, bit = 0): void {
    for (const bytes of [this.files.get(path)!.bytes, this.durable.get(path)]) {
      if (bytes && position < bytes.length) bytes[position]! ^= 1 << bit;
    }
  }

  private faultAt(path: string): Fault | undefined {
    return [...this.faults].find(([directory]) => path.startsWith(directory + sep))?.[1];
  }

  private makeDurable(path: string, bytes: Buffer, sequence: number): void {
    if (sequence < (this.latestFlush.get(path) ?? 0)) return;
    this.latestFlush.set(path, sequence);
    this.durable.set(path, bytes);
  }

  private flushable(path: string): Buffer {
    const bytes = this.read(path, 0, Infinity);
    const [from = 0, to = 0] = this.dropped.get(path) ?? [];
    return from < Math.min(to, bytes.length) ? bytes.fill(0, from, Math.min(to, bytes.length)) : bytes;
  }

  private failFlush(path: string): Error {
    const durable = this.durable.get(path);
    const from = this.read(path, 0, Infinity).findIndex((byte, at) => byte !== durable?.[at]);
    if (from >= 0) this.dropped.set(path, [from, this.size(path)!]);
    return new Error('EIO: i/o error, fdatasync');
  }

  private forget(path: string): void {
    this.durable.delete(path);
    this.dropped.delete(path);
    this.reincarnate(path);
  }

  private reincarnate(path: string): void {
    this.incarnations.set(path, (this.incarnations.get(path) ?? 0) + 1);
  }
}
