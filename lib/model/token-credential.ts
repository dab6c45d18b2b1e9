import type { Grant } from './grants';

/** What a server keeps to check a SCRAM login (RFC 5802). All three are base64. */
export interface ScramVerifier {
  salt: string;
  iterations: number;
  storedKey: string;
  serverKey: string;
}

/** Enough to recognise a token, but not to use it. Under SASL, its name is the user name and its secret the password. */
export interface TokenCredential {
  id: string;
  name: string;
  /** Whoever checks the token must check this too: expiry is not announced. */
  expiresAtMs: number | null;
  /** In hex, of the secret as UTF-8. */
  secretSha256: string;
  /** Absent for a token that is never used over SASL. */
  scram?: Record<'sha256' | 'sha512', ScramVerifier>;
  grants: Grant[];
  /** Patterns. The broker hands out whole messages, so reading these takes the right to unmask. */
  maskedTopics?: string[];
}
