import type { Sluice } from '../../support/sluice';
import type { Venue } from '../drill';

/** A running cluster, and how Sluice attaches to it. */
export interface Ground {
  /** Its entry under `clusters`. */
  config?: object;
  args?: string[];
  venues(this: void, sluice: Sluice): Venue[];
  stop?(this: void): Promise<unknown>;
}

/** An operator's tools, which are Sluice's own API on every cluster. */
export function operator({ api }: Sluice, cluster: string, consumerKind: Venue['consumerKind']) {
  const tools: Omit<Venue, 'features' | 'send' | 'consume'> = {
    cluster,
    consumerKind,
    async createTopic(topic, consumer, { partitions, replicas, maxAttempts }) {
      await api.call('topic.create', { cluster, body: { name: topic, partitions, replicas } });
      if (consumerKind === 'channel')
        await api.call('channel.create', { cluster, topic, body: { name: consumer, maxAttempts } });
    },
    async pauseTopic(topic, paused) {
      await api.call(paused ? 'topic.pause' : 'topic.resume', { cluster, topic });
    },
    async pauseConsumer(topic, name, paused) {
      if (consumerKind === 'group')
        await api.call(paused ? 'group.pause' : 'group.resume', { cluster, group: name });
      else await api.call(paused ? 'channel.pause' : 'channel.resume', { cluster, topic, channel: name });
    },
    async skip(group, { topic, partition, offset }) {
      const next = String(Number(offset) + 1);
      await api.call('group.reset', {
        cluster,
        group,
        body: { to: 'offset', topic, partitions: [partition], offset: next },
      });
    },
    async addPartitions(topic, total) {
      await api.call('topic.grow', { cluster, topic, body: { total } });
    },
  };
  return tools;
}
