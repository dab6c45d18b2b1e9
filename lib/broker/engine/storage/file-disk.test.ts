import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { FileDisk } from './file-disk';

/** The paths that were flushed, in order. A power cut cannot be staged, so this watches the calls. */
const flushed = vi.hoisted(() => []);

vi.mock('node:fs', async (original) => {
  const fs = await original();
  const paths = new Map();
  const noting =
    (flush) =>
    (descriptor, ...rest) => (flushed.push(paths.get(descriptor)), flush(descriptor, ...rest));
  return {
    ...fs,
    openSync(path, ...rest) {
      const descriptor = fs.openSync(path, ...rest);
      paths.set(descriptor, path);
      return descriptor;
    },
    fdatasync: noting(fs.fdatasync),
    fdatasyncSync: noting(fs.fdatasyncSync),
    fsyncSync: noting(fs.fsyncSync),
  };
});

vi.mock('node:fs/promises', async (original) => {
  const fs = await original();
  return {
    async open(path) {
      const handle = await fs.open(path);
      return { sync: () => (flushed.push(path), handle.sync()), close: () => handle.close() };
    },
  };
});

let root, disk, file;
const takeFlushed = () => flushed.splice(0).map((path) => relative(root, path) || '.');

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'sluice-disk-'));
  disk = new FileDisk();
  file = join(root, 'logs/first');
  disk.write(file, 0, [Buffer.from('message')]);
});

afterEach(() => {
  disk.release(root);
  rmSync(root, { recursive: true });
});

test.each(['flush', 'flushNow'])(
  'the first %s of a file saves its name and its directory’s too',
  async (flush) => {
    await disk[flush](file);
    expect(takeFlushed()).toEqual(['logs/first', 'logs', '.']);
    await disk[flush](file);
    expect(takeFlushed()).toEqual(['logs/first']);
  },
);

test('a rename and a removal are durable when they return', () => {
  const renamed = join(root, 'logs/second');
  disk.rename(file, renamed);
  expect(takeFlushed()).toEqual(['logs']);
  disk.remove(renamed);
  expect(takeFlushed()).toEqual(['logs']);
});
