/** Where clients need a token, a password would open nothing, so none is stored or shown. */
import { AlterUserScramCredentials, DescribeUserScramCredentials } from '@/lib/wire/kafka/schemas/policies';
import { type ScramHash, verifierOf } from '@/lib/wire/scram';
import { attempt, attemptAsync, KafkaError } from '../errors';
import { type Context, handler } from '../handler';
import type { RequestOf } from '@/lib/wire/kafka/codec/api';

type Alteration = RequestOf<typeof AlterUserScramCredentials>;

/** Kafka numbers them from 1. */
const hashes: ScramHash[] = ['sha256', 'sha512'];
const ITERATIONS = { least: 4096, most: 16_384 };
const MAX_NAME_OR_SALT_LENGTH = 256;

export const describeUserScramCredentials = handler(DescribeUserScramCredentials, ({ users }, { login }) => {
  const asked = users?.length ? users.map(({ name }) => name) : (login.scramUsers?.names ?? []);
  return {
    users: [...timesNamed(asked)].map(([name, times]) =>
      attempt({ name }, () => {
        if (times > 1) throw namedTwice();
        const verifiers = login.scramUsers?.get(name);
        if (!verifiers) throw new KafkaError('RESOURCE_NOT_FOUND', 'There is no such SCRAM user.');
        return {
          credentials: hashes.flatMap((hash, index) =>
            verifiers[hash] ? { mechanism: index + 1, iterations: verifiers[hash].iterations } : [],
          ),
        };
      }),
    ),
  };
});

export const alterUserScramCredentials = handler(AlterUserScramCredentials, async (request, context) => {
  const changes = new Map([...request.deletions, ...request.upsertions].map((each) => [each.name, each]));
  const named = timesNamed([...request.deletions, ...request.upsertions].map(({ name }) => name));
  const users = [];
  for (const [name, change] of changes) {
    const action = 'salt' in change ? 'scramUser.set' : 'scramUser.delete';
    const work = (): Promise<void> => {
      if (named.get(name)! > 1) throw namedTwice();
      return alter(change, context);
    };
    users.push(
      await attemptAsync(
        { name },
        () => context.audited({ action, user: name.slice(0, MAX_NAME_OR_SALT_LENGTH) }, work),
        {
          not_found: 'RESOURCE_NOT_FOUND',
        },
      ),
    );
    await context.broker.slices.pause();
  }
  return { users };
});

function alter(change: Alteration[keyof Alteration][number], { login }: Context): Promise<void> {
  const { name, mechanism } = change;
  const hash = hashes[mechanism - 1];
  if (!login.scramUsers)
    throw new KafkaError(
      'INVALID_REQUEST',
      'Clients of this broker log in with tokens. Create one in the console.',
    );
  if (name === '' || name.length > MAX_NAME_OR_SALT_LENGTH)
    throw unacceptable(`A name has 1 to ${MAX_NAME_OR_SALT_LENGTH} characters.`);
  if (!hash) throw new KafkaError('UNSUPPORTED_SASL_MECHANISM');
  if (!('salt' in change)) return login.scramUsers.delete(name, hash);
  if (change.iterations < ITERATIONS.least || change.iterations > ITERATIONS.most)
    throw unacceptable(`The iterations must be between ${ITERATIONS.least} and ${ITERATIONS.most}.`);
  if (change.salt.length > MAX_NAME_OR_SALT_LENGTH)
    throw unacceptable(`A salt has at most ${MAX_NAME_OR_SALT_LENGTH} bytes.`);
  return login.scramUsers.set(name, hash, verifierOf(hash, change));
}

function timesNamed(names: string[]): Map<string, number> {
  const times = new Map<string, number>();
  for (const name of names) times.set(name, (times.get(name) ?? 0) + 1);
  return times;
}

function namedTwice(): KafkaError {
  return new KafkaError('DUPLICATE_RESOURCE', 'The request names this user twice.');
}

function unacceptable(message: string): KafkaError {
  return new KafkaError('UNACCEPTABLE_CREDENTIAL', message);
}
