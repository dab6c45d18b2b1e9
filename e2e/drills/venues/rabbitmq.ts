import { setTimeout as sleep } from 'node:timers/promises';
import amqp, { type ConfirmChannel } from 'amqplib';
import { takeTurns } from '../../../lib/support/turns';
import { startRabbit } from '../../peers/support/rabbitmq-cluster';
import { type Drill, POISON, type Venue } from '../drill';
import { type Ground, operator } from './ground';

const cluster = 'rabbitmq';
type Rabbit = Awaited<ReturnType<typeof startRabbit>>;

/** The clients and their classic queues keep to the first node, so that the others can be stopped. */
export async function rabbitGround(): Promise<Ground> {
  const rabbit = await startRabbit({ size: 3 });
  const connect = async (name: string) =>
    (await amqp.connect(rabbit.amqpUrl, { clientProperties: { connection_name: name } })).on(
      'error',
      () => undefined,
    );
  const publisher = await (await connect('the publisher')).createConfirmChannel();
  const declarer = await (await connect('the declarer')).createConfirmChannel();

  const clients: Pick<Venue, 'createTopic' | 'send' | 'consume'> = {
    createTopic: async (topic) => void (await declarer.assertQueue(topic)),
    async send(topic, bodies) {
      for (const body of bodies) publisher.sendToQueue(topic, Buffer.from(body));
      await publisher.waitForConfirms();
    },
    async consume(name, [topic], behaviour) {
      const connection = await connect(name);
      const channel = await connection.createChannel();
      const inTurn = takeTurns();
      let stopped = false;
      await channel.prefetch(20);
      await channel.consume(topic!, (message) => {
        inTurn(async () => {
          while (behaviour.hung && !stopped) await sleep(500);
          if (behaviour.perSecond) await sleep(1000 / behaviour.perSecond);
          if (behaviour.failing) await sleep(100).then(() => channel.reject(message!, true));
          else if (String(message!.content) === POISON) channel.reject(message!, false);
          else channel.ack(message!);
        }).catch(() => undefined);
      });
      return () => ((stopped = true), connection.close());
    },
  };

  return {
    args: ['--rabbitmq', rabbit.urlWithLogin],
    stop: rabbit.stop,
    venues: (sluice) => [
      {
        ...operator(sluice, cluster, 'queue'),
        ...clients,
        features: [],
        ownDrills: [...queueDrills(rabbit, declarer), ...clusterDrills(rabbit, declarer, publisher)],
      },
    ],
  };
}

function queueDrills(rabbit: Rabbit, declarer: ConfirmChannel): Drill[] {
  return [
    {
      name: 'one of two consumers sits on its prefetch',
      withinMs: 90_000,
      async stage(scene) {
        await scene.healthy(20);
        const { behaviour } = await scene.consume({ hung: true });
        return {
          rule: 'prefetch_held',
          subject: scene.subject,
          says: /holds its whole prefetch of 20/,
          advises: /close its connection/,
          repair: async () => (behaviour.hung = false),
        };
      },
    },
    {
      name: 'every delivery is rejected and requeued',
      async stage(scene) {
        const { behaviour } = await scene.healthy(1);
        behaviour.failing = true;
        return {
          rule: 'retry_storm',
          subject: scene.subject,
          says: /delivered again/,
          advises: /rejects with requeue/,
          repair: async () => (behaviour.failing = false),
        };
      },
    },
    {
      name: 'dead letters pile up',
      async stage(scene) {
        const dead = `${scene.prefix}dead`;
        await declarer.assertQueue(dead);
        await declarer.assertQueue(scene.topic, { deadLetterExchange: '', deadLetterRoutingKey: dead });
        await scene.consume();
        scene.feed(5);
        await scene.sleep(12_000);
        const repair = scene.every(3000, () => scene.venue.send(scene.topic, [POISON]));
        return {
          rule: 'dead_letters_growing',
          subject: `queue ${dead}`,
          says: /dead letter/,
          advises: /replay them/,
          repair,
        };
      },
    },
    {
      name: 'a queue nears its length limit',
      async stage(scene) {
        const limit = (most: number) =>
          rabbit.api('PUT', `policies/%2F/${scene.topic}`, {
            pattern: `^${scene.topic}$`,
            definition: { 'max-length': most },
          });
        await limit(1000);
        const { behaviour } = await scene.healthy(5);
        behaviour.perSecond = 4;
        await scene.send(1000);
        return {
          rule: 'queue_near_limit',
          subject: scene.subject,
          says: /limit of 1,000 messages. At the limit it drops its oldest/,
          advises: /raise the limit/,
          repair: () => ((behaviour.perSecond = undefined), limit(100_000)),
        };
      },
    },
    {
      name: 'a retry queue that holds each message for two minutes',
      async run(scene) {
        const retries = `${scene.prefix}retry`;
        await declarer.assertQueue(retries, {
          messageTtl: 120_000,
          deadLetterExchange: '',
          deadLetterRoutingKey: scene.topic,
        });
        await scene.healthy();
        scene.feed(1, { topic: retries });
      },
    },
    {
      name: 'a stream that is written to and not read',
      async run(scene) {
        await declarer.assertQueue(scene.topic, {
          arguments: { 'x-queue-type': 'stream', 'x-initial-cluster-size': 1 },
        });
        scene.feed(5);
      },
    },
  ];
}

