import * as fs from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, sep } from 'node:path';
import { promisify } from 'node:util';
import { totalBytes } from '@/lib/support/bytes';
import { lockDirectory } from '@/lib/support/directory-lock';
import { type DiskSpace, diskSpace } from '@/lib/support/disk-space';
import { flushDirectory, flushDirectorySync } from '@/lib/support/flush-directory';
import type { Disk } from './disk';
import { isOutOfHandles, maxCachedFiles } from './open-files';

const HANDLES_FREED_AT_ONCE = 4;
const LARGE_FILE_BYTES = 8 * 1024 * 1024;
const fdatasync = promisify(fs.fdatasync);

interface OpenFile {
  descriptor: number;
  flushes: number;
  /** Directories whose entries for this file may not be durable yet. */
  unflushedDirectories: string[];
}

/** The real file system. Files open on first use, and the longest open make way for them. */
export class FileDisk implements Disk {
  private readonly files = new Map<string, OpenFile>();

  constructor(private readonly maxOpenFiles = maxCachedFiles()) {}

  write(path: string, position: number, chunks: readonly Buffer[]): void {
    const written = fs.writevSync(this.open(path).descriptor, chunks, position);
    if (written === totalBytes(chunks)) return;
    throw Object.assign(new Error(`Only part of a write to ${path} fitted on the disk.`), { code: 'ENOSPC' });
  }

  read(path: string, position: number, length: number): Buffer {
    if (!this.files.has(path) && this.size(path) === null) return Buffer.alloc(0);
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, fs.readSync(this.open(path).descriptor, bytes, 0, length, position));
  }

  size(path: string): number | null {
    return fs.statSync(path, { throwIfNoEntry: false })?.size ?? null;
  }

  list(directory: string): string[] {
    return this.size(directory) === null ? [] : this.withHandle(() => fs.readdirSync(directory));
  }

  async flush(path: string): Promise<void> {
    const file = this.open(path);
    file.flushes++;
    try {
      await fdatasync(file.descriptor);
      for (const directory of file.unflushedDirectories)
        await this.withHandleAsync(() => flushDirectory(directory));
      file.unflushedDirectories = [];
    } finally {
      if (--file.flushes === 0 && this.files.get(path) !== file) fs.closeSync(file.descriptor);
    }
  }

  flushNow(path: string): void {
    const file = this.open(path);
    fs.fdatasyncSync(file.descriptor);
    for (const directory of file.unflushedDirectories) this.flushDirectoryNow(directory);
    file.unflushedDirectories = [];
  }

  truncate(path: string, size: number): void {
    fs.ftruncateSync(this.open(path).descriptor, size);
    this.flushNow(path);
  }

  rename(from: string, to: string): void {
    this.close(from);
    this.close(to);
    this.freeingAside(to, () => {
      fs.renameSync(from, to);
      this.flushDirectoryNow(dirname(to));
    });
  }

  remove(path: string): void {
    const stats = fs.statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) this.release(path);
    else this.close(path);
    if (!stats) return;
    this.freeingAside(path, () => {
      this.withHandle(() => fs.rmSync(path, { recursive: true }));
      this.flushDirectoryNow(dirname(path));
    });
  }

  async removeInBackground(directories: readonly string[]): Promise<void> {
    const doomed = new Set(directories);
    for (const path of this.files.keys()) if (doomed.has(dirname(path))) this.close(path);
    // One at a time, which leaves the other threads of Node's pool to flush publishes.
    for (const directory of directories)
      await this.withHandleAsync(() => rm(directory, { recursive: true, force: true }));
    if (directories[0]) await this.withHandleAsync(() => flushDirectory(dirname(directories[0]!)));
  }

  space(directory: string): DiskSpace {
    return diskSpace(directory);
  }

  release(directory: string): void {
    for (const path of this.files.keys()) if (path.startsWith(directory + sep)) this.close(path);
  }

  lock(dataDirectory: string): () => void {
    return lockDirectory(dataDirectory, 'broker.lock');
  }

  private open(path: string): OpenFile {
    let file = this.files.get(path);
    if (file) return file;
    if (this.files.size >= this.maxOpenFiles) this.close(this.files.keys().next().value!);
    const directory = dirname(path);
    fs.mkdirSync(directory, { recursive: true, mode: 0o700 });
    const descriptor = this.withHandle(() =>
      fs.openSync(path, fs.constants.O_RDWR | fs.constants.O_CREAT, 0o600),
    );
    // Even a file that is already there may have been made by a process that never flushed its name.
    file = { descriptor, flushes: 0, unflushedDirectories: [directory, dirname(directory)] };
    this.files.set(path, file);
    return file;
  }

  /**
   * Freeing a large file takes tens of milliseconds. That falls to whoever closes it last, so here a thread of
   * the pool does. Windows would refuse to replace an open file.
   */
  private freeingAside(path: string, unlink: () => void): void {
    if (process.platform === 'win32' || (this.size(path) ?? 0) < LARGE_FILE_BYTES) return unlink();
    const descriptor = this.withHandle(() => fs.openSync(path, 'r'));
    try {
      unlink();
    } finally {
      fs.close(descriptor);
    }
  }

  private flushDirectoryNow(directory: string): void {
    this.withHandle(() => flushDirectorySync(directory));
  }

  /** The rest of the process may have used up the handles. The open files then make way, so that no node fails. */
  private withHandle<T>(work: () => T): T {
    for (;;) {
      try {
        return work();
      } catch (error) {
        this.freeHandles(error);
      }
    }
  }

  private async withHandleAsync(work: () => Promise<void>): Promise<void> {
    for (;;) {
      try {
        return await work();
      } catch (error) {
        this.freeHandles(error);
      }
    }
  }

  /** Rethrows the error if closing files cannot help. */
  private freeHandles(error: unknown): void {
    const idle = isOutOfHandles(error) ? [...this.files].filter(([, { flushes }]) => flushes === 0) : [];
    if (idle.length === 0) throw error;
    for (const [path] of idle.slice(0, HANDLES_FREED_AT_ONCE)) this.close(path);
  }

  /** A file that is being flushed is closed when the flush ends. */
  private close(path: string): void {
    const file = this.files.get(path);
    this.files.delete(path);
    if (file?.flushes === 0) fs.closeSync(file.descriptor);
  }
}
