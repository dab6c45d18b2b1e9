import type { ClusterKind } from '../kind';
import { rocketForm, rocketSettings, type RocketSettings } from './settings';

export const rocketKind: ClusterKind<RocketSettings> = {
  traits: {
    label: 'RocketMQ',
    nouns: { topic: 'topic', partition: 'queue', node: 'broker', namespace: null },
    names: {
      topic: {
        pattern: String.raw`^[\w%|-]{1,127}$`,
        rule: 'Use 1 to 127 letters, digits, dashes, underscores, % or |.',
      },
    },
    addresses: [{ id: 'nameServers', label: 'Name servers' }],
    presets: [],
    messages: { key: true, headers: true, position: true, tombstone: false, timestamp: false, delay: true },
    has: { partitions: true, replicas: true, deadLetters: true, liveResets: true, ownPartitioner: true },
    intake: [
      'It refuses an empty message, and a key or header that is empty, repeated or not text. A space parts one key from the next.',
    ],
  },
  settings: rocketSettings,
  form: rocketForm,
  companions: ['schemaRegistry'],
  attach: async (settings) => (await import('./rocket-cluster')).rocketCluster(settings),
  test: async (settings, steps) => (await import('./connection-test')).testRocket(settings, steps),
};
