import { type FileHandle, open } from 'node:fs/promises';
import { onTestFinished, vi } from 'vitest';

/** Each write to a file handle stores one byte and then finds no room. Gives the way to free the disk. */
export async function fillDisk(): Promise<() => void> {
  const sample = await open(import.meta.filename);
  await sample.close();
  const spies = (['writeFile', 'appendFile'] as const).map((method) =>
    vi.spyOn(Object.getPrototypeOf(sample) as FileHandle, method).mockImplementation(async function (
      this: FileHandle,
    ) {
      await this.write('{');
      throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
    }),
  );
  const free = (): void => spies.forEach((spy) => spy.mockRestore());
  onTestFinished(free);
  return free;
}
