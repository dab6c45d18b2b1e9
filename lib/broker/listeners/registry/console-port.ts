import type { BrokerSettings } from '@/lib/model/broker-settings';
import { Authenticator } from '../auth/authenticator';
import { type HttpApi, httpServer } from '../http/server';
import type { Shared } from '../shared';
import { type Listener, open } from '../tcp-server';
import { createHash } from 'node:crypto';

const HOST = '127.0.0.1';

/**
 * The console reads the registry as it would any other, on a loopback port that takes only its token.
 * It has checked roles and approvals, and written the audit trail, before it calls.
 */
export async function openConsolePort(
  api: HttpApi,
  { port, secret }: NonNullable<BrokerSettings['consoleRegistry']>,
  shared: Shared,
): Promise<Listener> {
  const authenticator = new Authenticator({ requireToken: true }, () => {});
  const secretSha256 = createHash('sha256').update(secret).digest('hex');
  authenticator.setTokens([
    { id: 'console', name: 'console', secretSha256, grants: [{ role: 'admin' }], expiresAtMs: null },
  ]);
  const server = httpServer(() => api, { host: HOST, advertiseHost: HOST }, { ...shared, authenticator });
  return open(
    server.on('close', () => authenticator.close()),
    HOST,
    port,
    'a restart',
    shared.sockets,
  );
}
