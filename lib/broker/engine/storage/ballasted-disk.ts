import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { totalBytes } from '@/lib/support/bytes';
import type { DiskSpace } from '@/lib/support/disk-space';
import { isOutOfSpace } from '@/lib/support/refusal';
import type { Disk } from './disk';

const BLOCK_BYTES = 256 * 1024;
const MAX_BLOCKS_AT_ONCE = 12;
/** A new file takes more than its bytes: a whole block, and perhaps a directory. */
const OVERHEAD_BYTES = 16 * 1024;

/** Random, so that a file system that compresses must still find room for it. */
const block = randomBytes(BLOCK_BYTES);

/**
 * One node's disk, with a file of ballast on it. When another program has filled the disk, a write
 * frees just enough of the ballast for itself. So the node can still save what it has acknowledged,
 * and record the deletions that make room.
 */
export class BallastedDisk implements Disk {
  private readonly ballastPath: string;

  constructor(
    private readonly disk: Disk,
    directory: string,
  ) {
    this.ballastPath = join(directory, 'ballast');
  }

  /** Adds to the ballast if it is smaller than wanted, a little at a time. */
  keepBallast(wantedBytes: number, { freeBytes }: DiskSpace): void {
    if (freeBytes === Infinity) return;
    const sizeBytes = this.disk.size(this.ballastPath) ?? 0;
    const blocks = Math.min(
      Math.ceil((wantedBytes - sizeBytes) / BLOCK_BYTES),
      Math.floor(freeBytes / 4 / BLOCK_BYTES),
      MAX_BLOCKS_AT_ONCE,
    );
    try {
      if (blocks > 0) this.disk.write(this.ballastPath, sizeBytes, Array<Buffer>(blocks).fill(block));
    } catch (error) {
      if (!isOutOfSpace(error)) throw error;
    }
  }

  write(path: string, position: number, chunks: readonly Buffer[]): void {
    for (;;) {
      try {
        return this.disk.write(path, position, chunks);
      } catch (error) {
        const ballastBytes = isOutOfSpace(error) && this.disk.size(this.ballastPath);
        if (!ballastBytes) throw error;
        this.disk.truncate(this.ballastPath, Math.max(0, ballastBytes - totalBytes(chunks) - OVERHEAD_BYTES));
      }
    }
  }

  read: Disk['read'] = (path, position, length) => this.disk.read(path, position, length);
  size: Disk['size'] = (path) => this.disk.size(path);
  list: Disk['list'] = (directory) => this.disk.list(directory);
  flush: Disk['flush'] = (path) => this.disk.flush(path);
  flushNow: Disk['flushNow'] = (path) => this.disk.flushNow(path);
  truncate: Disk['truncate'] = (path, size) => this.disk.truncate(path, size);
  rename: Disk['rename'] = (from, to) => this.disk.rename(from, to);
  remove: Disk['remove'] = (path) => this.disk.remove(path);
  removeInBackground: Disk['removeInBackground'] = (directories) => this.disk.removeInBackground(directories);
  space: Disk['space'] = (directory) => this.disk.space(directory);
  release: Disk['release'] = (directory) => this.disk.release(directory);
  lock: Disk['lock'] = (dataDirectory) => this.disk.lock(dataDirectory);
}
