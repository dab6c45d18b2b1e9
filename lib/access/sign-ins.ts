import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { fingerprint, newSecret } from './secrets';
import { StoredList } from './stored-list';

const MAX_PER_USER = 20;

const storedSignIn = z.object({
  id: z.string(),
  secretSha256: z.string(),
  user: z.string(),
  /** What the OIDC provider or the directory said. Null for a user of the console. */
  groups: z.array(z.string()).nullable(),
  address: z.string().nullable(),
  browser: z.string().nullable(),
  createdAtMs: z.number(),
  expiresAtMs: z.number(),
});
export type SignIn = z.infer<typeof storedSignIn>;

export type NewSignIn = Pick<SignIn, 'user' | 'groups' | 'address' | 'browser'>;

/** The browsers that are signed in. Each holds a secret in a cookie. */
export class SignIns {
  private constructor(
    private readonly stored: StoredList<SignIn>,
    readonly lifetimeMs: number,
  ) {}

  static async open(path: string, lifetimeMs: number): Promise<SignIns> {
    return new SignIns(await StoredList.open(path, { shape: z.array(storedSignIn) }), lifetimeMs);
  }

  /** Newest first. */
  live(): SignIn[] {
    const nowMs = Date.now();
    return this.stored.items.filter(({ expiresAtMs }) => expiresAtMs > nowMs);
  }

  find(secret: string): SignIn | undefined {
    const sought = fingerprint(secret);
    return this.live().find(({ secretSha256 }) => secretSha256 === sought);
  }

  /** Gives the secret. A user's oldest sign-ins make way for it. */
  async begin(details: NewSignIn): Promise<string> {
    const secret = newSecret();
    const createdAtMs = Date.now();
    const signIn = {
      ...details,
      id: randomUUID(),
      secretSha256: fingerprint(secret),
      createdAtMs,
      expiresAtMs: createdAtMs + this.lifetimeMs,
    };
    const withIt = (): SignIn[] => {
      let own = 0;
      return [signIn, ...this.live()].filter(({ user }) => user !== details.user || ++own <= MAX_PER_USER);
    };
    // Someone must be able to get in and free the disk.
    await this.stored.update(withIt, { despiteFullDisk: true });
    return secret;
  }

  end(isEnded: (signIn: SignIn) => boolean): Promise<void> {
    return this.stored.revoke(() => this.live().filter((signIn) => !isEnded(signIn)));
  }
}
