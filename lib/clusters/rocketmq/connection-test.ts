import { counted } from '@/lib/support/words';
import { blameMissingTls, type ConnectionSteps, StepFailure } from '../connection-steps';
import { tlsOptions } from '../settings';
import { clusterInfo, topicConfigs } from './answers';
import { ServerRefusal, Servers } from './servers';
import type { RocketSettings } from './settings';

export async function testRocket(settings: RocketSettings, steps: ConnectionSteps): Promise<void> {
  const { nameServers, tls, accessKey } = settings;
  await steps.reach(nameServers);
  await steps.shakeHands(nameServers, tlsOptions(tls));
  const servers = new Servers(settings);
  try {
    const answers = await steps.each('port', nameServers, (address) =>
      servers.read(address, 'clusterInfo', {}, clusterInfo).catch(async (error: unknown) => {
        if (!tls && !(error instanceof ServerRefusal)) await blameMissingTls(address);
        throw new StepFailure(
          'port',
          `${address}: It does not answer as a name server, whose port is usually 9876.`,
        );
      }),
    );
    const masters = [
      ...new Set(
        answers.flatMap(({ brokerAddrTable }) =>
          Object.values(brokerAddrTable).flatMap(({ brokerAddrs }) => brokerAddrs[0] ?? []),
        ),
      ),
    ];
    if (masters.length === 0)
      throw new StepFailure('advertised', 'No broker is registered. Check each broker’s namesrvAddr.');
    // Only brokers check signatures, so they must be reached before the login can be tried.
    const refusals = await steps.each(
      'advertised',
      masters,
      (address) =>
        servers.read(address, 'topicConfigs', {}, topicConfigs).then(
          () => undefined,
          (error: unknown) => (error instanceof ServerRefusal ? error : Promise.reject(error as Error)),
        ),
      'A broker gives this as its own address. Set its brokerIP1 to one that Sluice can reach.',
    );
    steps.pass(
      'advertised',
      `Reached ${counted(masters.length, 'broker')} at the addresses that the name servers give.`,
    );
    const refusal = refusals.find(Boolean);
    if (refusal && /permission to access/i.test(refusal.message))
      throw new StepFailure(
        'permission',
        'This user may not list topics. Allow it List and Get on the cluster, its topics and its groups.',
      );
    if (refusal)
      throw new StepFailure(
        'login',
        accessKey
          ? 'A broker refused the signature. Check the access key and the secret key.'
          : 'The brokers demand signed requests. Give an access key and a secret key.',
      );
    if (accessKey) steps.pass('login', 'The brokers took its signed requests.');
    else steps.skip('login', 'It asks for none.');
  } finally {
    servers.close();
  }
}
