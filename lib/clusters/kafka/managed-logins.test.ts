/** Against a stand-in that speaks only the login and Metadata, over TLS. */
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createServer } from 'node:tls';
import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryDirectory } from '@/lib/support/testing/temporary-directory';
import { selfSignedCertificate } from '../../../e2e/clients/support/certificate';
import { Brokers } from './brokers';

const { certificate, key } = selfSignedCertificate();
const NINETY_DAYS_MS = 90n * 86_400_000n;

const int16s = (...values) => Buffer.from(Int16Array.from(values).buffer).swap16();
const lifetime = Buffer.from(BigInt64Array.of(NINETY_DAYS_MS).buffer).swap64();
/** Metadata 1, SaslHandshake 1 and SaslAuthenticate 1, by their keys. */
const versions = [0, 0, 3, 3, 1, 1, 17, 1, 1, 36, 1, 1];

async function standIn(accepts = () => true) {
  const logins = [];
  const answer = (request) => {
    const [api, version] = [request.readInt16BE(4), request.readInt16BE(6)];
    if (api === 18) return int16s(...versions, ...(version > 0 ? [0, 0] : []));
    if (api === 17) return int16s(0, 0, 0);
    if (api === 3) return int16s(0, 0, 0, 1, 0, 0);
    logins.push(/auth=Bearer ([\w-]+)/.exec(request.toString())[1]);
    return Buffer.concat([int16s(accepts() ? 0 : 58, -1, 0, 0), lifetime]);
  };
  const server = createServer({ cert: certificate, key }, (socket) => {
    socket.on('error', () => {});
    socket.on('data', (bytes) => {
      for (let at = 0; at < bytes.length; at += 4 + bytes.readInt32BE(at)) {
        const body = answer(bytes.subarray(at));
        socket.write(Buffer.concat([int16s(0, body.length + 4), bytes.subarray(at + 8, at + 12), body]));
      }
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close());
  return { logins, address: `localhost:${server.address().port}` };
}

async function connect(address, sasl) {
  const bundle = join(await temporaryDirectory(), 'system.pem');
  writeFileSync(bundle, certificate);
  vi.stubEnv('SSL_CERT_FILE', bundle);
  const brokers = new Brokers({ brokers: [address], tls: true, sasl });
  onTestFinished(() => (brokers.close(), vi.unstubAllEnvs()));
  return brokers;
}

test('a token of 90 days logs in once, and `tls: true` trusts the system’s authorities', async () => {
  const { address, logins } = await standIn();
  const brokers = await connect(address, { mechanism: 'OAUTHBEARER', token: 'lasting' });
  await brokers.metadata([]);
  await sleep(50);
  await brokers.metadata([]);
  expect(logins).toEqual(['lasting']);
});

test('a refused login is told once, in words', async () => {
  const { address } = await standIn(() => false);
  const brokers = await connect(address, { mechanism: 'OAUTHBEARER', token: 'stale' });
  await expect(brokers.metadata([])).rejects.toThrow(
    `No broker answers. ${address}: It refused the credentials. Check the sasl settings.`,
  );
});

test('MSK is sent a request that is signed with the credentials of the environment', async () => {
  const { address, logins } = await standIn();
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'AKIDEXAMPLE');
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'not-a-real-key');
  vi.stubEnv('AWS_PROFILE', undefined);
  vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');
  await (await connect(address, { mechanism: 'AWS_MSK_IAM', region: 'eu-west-1' })).metadata([]);
  const signed = new URL(Buffer.from(logins[0], 'base64url').toString());
  expect(signed.host).toBe('kafka.eu-west-1.amazonaws.com');
  expect(Object.fromEntries(signed.searchParams)).toMatchObject({
    Action: 'kafka-cluster:Connect',
    'X-Amz-Credential': expect.stringMatching(/^AKIDEXAMPLE\/\d{8}\/eu-west-1\/kafka-cluster\//),
    'X-Amz-Signature': expect.stringMatching(/^[\da-f]{64}$/),
  });
});
