import type { DiskSpace } from '@/lib/support/disk-space';

/**
 * The engine's only way to files. Reads and writes are synchronous because they meet the page
 * cache; only a flush waits for the device. Nothing written survives a power cut until flushed.
 */
export interface Disk {
  /** Creates the file and its directories where needed. */
  write(path: string, position: number, chunks: readonly Buffer[]): void;
  /** Gives fewer bytes at the end of the file, and none when it is missing. */
  read(path: string, position: number, length: number): Buffer;
  /** Null when the file is missing. */
  size(path: string): number | null;
  /** The names in a directory; none when it is missing. */
  list(directory: string): string[];
  /** Makes the file's bytes, and its name, durable. */
  flush(path: string): Promise<void>;
  flushNow(path: string): void;
  /** These three are durable when they return. */
  truncate(path: string, size: number): void;
  rename(from: string, to: string): void;
  /** Removes a file, or a directory with all that it holds, if it is there. */
  remove(path: string): void;
  /** Removes directories that are never used again, without holding up the thread. They share a parent. */
  removeInBackground(directories: readonly string[]): Promise<void>;
  space(directory: string): DiskSpace;
  /** Closes the files that are open under a directory. */
  release(directory: string): void;
  /** Keeps other brokers out of a data directory, and gives the way to unlock it. */
  lock(dataDirectory: string): () => void;
}

export function readWhole(disk: Disk, path: string): Buffer {
  return disk.read(path, 0, disk.size(path) ?? 0);
}

/** After a crash the file holds either these bytes or what it held before. */
export function replaceWhole(disk: Disk, path: string, bytes: Buffer): void {
  const draft = `${path}.new`;
  disk.remove(draft);
  disk.write(draft, 0, [bytes]);
  disk.flushNow(draft);
  disk.rename(draft, path);
}
