import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { FileDisk } from './file-disk';

/** The paths that were flushed, in order. A power cut cannot be staged, so this watches the calls. */
const flushed = vi.hoisted(() => []);
/** What the system refuses: directory flushes, as Windows does, or more than so many open files. */
const system = vi.hoisted(() => ({}));

vi.mock('node:fs', async (original) => {
  const fs = await original();
  const paths = new Map();
  const noting =
    (flush) =>
    (descriptor, ...rest) => (flushed.push(paths.get(descriptor)), flush(descriptor, ...rest));
  return {
    ...fs,
    openSync(path, ...rest) {
      if (paths.size >= system.maxOpenFiles) throw Object.assign(new Error('EMFILE'), { code: 'EMFILE' });
      const descriptor = fs.openSync(path, ...rest);
      paths.set(descriptor, path);
      return descriptor;
    },
    closeSync: (descriptor) => (paths.delete(descriptor), fs.closeSync(descriptor)),
    fdatasync: noting(fs.fdatasync),
    fdatasyncSync: noting(fs.fdatasyncSync),
    fsyncSync: noting((descriptor) => {
      if (system.directoryError) throw system.directoryError;
      fs.fsyncSync(descriptor);
    }),
  };
});

vi.mock('node:fs/promises', async (original) => {
  const fs = await original();
  return {
    async open(path) {
      const handle = await fs.open(path);
      return {
        sync: () => (
          flushed.push(path),
          system.directoryError ? Promise.reject(system.directoryError) : handle.sync()
        ),
        close: () => handle.close(),
      };
    },
  };
});

let root, disk, file;
const takeFlushed = () => flushed.splice(0).map((path) => relative(root, path) || '.');

beforeEach(() => {
  Object.assign(system, { directoryError: null, maxOpenFiles: Infinity });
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

test('works where directories cannot be flushed, but not where their flush fails', async () => {
  system.directoryError = Object.assign(new Error('operation not permitted, fsync'), { code: 'EPERM' });
  await disk.flush(file);
  disk.rename(file, `${file}.renamed`);
  expect(disk.read(`${file}.renamed`, 0, 99).toString()).toBe('message');
  system.directoryError = Object.assign(new Error('i/o error, fsync'), { code: 'EIO' });
  expect(() => disk.remove(`${file}.renamed`)).toThrow('i/o error');
});

test('closes some of its files when the process has run out of handles', () => {
  system.maxOpenFiles = 10;
  const paths = Array.from({ length: 50 }, (_, index) => join(root, `logs/${index}`));
  for (const path of paths) disk.write(path, 0, [Buffer.from(path)]);
  disk.flushNow(paths.at(-1));
  expect(paths.map((path) => disk.read(path, 0, 999).toString())).toEqual(paths);
});
