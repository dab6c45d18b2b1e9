/** A spare file holds disk space for one later save of the file beside it, in case the disk is full by then. */
import { link, open, rename, rm, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { flushDirectory } from './flush-directory';

const SLACK_BYTES = 16 * 1024;

const sparePath = (path: string): string => `${path}.spare`;

/** Grows the spare to the size of the file. On a disk that is already full it stays as it is. */
export async function keepSpare(path: string): Promise<void> {
  try {
    const { size } = await stat(path);
    const spare = await open(sparePath(path), 'a', 0o600);
    try {
      const missingBytes = size + SLACK_BYTES - (await spare.stat()).size;
      if (missingBytes > 0) await spare.write(Buffer.alloc(missingBytes, ' '));
    } finally {
      await spare.close();
    }
  } catch {
    // There is no file yet, or no room. The next save tries again.
  }
}

/**
 * Replaces a file without needing free space, by overwriting its spare and swapping the two. No
 * block is freed on the way, because whatever filled the disk would take it before the next save.
 */
export async function replaceThroughSpare(path: string, content: Uint8Array): Promise<void> {
  const spare = await open(sparePath(path), 'r+');
  try {
    const { bytesWritten } = await spare.write(content, 0, content.length, 0);
    if (bytesWritten < content.length) throw new Error(`${sparePath(path)} is too small.`);
    await spare.truncate(content.length);
    await spare.datasync();
  } finally {
    await spare.close();
  }
  const outgoing = `${path}.old`;
  await rm(outgoing, { force: true });
  // Some file systems have no hard links. They get a new spare when there is room for one.
  const isKept = await link(path, outgoing).then(
    () => true,
    () => false,
  );
  await rename(sparePath(path), path);
  await flushDirectory(dirname(path));
  if (isKept) await rename(outgoing, sparePath(path));
}
