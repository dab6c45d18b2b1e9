import { sparePorts } from '../../peers/support/ports';
import { type Ground, operator } from './ground';
import { kafkaClients } from './kafka-clients';
import { nsqClients } from './nsq-clients';

const cluster = 'local';

/** A restart of Sluice restarts this broker too, so its Kafka listeners need ports that stay. */
async function threePortsInARow(): Promise<number> {
  for (;;) {
    const ports = new Set(await sparePorts(500));
    const first = [...ports].find((port) => ports.has(port + 1) && ports.has(port + 2));
    if (first) return first;
  }
}

export async function bundledGround(): Promise<Ground> {
  return {
    args: ['--kafka-port', String(await threePortsInARow())],
    venues: (sluice) => [
      {
        ...operator(sluice, cluster, 'channel'),
        ...nsqClients([{ tcp: sluice.addresses.nsq, http: sluice.addresses.nsqHttp }]),
        features: ['channels', 'topicPausing', 'consumerPausing', 'deadLetters'],
      },
      {
        ...operator(sluice, cluster, 'group'),
        ...kafkaClients(sluice.addresses.kafka),
        features: ['groups', 'topicPausing', 'consumerPausing', 'replication'],
        nodes: {
          ids: ['1', '2', '3'],
          stop: async (node) => void (await sluice.api.call('node.stop', { cluster, node })),
          start: async (node) => void (await sluice.api.call('node.start', { cluster, node })),
        },
      },
    ],
  };
}
