import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { tryLock } from 'fs-native-extensions';
import { Refusal } from '@/lib/support/refusal';
import { messageOf } from '@/lib/support/words';

export const stateDirectoryOf = (dataDirectory: string): string => join(dataDirectory, 'console');

/** The console's own part of the data directory, locked for as long as the process lives. */
export function lockStateDirectory(dataDirectory: string): string {
  const directory = stateDirectoryOf(dataDirectory);
  let descriptor: number;
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    descriptor = openSync(join(directory, 'lock'), 'a');
  } catch (error) {
    throw new Refusal(
      'invalid_config',
      `Cannot write to ${dataDirectory} (${messageOf(error)}). Choose another directory with --data-dir.`,
    );
  }
  if (tryLock(descriptor)) return directory;
  closeSync(descriptor);
  throw new Refusal(
    'conflict',
    `Another Sluice is using ${dataDirectory}. Stop it, or choose another directory with --data-dir.`,
  );
}
