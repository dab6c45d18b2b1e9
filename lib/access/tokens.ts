import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { storedGrant } from '@/lib/model/grant-schema';
import type { Grant } from '@/lib/model/grants';
import { Refusal } from '@/lib/support/refusal';
import type { TokenCredential } from '@/lib/model/token-credential';
import { fingerprint, newSecret, scramVerifier } from './secrets';
import { StoredList } from './stored-list';

const MAX_TOKENS = 1000;

export interface Token extends TokenCredential {
  createdAtMs: number;
  createdBy: string;
}

const verifier = z.object({
  salt: z.string(),
  iterations: z.number(),
  storedKey: z.string(),
  serverKey: z.string(),
});
const storedToken: z.ZodType<Token> = z.object({
  id: z.string(),
  name: z.string(),
  grants: z.array(storedGrant),
  expiresAtMs: z.number().nullable(),
  secretSha256: z.string(),
  scram: z.object({ sha256: verifier, sha512: verifier }),
  createdAtMs: z.number(),
  createdBy: z.string(),
});

const format = {
  shape: z.array(storedToken),
  remedy: 'Repair it, or restore it from a backup. Removing it revokes every token.',
  maxMib: 16,
};

export interface NewToken {
  name: string;
  grants: Grant[];
  expiresAtMs: number | null;
  createdBy: string;
}

export function newCredential({ name, grants, expiresAtMs }: Omit<NewToken, 'createdBy'>): {
  credential: TokenCredential;
  secret: string;
} {
  const secret = `sluice_${newSecret()}`;
  const scram = { sha256: scramVerifier(secret, 'sha256'), sha512: scramVerifier(secret, 'sha512') };
  return {
    credential: { id: randomUUID(), name, grants, expiresAtMs, secretSha256: fingerprint(secret), scram },
    secret,
  };
}

/** Credentials for scripts, and for clients of the broker. */
export class Tokens {
  private constructor(private readonly stored: StoredList<Token>) {}

  static async open(path: string): Promise<Tokens> {
    return new Tokens(await StoredList.open(path, format));
  }

  /** With those that have expired. */
  get all(): readonly Token[] {
    return this.stored.items;
  }

  live(): Token[] {
    return this.all.filter(({ expiresAtMs }) => (expiresAtMs ?? Infinity) > Date.now());
  }

  /** Calls back when a token has been created or revoked, before that is answered. */
  onChange(listener: () => void): void {
    this.stored.on('change', listener);
  }

  find(secret: string): Token | undefined {
    const sought = fingerprint(secret);
    return this.live().find(({ secretSha256 }) => secretSha256 === sought);
  }

  /** The secret is not kept. */
  async create(details: NewToken): Promise<{ token: Token; secret: string }> {
    const { credential, secret } = newCredential(details);
    const token = { ...details, ...credential, createdAtMs: Date.now() };
    await this.stored.update((tokens) => {
      if (tokens.some(({ name }) => name === token.name))
        throw new Refusal('already_exists', `There is already a token "${token.name}".`);
      if (tokens.length >= MAX_TOKENS)
        throw new Refusal('limit_reached', `There are ${MAX_TOKENS} tokens already. Revoke some.`);
      return [...tokens, token];
    });
    return { token, secret };
  }

  async revoke(name: string): Promise<Token> {
    const token = this.all.find((other) => other.name === name);
    if (!token) throw new Refusal('not_found', `There is no token "${name}".`);
    await this.stored.revoke((tokens) => tokens.filter((other) => other !== token));
    return token;
  }
}
