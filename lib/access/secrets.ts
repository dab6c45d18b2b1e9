import { createHash, pbkdf2Sync, randomBytes } from 'node:crypto';
import type { ScramVerifier } from '@/lib/model/token-credential';
import { type ScramHash, verifierOf } from '@/lib/wire/scram';

/** The least that Kafka clients accept. A random secret gains nothing from more. */
const SCRAM_ITERATIONS = 4096;

export function newSecret(): string {
  return randomBytes(32).toString('base64url');
}

/** Random secrets are kept, and looked up, by this alone. */
export function fingerprint(secret: string): string {
  return createHash('sha256').update(secret).digest('hex');
}

export function scramVerifier(secret: string, hash: ScramHash): ScramVerifier {
  const salt = randomBytes(16);
  const saltedPassword = pbkdf2Sync(secret, salt, SCRAM_ITERATIONS, hash === 'sha256' ? 32 : 64, hash);
  return verifierOf(hash, { salt, iterations: SCRAM_ITERATIONS, saltedPassword });
}
