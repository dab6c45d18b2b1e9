import { join } from 'node:path';
import { z } from 'zod';
import { lockDirectory } from '@/lib/support/directory-lock';
import { Migrations } from '@/lib/support/migrations';
import { StateFile } from '@/lib/support/state-file';

/** Each is given the directory. The broker's files have their own list, because a backup holds them alone. */
const migrations = new Migrations<string>([]);

export const stateDirectoryOf = (dataDirectory: string): string => join(dataDirectory, 'console');

/** Where browsers found the console when it last started, for commands that print a link. */
export const addressFile = (directory: string): StateFile<{ url: string }> =>
  new StateFile(join(directory, 'address.json'), { shape: z.object({ url: z.string() }) });

/** The console's own part of the data directory: locked for as long as the process lives, and in the latest format. */
export async function openStateDirectory(dataDirectory: string): Promise<string> {
  const directory = stateDirectoryOf(dataDirectory);
  lockDirectory(dataDirectory, join('console', 'lock'));
  const file = new StateFile(join(directory, 'format.json'), {
    shape: z.object({ format: z.int() }),
    remedy: 'Restore it from a backup.',
  });
  await migrations.run({
    place: directory,
    format: (await file.load())?.format ?? 1,
    data: directory,
    setFormat: (format) => file.save({ format }),
  });
  return directory;
}
