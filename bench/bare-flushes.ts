import { writeSync } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type Sample, throughput } from './measure';

/** What the disk allows: each message is appended to three files, which are flushed side by side. */
export async function bareFlushes(directory: string, bytes: number, total: number): Promise<Sample> {
  const paths = [1, 2, 3].map((node) => join(directory, `copy-${node}`));
  const files = await Promise.all(paths.map((path) => open(path, 'w')));
  const message = Buffer.alloc(bytes, 'x');
  const sample = await throughput([process.pid], async () => {
    for (let sent = 0; sent < total; sent++) {
      for (const { fd } of files) writeSync(fd, message);
      await Promise.all(files.map((file) => file.datasync()));
    }
    return total;
  });
  await Promise.all([...files.map((file) => file.close()), ...paths.map((path) => rm(path))]);
  return sample;
}
