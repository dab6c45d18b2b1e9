import { createHash, createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import type { ScramVerifier, TokenCredential } from '@/lib/model/token-credential';
import type { Verifiers } from '@/lib/broker/engine/scram-users';
import type { ScramHash } from '@/lib/wire/scram';

/** A token, or a SCRAM user. */
interface Account {
  token?: TokenCredential;
  verifiers?: Verifiers;
}

export interface Accounts {
  named(name: string): Account;
  tokenWithSecret(secret: string): TokenCredential | undefined;
}

/** Takes a client's message. It ends with the account that the client has proved, if any, or goes on to `next`. */
export type Step = (message: string) => { reply?: string; next?: Step; account?: Account };

export const mechanisms = new Map<string, (accounts: Accounts) => Step>([
  ['PLAIN', plain],
  ['SCRAM-SHA-256', (accounts) => scram(accounts, 'sha256')],
  ['SCRAM-SHA-512', (accounts) => scram(accounts, 'sha512')],
]);

/** RFC 4616. */
function plain(accounts: Accounts): Step {
  return (message) => {
    const [actingAs, name, secret = ''] = message.split('\0');
    const token = accounts.tokenWithSecret(secret);
    return token?.name === name && (actingAs === '' || actingAs === name) ? { account: { token } } : {};
  };
}

const CLIENT_FIRST =
  /^(?<header>[ny],(?:a=(?<actingAs>[^,]*))?,)(?<bare>n=(?<name>[^,]*),r=(?<nonce>[^,]+).*)$/;
const CLIENT_FINAL = /^(?<unproved>c=(?<binding>[^,]*),r=(?<nonce>[^,]*).*),p=(?<proof>[^,]*)$/;

/** RFC 5802, without channel binding. */
function scram(accounts: Accounts, hash: ScramHash): Step {
  return (clientFirst) => {
    const first = CLIENT_FIRST.exec(clientFirst)?.groups;
    if (!first || (first.actingAs && first.actingAs !== first.name)) return {};
    const account = accounts.named(first.name!.replaceAll('=2C', ',').replaceAll('=3D', '='));
    const verifier = account.verifiers?.[hash];
    const { salt, iterations, storedKey, serverKey } = verifier ?? decoy(`${hash} ${first.name}`);
    const nonce = first.nonce + randomBytes(18).toString('base64url');
    const serverFirst = `r=${nonce},s=${salt},i=${iterations}`;

    const next: Step = (clientFinal) => {
      const final = CLIENT_FINAL.exec(clientFinal)?.groups;
      // Before 2.6.1, librdkafka repeats its own nonce in front of ours.
      if (
        !verifier ||
        !final?.nonce!.endsWith(nonce) ||
        final.binding !== Buffer.from(first.header!).toString('base64')
      )
        return {};
      const sign = (key: string): Buffer =>
        createHmac(hash, Buffer.from(key, 'base64'))
          .update(`${first.bare},${serverFirst},${final.unproved}`)
          .digest();
      const proof = Buffer.from(final.proof!, 'base64');
      const clientKey = sign(storedKey).map((byte, index) => byte ^ (proof[index] ?? 0));
      const isProved = timingSafeEqual(
        createHash(hash).update(clientKey).digest(),
        Buffer.from(storedKey, 'base64'),
      );
      return isProved ? { account, reply: `v=${sign(serverKey).toString('base64')}` } : {};
    };
    return { reply: serverFirst, next };
  };
}

const DECOY_KEY = randomBytes(32);

/** An unknown name gets a steady salt like any other, so that names cannot be found by trying them. */
function decoy(name: string): ScramVerifier {
  const salt = createHmac('sha256', DECOY_KEY).update(name).digest().toString('base64', 0, 16);
  return { salt, iterations: 4096, storedKey: '', serverKey: '' };
}
