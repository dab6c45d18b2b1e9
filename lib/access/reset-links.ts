/** A reset link is a file, so whoever can write to the data directory can make one, whether Sluice runs or not. */
import { chmod, unlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { StateFile } from '@/lib/support/state-file';
import { fingerprint, newSecret } from './secrets';
import type { User } from './users';

const LIFETIME_MS = 3_600_000;

const storedReset = z.object({
  user: z.string(),
  expiresAtMs: z.number(),
  /** Of the password that the link replaces. Each new password has a new salt, and so ends every link. */
  saltSha256: z.string().optional(),
});
type Reset = z.infer<typeof storedReset>;

const pathOf = (directory: string, secret: string): string =>
  join(directory, `reset-${fingerprint(secret)}.json`);

/** Gives the link's secret. The file does not hold it, and stays readable to the server when root writes it. */
export async function issueReset(directory: string, { name, password }: User): Promise<string> {
  const secret = newSecret();
  const reset: Reset = {
    user: name,
    expiresAtMs: Date.now() + LIFETIME_MS,
    saltSha256: fingerprint(password.salt),
  };
  const path = pathOf(directory, secret);
  await writeFile(path, JSON.stringify(reset));
  // Whatever the umask.
  await chmod(path, 0o644);
  return secret;
}

/** Gives what the link is for, once. */
export async function redeemReset(directory: string, secret: string): Promise<Reset | undefined> {
  const path = pathOf(directory, secret);
  const reset = await new StateFile(path, { shape: storedReset }).load();
  const first =
    reset &&
    (await unlink(path).then(
      () => true,
      () => false,
    ));
  return first && reset.expiresAtMs > Date.now() ? reset : undefined;
}
