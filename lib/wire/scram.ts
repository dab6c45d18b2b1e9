import { createHash, createHmac } from 'node:crypto';
import type { ScramVerifier } from '@/lib/model/token-credential';

export type ScramHash = 'sha256' | 'sha512';

/** RFC 5802. */
export function verifierOf(
  hash: ScramHash,
  { salt, iterations, saltedPassword }: { salt: Buffer; iterations: number; saltedPassword: Buffer },
): ScramVerifier {
  const key = (label: string): Buffer => createHmac(hash, saltedPassword).update(label).digest();
  return {
    salt: salt.toString('base64'),
    iterations,
    storedKey: createHash(hash).update(key('Client Key')).digest('base64'),
    serverKey: key('Server Key').toString('base64'),
  };
}
