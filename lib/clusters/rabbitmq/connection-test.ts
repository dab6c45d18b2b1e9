import { z } from 'zod';
import { isRefusal } from '@/lib/support/refusal';
import { counted, few } from '@/lib/support/words';
import { blameMissingTls, type ConnectionSteps, StepFailure } from '../connection-steps';
import { tlsOptions } from '../settings';
import { whoami } from './answers';
import { Channels } from './channels';
import { addressOf, Management } from './management';
import type { RabbitSettings } from './settings';

const WATCHING_TAGS = ['monitoring', 'administrator'];

export async function testRabbit(settings: RabbitSettings, steps: ConnectionSteps): Promise<void> {
  const management = new Management(settings);
  const channels = new Channels(settings, management);
  const addresses = management.urls.map(addressOf);
  const secure = management.urls.filter(({ protocol }) => protocol === 'https:').map(addressOf);
  try {
    await steps.reach(addresses);
    await steps.shakeHands(secure, secure.length > 0 ? (tlsOptions(settings.tls) ?? {}) : undefined);
    const { tags } = await management.get('whoami', whoami).catch(async (error: unknown) => {
      if (isRefusal(error) && error.code === 'forbidden')
        throw /Not management user/.test(error.message)
          ? lacksTag()
          : new StepFailure('login', error.message);
      if (secure.length === 0) await blameMissingTls(addresses[0]!);
      throw new StepFailure(
        'port',
        `${few(addresses)}: It does not answer as the management API, whose port is usually 15672.`,
      );
    });
    steps.pass('login', `Signed in as ${settings.username}.`);
    if (!tags.some((tag) => WATCHING_TAGS.includes(tag))) throw lacksTag();
    // Exchanges are listed only for the vhosts in which the user has permissions.
    const vhosts = new Set(
      (await management.get('exchanges?columns=vhost', z.array(z.object({ vhost: z.string() })))).map(
        ({ vhost }) => vhost,
      ),
    );
    const [vhost] = vhosts;
    if (vhost === undefined)
      throw new StepFailure(
        'permission',
        'This user may enter no vhost. Give it permissions in each, even if only ^$.',
      );
    steps.pass('permission', `It may watch ${counted(vhosts.size, 'vhost')}.`);
    const advice = 'Sluice needs AMQP to publish and to show messages. If it is elsewhere, give its address.';
    await steps.each('advertised', addresses.slice(0, 1), () => channels.open(vhost, 'reading'), advice);
    steps.pass('advertised', `Reached AMQP at ${addressOf(await channels.address())}.`);
  } finally {
    await channels.close();
    management.close();
  }
}

const lacksTag = (): StepFailure =>
  new StepFailure('permission', 'This user may not see nodes and connections. Give it the monitoring tag.');
