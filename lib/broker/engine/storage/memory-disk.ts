import { dirname, sep } from 'node:path';
import { totalBytes } from '@/lib/support/bytes';
import type { DiskSpace } from '@/lib/support/disk-space';
import type { Disk } from './disk';

export interface MemoryFile {
  /** At least `size` long, and zero beyond it. */
  bytes: Buffer;
  size: number;
}

/** Files in memory: where memory topics live, and the base of the simulated disk. */
export class MemoryDisk implements Disk {
  protected readonly files = new Map<string, MemoryFile>();

  write(path: string, position: number, chunks: readonly Buffer[]): void {
    const file = this.files.get(path) ?? { bytes: Buffer.alloc(0), size: 0 };
    this.files.set(path, file);
    file.size = Math.max(file.size, position + totalBytes(chunks));
    if (file.size > file.bytes.length) {
      file.bytes = Buffer.concat([file.bytes], Math.max(file.size, Math.ceil(file.bytes.length * 1.5)));
    }
    for (const chunk of chunks) position += chunk.copy(file.bytes, position);
  }

  read(path: string, position: number, length: number): Buffer {
    const file = this.files.get(path);
    return file
      ? Buffer.from(file.bytes.subarray(position, Math.min(position + length, file.size)))
      : Buffer.alloc(0);
  }

  size(path: string): number | null {
    return this.files.get(path)?.size ?? null;
  }

  list(directory: string): string[] {
    return [
      ...new Set(this.pathsUnder(directory).map((path) => path.slice(directory.length + 1).split(sep)[0]!)),
    ];
  }

  flush(path: string): Promise<void> {
    return Promise.resolve(this.flushNow(path));
  }

  flushNow(path: string): void {
    void path;
  }

  truncate(path: string, size: number): void {
    const file = this.files.get(path);
    if (!file || size >= file.size) return;
    file.bytes.fill(0, size);
    file.size = size;
  }

  rename(from: string, to: string): void {
    this.files.set(to, this.files.get(from)!);
    this.files.delete(from);
  }

  remove(path: string): void {
    if (!this.files.delete(path)) for (const inner of this.pathsUnder(path)) this.files.delete(inner);
  }

  removeInBackground(directories: readonly string[]): Promise<void> {
    const doomed = new Set(directories);
    for (const path of this.files.keys()) if (doomed.has(dirname(path))) this.remove(path);
    return Promise.resolve();
  }

  space(): DiskSpace {
    return { freeBytes: Infinity, totalBytes: Infinity };
  }

  release(): void {}

  lock(): () => void {
    return () => {};
  }

  protected pathsUnder(directory: string): string[] {
    return [...this.files.keys()].filter((path) => path.startsWith(directory + sep));
  }
}
