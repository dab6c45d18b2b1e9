import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { z } from 'zod';
import { Refusal } from '@/lib/support/refusal';
import { takeTurns } from '@/lib/support/turns';

/** One of OWASP's settings for scrypt: 32 MiB, and a few tenths of a second. */
const COST = { N: 2 ** 15, r: 8, p: 3 };
const MAX_WAITING = 16;

export const passwordHash = z.object({
  cost: z.object({ N: z.number(), r: z.number(), p: z.number() }),
  salt: z.string(),
  key: z.string(),
});
export type PasswordHash = z.infer<typeof passwordHash>;

/** Stands in for a user who does not exist, so that the answer takes as long. */
const NOBODY: PasswordHash = { cost: COST, salt: '', key: randomBytes(32).toString('base64') };

const inTurn = takeTurns();
let waiting = 0;

/** One at a time, because the broker's disk writes need the same pool of threads. */
function derive(password: string, salt: string, cost: typeof COST): Promise<Buffer> {
  if (waiting >= MAX_WAITING)
    throw new Refusal('limit_reached', 'Too many people are signing in at once. Try again in a moment.');
  waiting++;
  const run = (): Promise<Buffer> =>
    new Promise((resolve, reject) =>
      scrypt(
        password.normalize('NFKC'),
        salt,
        32,
        { ...cost, maxmem: 256 * cost.N * cost.r },
        (error, key) => (error ? reject(error) : resolve(key)),
      ),
    );
  return inTurn(run).finally(() => waiting--);
}

export async function hashPassword(password: string): Promise<PasswordHash> {
  const salt = randomBytes(16).toString('base64');
  return { cost: COST, salt, key: (await derive(password, salt, COST)).toString('base64') };
}

export async function passwordMatches(password: string, { cost, salt, key } = NOBODY): Promise<boolean> {
  return timingSafeEqual(await derive(password, salt, cost), Buffer.from(key, 'base64'));
}
