import { pbkdf2, randomBytes } from 'node:crypto';
import { promisify } from 'node:util';
import { type ScramMechanism, scramMechanisms, type ScramUser } from '@/lib/model/kafka-admin';
import type { ScramUsersFacet } from '../admin-facets';
import { AlterUserScramCredentials, DescribeUserScramCredentials } from '@/lib/wire/kafka/schemas/policies';
import { checked } from './broker-errors';
import type { Brokers } from './brokers';
import type { Link } from './link';

const ITERATIONS = 8192;
const digests = { 'SCRAM-SHA-256': [32, 'sha256'], 'SCRAM-SHA-512': [64, 'sha512'] } as const;

const numberOf = (mechanism: ScramMechanism): number => scramMechanisms.indexOf(mechanism) + 1;

export function scramUsersFacet(brokers: Brokers): ScramUsersFacet {
  const untilAll = (name: string, mechanism: ScramMechanism, exists: boolean): Promise<void> =>
    brokers.untilAll(
      async (link) =>
        (await describe(link)).some((user) => user.name === name && user.mechanism === mechanism) === exists,
    );
  return {
    list: async () => describe(await brokers.controller()),

    /** The password itself never reaches Kafka. */
    async set(name, mechanism, password) {
      const salt = randomBytes(32);
      const [length, digest] = digests[mechanism];
      const saltedPassword = await promisify(pbkdf2)(password, salt, ITERATIONS, length, digest);
      const upsertions = [
        { name, mechanism: numberOf(mechanism), iterations: ITERATIONS, salt, saltedPassword },
      ];
      checked((await (await brokers.controller()).call(AlterUserScramCredentials, { upsertions })).users[0]);
      await untilAll(name, mechanism, true);
    },

    async delete(name, mechanism) {
      const deletions = [{ name, mechanism: numberOf(mechanism) }];
      checked((await (await brokers.controller()).call(AlterUserScramCredentials, { deletions })).users[0]);
      await untilAll(name, mechanism, false);
    },
  };
}

async function describe(link: Link): Promise<ScramUser[]> {
  const { users } = checked(await link.call(DescribeUserScramCredentials, { users: null }));
  return users
    .flatMap(({ name, credentials }) =>
      credentials.map(({ mechanism, iterations }) => ({
        name,
        mechanism: scramMechanisms[mechanism - 1]!,
        iterations,
      })),
    )
    .sort((a, b) => a.name.localeCompare(b.name) || a.mechanism.localeCompare(b.mechanism));
}
