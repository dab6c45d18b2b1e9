import { newCredential } from '@/lib/access/tokens';
import { SaslAuthenticate, SaslHandshake } from '@/lib/wire/kafka/schemas/sasl';
import { startBroker } from './broker.js';
import { KafkaSocket } from './kafka-socket.js';

export function token(name, role, limits = {}, expiresAtMs = null) {
  const { credential, secret } = newCredential({ name, grants: [{ role, ...limits }], expiresAtMs });
  return { ...credential, secret };
}

const shop = { topics: ['shop.*'] };
export const tokens = {
  admin: token('admin', 'admin'),
  operator: token('shop-operator', 'operator', shop),
  reader: token('shop-reader', 'reader', shop),
  viewer: token('shop-viewer', 'viewer', shop),
  elsewhere: token('elsewhere', 'admin', { clusters: ['kafka'] }),
};

export const startGuardedBroker = (overrides) =>
  startBroker({ requireToken: true, tokens: Object.values(tokens), ...overrides });

export async function kafkaSocketOf(address, { name, secret }) {
  const client = new KafkaSocket(address);
  await client.ask(SaslHandshake, { mechanism: 'PLAIN' });
  client.login = await client.ask(SaslAuthenticate, { message: Buffer.from(`\0${name}\0${secret}`) });
  return client;
}