function clusterDrills(rabbit: Rabbit, declarer: ConfirmChannel, publisher: ConfirmChannel): Drill[] {
  const alarm = (name: 'memory' | 'disk', command: string, raised: string, usual: string): Drill => ({
    name: `a ${name} alarm blocks the publishers`,
    exclusive: true,
    async stage() {
      await rabbit.ctl(command, raised);
      return {
        rule: 'resource_alarm',
        subject: `node ${rabbit.nodes[0]!.name}`,
        says: new RegExp(`its ${name} alarm`),
        advises: /once the alarm clears/,
        repair: () => rabbit.ctl(command, usual),
      };
    },
  });
  const killed = (index: number) => ({
    rule: 'node_down' as const,
    subject: `node ${rabbit.nodes[index]!.name}`,
    advises: /^Start it again/,
  });
  return [
    {
      name: 'messages match no binding',
      exclusive: true,
      async stage(scene) {
        const repair = scene.every(500, async () =>
          publisher.publish('amq.direct', 'nobody', Buffer.from('lost')),
        );
        return {
          rule: 'unroutable',
          subject: 'cluster',
          says: /match no binding/,
          advises: /add the missing binding/,
          repair,
        };
      },
    },
    alarm('memory', 'set_vm_memory_high_watermark', '0', '0.6'),
    alarm('disk', 'set_disk_free_limit', '100000GB', '50MB'),
    {
      name: 'a node dies with a member of a quorum queue',
      exclusive: true,
      async stage(scene) {
        await declarer.assertQueue(scene.topic, { arguments: { 'x-queue-type': 'quorum' } });
        await scene.sleep(12_000);
        await rabbit.kill(2);
        return { ...killed(2), says: /is down/, repair: () => rabbit.start(2) };
      },
    },
    {
      name: 'a node dies and leaves a queue in a minority',
      exclusive: true,
      async stage(scene) {
        await declarer.assertQueue(scene.topic, {
          arguments: { 'x-queue-type': 'quorum', 'x-quorum-initial-group-size': 2 },
        });
        await scene.sleep(12_000);
        const { members } = await rabbit.api('GET', `queues/%2F/${scene.topic}`);
        const index = rabbit.nodes.findLastIndex(({ name }) => members.includes(name));
        await rabbit.kill(index);
        return {
          rule: 'queue_unavailable',
          pagesAs: 'node_down',
          subject: scene.subject,
          says: /in a minority: it needs 2 of its 2 members/,
          advises: /^Start rabbit/,
          repair: () => rabbit.start(index),
        };
      },
    },
  ];
}
