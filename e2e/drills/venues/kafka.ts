import { once } from 'node:events';
import { startKafka } from '../../peers/support/kafka-cluster';
import { startConnect } from '../../peers/support/companions';
import { estateDrills } from '../estate-drills';
import type { Incident } from '../drill';
import { type Ground, operator } from './ground';
import { kafkaClients } from './kafka-clients';

const cluster = 'kafka';
const IDS = [1, 2, 3];

export async function kafkaGround(): Promise<Ground> {
  const kafka = await startKafka({ controllers: 3 });
  const connect = await startConnect(kafka.brokers);
  const signalAll = (signal: NodeJS.Signals) => IDS.forEach((id) => kafka.process(id).kill(signal));

  const freeze: Incident = {
    name: 'the whole cluster stops answering',
    exclusive: true,
    async stage() {
      signalAll('SIGSTOP');
      return {
        rule: 'cluster_unreachable',
        subject: 'cluster',
        says: /answer/,
        advises: /network|keeps trying/,
        repair: async () => signalAll('SIGCONT'),
      };
    },
  };

  return {
    config: { id: cluster, kafka: { brokers: kafka.brokers }, connect: [{ url: connect.url }] },
    stop: () => Promise.all([connect.stop(), kafka.stop()]),
    venues: (sluice) => [
      {
        ...operator(sluice, cluster, 'group'),
        ...kafkaClients(kafka.brokers),
        features: ['groups', 'transactions', 'replication'],
        ownDrills: [
          freeze,
          ...estateDrills(sluice, cluster, { brokers: kafka.brokers, directory: connect.directory }),
        ],
        nodes: {
          ids: IDS.map(String),
          async stop(id, how) {
            const node = kafka.process(Number(id));
            await Promise.all([once(node, 'exit'), node.kill(how === 'gracefully' ? 'SIGTERM' : 'SIGKILL')]);
          },
          start: (id) => kafka.start(Number(id)),
        },
      },
    ],
  };
}
