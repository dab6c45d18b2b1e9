import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tryLock } from 'fs-native-extensions';
import { Refusal } from './refusal';
import { messageOf } from './words';

/**
 * Keeps a second Sluice out of a part of the data directory, and gives the way to unlock it. The
 * system frees the lock when the process or the thread ends, however it ends.
 */
export function lockDirectory(dataDirectory: string, lockFile: string): () => void {
  const path = join(dataDirectory, lockFile);
  let descriptor: number;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    descriptor = openSync(path, 'a');
  } catch (error) {
    throw new Refusal(
      'invalid_config',
      `Cannot write to ${dataDirectory} (${messageOf(error)}). Choose another directory with --data-dir.`,
    );
  }
  if (tryLock(descriptor)) return () => closeSync(descriptor);
  closeSync(descriptor);
  throw new Refusal(
    'conflict',
    `Another Sluice is using ${dataDirectory}. Stop it, or choose another directory with --data-dir.`,
  );
}
