import { once } from 'node:events';
import { startRocket } from '../../peers/support/rocketmq-cluster';
import { type Drill, POISON, type Venue } from '../drill';
import { type Ground, operator } from './ground';

const cluster = 'rocketmq';
/** A consumer whose name ends so takes its messages in order. */
const ORDERED = '-ordered';

export async function rocketGround(): Promise<Ground> {
  const rocket = await startRocket({ masters: ['broker-a', 'broker-b'] });
  const java = rocket.runJava('DrillClient');
  java.output.on('line', (line) => java.output.emit(`done ${line.split(' ')[0]}`, line.split(' ')[1]));
  let commands = 0;
  async function tell(...words: unknown[]): Promise<void> {
    java.input.write(`${++commands} ${words.join(' ')}\n`);
    const [failure] = await once(java.output, `done ${commands}`);
    if (failure) throw new Error(failure);
  }

  const clients: Pick<Venue, 'send' | 'consume'> = {
    send: (topic, bodies) => tell('send', topic, ...bodies),
    async consume(group, [topic], behaviour) {
      const id = ++commands;
      const behave = () =>
        tell(
          'behave',
          id,
          behaviour.hung ?? false,
          behaviour.perSecond ? Math.round(1000 / behaviour.perSecond) : 0,
        );
      await behave();
      await tell('consume', id, group, topic, group.endsWith(ORDERED) ? 'ordered' : 'concurrent');
      const following = setInterval(() => void behave(), 500);
      return () => (clearInterval(following), tell('stop', id));
    },
  };

  const ownDrills: Drill[] = [
    {
      name: 'an ordered consumer is blocked on one message',
      async stage(scene) {
        scene.consumer += ORDERED;
        await scene.healthy();
        await scene.venue.send(scene.topic, [POISON]);
        return {
          rule: 'consumer_stuck',
          subject: scene.subject,
          says: /It is at offset \d+/,
          advises: /Skip that message/,
          repair: ({ stuckOn }) => scene.venue.skip(scene.consumer, stuckOn!),
        };
      },
    },
    {
      name: 'a group’s dead letters pile up',
      async stage(scene) {
        await scene.healthy(10);
        const repair = scene.every(3000, () => scene.venue.send(scene.topic, [POISON]));
        return {
          rule: 'dead_letters_growing',
          subject: scene.subject,
          says: /dead letter/,
          advises: /replay them/,
          repair,
        };
      },
    },
    {
      name: 'a broker dies',
      exclusive: true,
      async stage() {
        await rocket.kill('broker-b');
        return {
          rule: 'node_down',
          subject: 'node broker-b',
          says: /is down/,
          advises: /^Start it again/,
          repair: () => rocket.start('broker-b'),
        };
      },
    },
  ];

  return {
    args: ['--rocketmq', rocket.nameServer],
    stop: () => Promise.all([java.stop(), rocket.stop()]),
    venues(sluice) {
      const tools = operator(sluice, cluster, 'group');
      const createTopic: Venue['createTopic'] = (topic, consumer) =>
        tools.createTopic(topic, consumer, { partitions: 2 });
      return [{ ...tools, ...clients, createTopic, features: ['consumerPausing'], ownDrills }];
    },
  };
}
