import { execFileSync } from 'node:child_process';
import { statfsSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { diskSpace, requireRoom } from './disk-space';

vi.mock('node:fs');
vi.mock('node:child_process');

/** As on a Docker Desktop mount: 1 MiB transfers, and blocks of 4 KiB. */
const sharedMount = { bsize: 1024 ** 2, blocks: 100_000, bavail: 1000 };
const onePercentFree = { freeBytes: 4_096_000, totalBytes: 409_600_000 };

test('blocks are counted in the fragment size, where Node reports it', () => {
  statfsSync.mockReturnValue({ ...sharedMount, frsize: 4096 });
  expect(diskSpace('/reported')).toEqual(onePercentFree);
  expect(() => requireRoom('/reported', 1, 'This file')).toThrow('This file would leave the disk');
});

test.runIf(process.platform === 'linux')('where Node does not, the system is asked once', () => {
  statfsSync.mockReturnValue(sharedMount);
  execFileSync.mockReturnValue('4096\n');
  expect([diskSpace('/asked'), diskSpace('/asked')]).toEqual([onePercentFree, onePercentFree]);
  expect(execFileSync).toHaveBeenCalledOnce();
});
