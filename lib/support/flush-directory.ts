/** Until its directory is flushed, a power cut can undo the creation, renaming or removal of a file. */
import { closeSync, fsyncSync, openSync } from 'node:fs';
import { open } from 'node:fs/promises';

/** Windows and some network file systems cannot flush a directory. One that was removed has nothing to flush. */
const HARMLESS_CODES = ['EPERM', 'EISDIR', 'EINVAL', 'ENOTSUP', 'ENOENT'];

function rethrowUnlessHarmless(error: unknown): void {
  if (!HARMLESS_CODES.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
}

export function flushDirectory(path: string): Promise<void> {
  return open(path)
    .then((directory) => directory.sync().finally(() => directory.close()))
    .catch(rethrowUnlessHarmless);
}

export function flushDirectorySync(path: string): void {
  try {
    const descriptor = openSync(path, 'r');
    try {
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    rethrowUnlessHarmless(error);
  }
}
