import { joinAddress } from '@/lib/support/address';
import { isRefusal } from '@/lib/support/refusal';
import { counted, messageOf } from '@/lib/support/words';
import { type ConnectionSteps, StepFailure } from '../connection-steps';
import { tlsOptions } from '../settings';
import { nodesAnswer, statsAnswer } from './answers';
import { NsqHttp } from './nsq-http';
import type { NsqSettings } from './settings';

const LIGHT_STATS = { format: 'json', include_clients: 'false' };

export async function testNsq({ lookupds, nsqds, tls }: NsqSettings, steps: ConnectionSteps): Promise<void> {
  await steps.reach([...lookupds, ...nsqds]);
  const http = new NsqHttp(tlsOptions(tls));
  const statsOf = (address: string): Promise<unknown> =>
    http.get(address, '/stats', LIGHT_STATS, statsAnswer).catch(blameTls);
  try {
    const answers = await steps.each('port', lookupds, (address) =>
      http.get(address, '/nodes', {}, nodesAnswer).catch(blamePort(address, 'nsqlookupd', 4161)),
    );
    await steps.each('port', nsqds, (address) => statsOf(address).catch(blamePort(address, 'nsqd', 4151)));
    steps.skip('login', 'NSQ’s HTTP API has none. An auth secret is first used by a tail.');

    const producers = answers.flatMap((answer) => answer.producers);
    const advertised = [
      ...new Set(producers.map((node) => joinAddress(node.broadcast_address, node.http_port))),
    ];
    await steps.each(
      'advertised',
      advertised,
      statsOf,
      'An nsqd gives this as its own address. Set its --broadcast-address to one that Sluice can reach.',
    );
    if (advertised.length === 0) steps.skip('advertised', 'No lookupd names an nsqd.');
    else
      steps.pass(
        'advertised',
        `Reached ${counted(advertised.length, 'nsqd')} at the addresses that the lookupds give.`,
      );
  } finally {
    http.close();
  }
}

/** An nsqd moves a client to its HTTPS port, so TLS shows only once it is asked something. */
function blameTls(error: unknown): never {
  throw /certificate|TLS[ _]REQUIRED/i.test(messageOf(error))
    ? new StepFailure('tls', messageOf(error))
    : error;
}

function blamePort(address: string, program: string, usualPort: number): (error: unknown) => never {
  return (error) => {
    if (error instanceof StepFailure) throw error;
    if (/ answered 40[13] /.test(messageOf(error)) && isRefusal(error))
      throw new StepFailure('permission', `${error.message} Let Sluice through whatever guards that port.`);
    throw new StepFailure(
      'port',
      `${address}: It does not answer as an ${program}. Give its HTTP port, which is usually ${usualPort}.`,
    );
  };
}
