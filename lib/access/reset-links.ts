/** A reset link is a file, so whoever can write to the data directory can make one, whether Sluice runs or not. */
import { chmod, unlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { StateFile } from '@/lib/support/state-file';
import { fingerprint, newSecret } from './secrets';

const LIFETIME_MS = 3_600_000;

const storedReset = z.object({ user: z.string(), expiresAtMs: z.number() });

const pathOf = (directory: string, secret: string): string =>
  join(directory, `reset-${fingerprint(secret)}.json`);

/** Gives the link's secret. The file does not hold it, and stays readable to the server when root writes it. */
export async function issueReset(directory: string, user: string): Promise<string> {
  const secret = newSecret();
  const reset: z.infer<typeof storedReset> = { user, expiresAtMs: Date.now() + LIFETIME_MS };
  const path = pathOf(directory, secret);
  await writeFile(path, JSON.stringify(reset));
  // Whatever the umask.
  await chmod(path, 0o644);
  return secret;
}

/** Gives the user, once. */
export async function redeemReset(directory: string, secret: string): Promise<string | undefined> {
  const path = pathOf(directory, secret);
  const reset = await new StateFile(path, { shape: storedReset }).load();
  const first =
    reset &&
    (await unlink(path).then(
      () => true,
      () => false,
    ));
  return first && reset.expiresAtMs > Date.now() ? reset.user : undefined;
}
