import type { ConnectionOptions } from '@platformatic/kafka';
import { joinAddress } from '@/lib/support/address';
import { counted } from '@/lib/support/words';
import { DescribeLogDirs, Metadata } from '@/lib/wire/kafka/schemas/cluster';
import { explanationOf } from '../connection-problem';
import { blameMissingTls, type ConnectionSteps, StepFailure } from '../connection-steps';
import { tlsOptions } from '../settings';
import { errorName } from './broker-errors';
import { saslOptions } from './credentials';
import { Link } from './link';
import type { KafkaSettings } from './settings';

const TIMEOUT_MS = 4000;
const NO_TOPICS = { topics: [], allowAutoTopicCreation: false };

export async function testKafka(settings: KafkaSettings, steps: ConnectionSteps): Promise<void> {
  const { brokers, sasl } = settings;
  const tls = tlsOptions(settings.tls);
  const anonymous = { tls, connectTimeout: TIMEOUT_MS, requestTimeout: TIMEOUT_MS };
  const loggedIn = { ...anonymous, sasl: saslOptions(settings) };

  await steps.reach(brokers);
  await steps.shakeHands(brokers, tls);
  // Every Kafka port tells its versions before any login.
  await steps.each('port', brokers, (address) =>
    using(address, anonymous, (link) => link.versionOf(Metadata)).catch(async (error: unknown) => {
      if (!tls) await blameMissingTls(address);
      // Since TLS 1.3, a server refuses a client's certificate only after the handshake.
      if (/certificate/.test(explanationOf(error)))
        throw new StepFailure('tls', `${address}: ${explanationOf(error)}`);
      throw new StepFailure('port', `${address}: It does not answer as a Kafka broker. Check the port.`);
    }),
  );

  await steps.each('login', brokers, (address) =>
    using(address, loggedIn, (link) => link.call(Metadata, NO_TOPICS)).catch((error: unknown) => {
      if (sasl) throw error;
      throw new StepFailure('login', `${address}: It requires a login. Choose a SASL mechanism.`);
    }),
  );
  if (sasl) steps.pass('login', `It accepted the ${sasl.mechanism} login.`);
  else steps.skip('login', 'It asks for none.');

  const [seen] = await steps.each('permission', brokers.slice(0, 1), (address) =>
    using(address, loggedIn, async (link) => ({
      metadata: await link.call(Metadata, { ...NO_TOPICS, topics: null }),
      // Some hosted services lack this request, which says nothing about permission.
      logDirs: await link.call(DescribeLogDirs, { topics: [] }).catch(() => ({ errorCode: 0 })),
    })),
  );
  const { metadata, logDirs } = seen!;
  const seesCluster = errorName(logDirs) !== 'CLUSTER_AUTHORIZATION_FAILED';
  const topics = counted(metadata.topics.length, 'topic');
  if (!seesCluster && metadata.topics.length === 0)
    throw new StepFailure(
      'permission',
      'This login may describe neither the cluster nor any topic. Allow it Describe on the cluster, its topics and its groups.',
    );
  steps.pass(
    'permission',
    seesCluster
      ? `It may describe ${topics}.`
      : `It may describe ${topics}, but not the cluster, so sizes will be unknown.`,
  );

  const advertised = metadata.brokers.map(({ host, port }) => joinAddress(host, port));
  await steps.each(
    'advertised',
    advertised,
    (address) => using(address, loggedIn, (link) => link.call(Metadata, NO_TOPICS)),
    'A broker gives this as its own address. Set its advertised.listeners to one that Sluice can reach.',
  );
  steps.pass(
    'advertised',
    `Reached ${counted(advertised.length, 'broker')} at the addresses that the cluster gives.`,
  );
}

function using<Result>(
  address: string,
  options: ConnectionOptions,
  work: (link: Link) => Promise<Result>,
): Promise<Result> {
  const link = new Link(address, options);
  return work(link).finally(() => link.close());
}
