/** The last of a disk is a reserve, which is left for reading, emptying and deleting. Every writer stops short of it. */
import { execFileSync } from 'node:child_process';
import { type StatsFs, statfsSync } from 'node:fs';
import { Refusal } from './refusal';

const MAX_RESERVE_BYTES = 1024 ** 3;
const RESERVE_SHARE = 0.05;
const USUAL_BLOCK_BYTES = 4096;

export interface DiskSpace {
  freeBytes: number;
  totalBytes: number;
}

/** How much may still be written. It is negative once the reserve has been touched. */
export function usableBytes({ freeBytes, totalBytes }: DiskSpace): number {
  return freeBytes - Math.min(MAX_RESERVE_BYTES, totalBytes * RESERVE_SHARE);
}

export function diskSpace(directory: string): DiskSpace {
  const stats = statfsSync(directory);
  const unit = blockBytes(directory, stats);
  return { freeBytes: stats.bavail * unit, totalBytes: stats.blocks * unit };
}

/** Refuses a write that would reach into the reserve. `what` opens the sentence that says so. */
export function requireRoom(directory: string, bytes: number, what: string): void {
  if (bytes <= usableBytes(diskSpace(directory))) return;
  throw new Refusal(
    'disk_full',
    `${what} would leave the disk of Sluice’s data directory nearly full. Free some space on it.`,
  );
}

const fragmentBytes = new Map<string, number>();

/**
 * Linux counts blocks in `frsize`, which older versions of Node do not report. It equals `bsize`
 * except on shared mounts such as Docker Desktop's, where `bsize` is a much larger transfer size.
 */
function blockBytes(directory: string, { bsize, frsize }: StatsFs & { frsize?: number }): number {
  if (frsize) return frsize;
  if (process.platform !== 'linux' || bsize <= USUAL_BLOCK_BYTES) return bsize;
  if (!fragmentBytes.has(directory)) fragmentBytes.set(directory, askFragmentBytes(directory) || bsize);
  return fragmentBytes.get(directory)!;
}

/** Gives 0 where `stat` is not installed. */
function askFragmentBytes(directory: string): number {
  try {
    return Number(execFileSync('stat', ['-f', '-c', '%S', '--', directory], { encoding: 'utf8' }));
  } catch {
    return 0;
  }
}
