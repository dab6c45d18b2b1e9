import { newCredential } from '@/lib/access/tokens';
import type { BrokerSettings } from '@/lib/model/broker-settings';
import type { TokenCredential } from '@/lib/model/token-credential';

/** How the sample clients reach the broker. */
export interface SampleLogin {
  /** Where it listens. The advertised host might lead off this machine. */
  host: string;
  /** The clients dial the sockets of their own process, so there is nobody whom a certificate would rule out. */
  tls: { rejectUnauthorized: false } | undefined;
  token?: { name: string; secret: string };
}

/** No stored token can have a space in its name. */
const NAME = 'sample traffic';
const loopbackFor = new Map([
  ['0.0.0.0', '127.0.0.1'],
  ['::', '::1'],
]);

/** Where clients need a token, the sample traffic gets one for its own topics, which is never stored or shown. */
export function sampleLogin(settings: BrokerSettings): {
  login: SampleLogin;
  credentials: TokenCredential[];
} {
  const tls = settings.requireTls ? ({ rejectUnauthorized: false } as const) : undefined;
  const login = { host: loopbackFor.get(settings.host) ?? settings.host, tls };
  if (!settings.requireToken) return { login, credentials: [] };
  const { credential, secret } = newCredential({
    name: NAME,
    grants: [{ role: 'operator', topics: ['demo.*'] }],
    expiresAtMs: null,
  });
  return { login: { ...login, token: { name: NAME, secret } }, credentials: [credential] };
}
