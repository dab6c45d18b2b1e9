import { pbkdf2Sync } from 'node:crypto';
import { Kafka, logLevel } from 'kafkajs';
import { expect, test } from 'vitest';
import { errorCodes } from '@/lib/broker/listeners/kafka/errors';
import { AlterUserScramCredentials, DescribeUserScramCredentials } from '@/lib/wire/kafka/schemas/policies';
import { verifierOf } from '@/lib/wire/scram';
import { startBroker } from './support/broker.js';
import { KafkaSocket } from './support/kafka-socket.js';
import { kafkaSocketOf, startGuardedBroker, tokens } from './support/tokens.js';

const salt = Buffer.from('salt');
const saltedPassword = pbkdf2Sync('secret', salt, 4096, 64, 'sha512');
const user = { name: 'CN=app', mechanism: 2, iterations: 4096, salt, saltedPassword };

async function logIn({ kafka }, password, mechanism = 'scram-sha-512') {
  const sasl = { mechanism, username: user.name, password };
  const options = { logLevel: logLevel.NOTHING, connectionTimeout: 30_000, retry: { retries: 0 } };
  const admin = new Kafka({ brokers: kafka, sasl, ...options }).admin();
  await admin.connect();
  return admin.listTopics().finally(() => admin.disconnect());
}

test('a provisioned password is checked, through a restart, until it is deleted', async ({
  onTestFinished,
}) => {
  const sluice = await startBroker({ nodes: 1 });
  onTestFinished(sluice.stop);
  const ask = async (api, request) => (await new KafkaSocket(sluice.kafka[0]).ask(api, request)).users;
  await ask(AlterUserScramCredentials, { upsertions: [user, { ...user, name: 'other' }] });
  expect(sluice.audited).toMatchObject([{ action: 'scramUser.set', user: user.name }, { user: 'other' }]);
  await sluice.restart();

  await logIn(sluice, 'secret');
  await expect(logIn(sluice, 'wrong')).rejects.toThrow('No SCRAM user');
  await expect(logIn(sluice, 'secret', 'scram-sha-256')).rejects.toThrow('No SCRAM user');
  await ask(AlterUserScramCredentials, { deletions: [user] });
  await expect(logIn(sluice, 'secret')).rejects.toThrow('No SCRAM user');
  expect(await ask(DescribeUserScramCredentials, { users: null })).toMatchObject([
    { name: 'other', credentials: [{ mechanism: 2, iterations: 4096 }] },
  ]);
});

test('where tokens are needed, an earlier user opens nothing, and no other is stored', async ({
  onTestFinished,
}) => {
  const sluice = await startGuardedBroker({ nodes: 1 });
  onTestFinished(sluice.stop);
  await sluice.broker.scramUsers.set(user.name, 'sha512', verifierOf('sha512', user));
  await expect(logIn(sluice, 'secret')).rejects.toThrow('The token is wrong');

  const admin = await kafkaSocketOf(sluice.kafka[0], tokens.admin);
  const { users } = await admin.ask(AlterUserScramCredentials, { upsertions: [{ ...user, name: 'other' }] });
  expect(users).toMatchObject([{ errorCode: errorCodes.INVALID_REQUEST }]);
  expect(sluice.broker.scramUsers.names).toEqual([user.name]);
});
