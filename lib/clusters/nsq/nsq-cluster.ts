import { defaultChannelSettings } from '@/lib/model/channel';
import { Refusal } from '@/lib/support/refusal';
import type { Cluster } from '../cluster';
import type { NsqSettings } from './settings';
import { tlsOptions } from '../settings';
import { Discovery } from './discovery';
import { NsqAdmin } from './nsq-admin';
import { NsqHttp } from './nsq-http';
import { NsqPublisher } from './nsq-publisher';
import { NsqSnapshots } from './nsq-snapshot';
import { NsqTails } from './nsq-tails';

export function nsqCluster(settings: NsqSettings): Cluster {
  const tls = tlsOptions(settings.tls);
  const http = new NsqHttp(tls);
  const discovery = new Discovery(http, settings);
  const snapshots = new NsqSnapshots(http, discovery, settings.lookupds.length);
  const admin = new NsqAdmin(http, discovery, settings.lookupds);
  const publisher = new NsqPublisher(http, admin, settings.publish === 'fan-out');
  const tails = new NsqTails(http, discovery, { tls, authSecret: settings.authSecret });
  const endTails = (topic: string): Promise<void> =>
    tails.end(topic, 'The topic or one of its channels is being deleted.');
  return {
    addresses: { lookup: settings.lookupds[0], nsqHttp: settings.nsqds[0] },
    snapshot: () => snapshots.take(),
    roster: discovery,
    topics: {
      async create({ name, partitions = 1, replicas = 1, config = {} }) {
        if (partitions > 1 || replicas > 1 || Object.keys(config).length > 0) {
          throw new Refusal('unsupported', 'NSQ topics have no partitions, replicas or settings.');
        }
        await admin.createTopic(name);
      },
      delete: (topic) => endTails(topic).then(() => admin.deleteTopic(topic)),
      publish: (topic, messages) => publisher.publish(topic, messages),
    },
    emptying: { empty: (topic) => admin.emptyTopic(topic) },
    pausing: { setPaused: (topic, paused) => admin.pauseTopic(topic, paused) },
    stream: tails,
    channels: {
      async create(topic, channel, options) {
        const defaults: Record<string, unknown> = { ...defaultChannelSettings };
        if (
          Object.entries(options).some(([name, value]) => value !== undefined && value !== defaults[name])
        ) {
          throw new Refusal('unsupported', 'NSQ channels have no settings, and cannot start in the past.');
        }
        await admin.createChannel(topic, channel);
      },
      delete: (topic, channel) => endTails(topic).then(() => admin.deleteChannel(topic, channel)),
      empty: (topic, channel) => admin.changeChannel(topic, channel, 'empty'),
      setPaused: (topic, channel, paused) =>
        admin.changeChannel(topic, channel, paused ? 'pause' : 'unpause'),
    },
    tombstones: { tombstone: (topic, node) => endTails(topic).then(() => admin.tombstone(topic, node)) },
    async close() {
      await tails.end(null, 'Sluice is shutting down.');
      http.close();
    },
  };
}
