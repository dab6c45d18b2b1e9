import { isLoopback } from '@/lib/access/local';
import type { BrokerSettings } from '@/lib/model/broker-settings';
import { Refusal } from '@/lib/support/refusal';
import type { Settings } from './settings';

/** Off loopback, clients need tokens and tokens need TLS, unless the operator has said otherwise. */
export function brokerAccess({
  brokerHost,
  brokerClients,
  brokerPlaintext,
  tlsCert,
}: Settings): Required<Pick<BrokerSettings, 'requireToken' | 'requireTls'>> {
  const isLocal = isLoopback(brokerHost);
  const requireToken = brokerClients ? brokerClients === 'tokens' : !isLocal;
  const requireTls = requireToken && !brokerPlaintext && (!isLocal || tlsCert !== undefined);
  if (requireTls && tlsCert === undefined) {
    throw new Refusal(
      'invalid_config',
      `On ${brokerHost}, clients of the broker log in with tokens, which TLS must protect. Give --tls-cert and --tls-key. ` +
        'On a network that you trust, --broker-plaintext takes tokens without TLS, and --broker-clients anonymous lets anyone do anything.',
    );
  }
  return { requireToken, requireTls };
}
