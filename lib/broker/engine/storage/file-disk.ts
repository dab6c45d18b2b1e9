import * as fs from 'node:fs';
import { dirname, sep } from 'node:path';
import { promisify } from 'node:util';
import { totalBytes } from '@/lib/support/bytes';
import { lockDirectory } from '@/lib/support/directory-lock';
import { type DiskSpace, diskSpace } from '@/lib/support/disk-space';
import { flushDirectory, flushDirectorySync } from '@/lib/support/flush-directory';
import type { Disk } from './disk';

const MAX_OPEN_FILES = 2048;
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

  write(path: string, position: number, chunks: readonly Buffer[]): void {
    const written = fs.writevSync(this.open(path).descriptor, chunks, position);
    if (written < totalBytes(chunks)) throw new Error(`Only part of a write to ${path} fitted on the disk.`);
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
    return this.size(directory) === null ? [] : fs.readdirSync(directory);
  }

  async flush(path: string): Promise<void> {
    const file = this.open(path);
    file.flushes++;
    try {
      await fdatasync(file.descriptor);
      for (const directory of file.unflushedDirectories) await flushDirectory(directory);
      file.unflushedDirectories = [];
    } finally {
      if (--file.flushes === 0 && this.files.get(path) !== file) fs.closeSync(file.descriptor);
    }
  }

  flushNow(path: string): void {
    const file = this.open(path);
    fs.fdatasyncSync(file.descriptor);
    file.unflushedDirectories.forEach(flushDirectorySync);
    file.unflushedDirectories = [];
  }

  truncate(path: string, size: number): void {
    fs.ftruncateSync(this.open(path).descriptor, size);
    this.flushNow(path);
  }

  rename(from: string, to: string): void {
    this.close(from);
    this.close(to);
    fs.renameSync(from, to);
    flushDirectorySync(dirname(to));
  }

  remove(path: string): void {
    const stats = fs.statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) this.release(path);
    else this.close(path);
    if (!stats) return;
    fs.rmSync(path, { recursive: true });
    flushDirectorySync(dirname(path));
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
    if (this.files.size >= MAX_OPEN_FILES) this.close(this.files.keys().next().value!);
    const directory = dirname(path);
    fs.mkdirSync(directory, { recursive: true, mode: 0o700 });
    const descriptor = fs.openSync(path, fs.constants.O_RDWR | fs.constants.O_CREAT, 0o600);
    // Even a file that is already there may have been made by a process that never flushed its name.
    file = { descriptor, flushes: 0, unflushedDirectories: [directory, dirname(directory)] };
    this.files.set(path, file);
    return file;
  }

  /** A file that is being flushed is closed when the flush ends. */
  private close(path: string): void {
    const file = this.files.get(path);
    this.files.delete(path);
    if (file?.flushes === 0) fs.closeSync(file.descriptor);
  }
}
