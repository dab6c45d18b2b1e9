import type { ClusterKind } from '../kind';
import { rabbitForm, rabbitSettings, type RabbitSettings } from './settings';

export const rabbitKind: ClusterKind<RabbitSettings> = {
  traits: {
    label: 'RabbitMQ',
    nouns: { topic: 'queue', partition: 'queue', node: 'node', namespace: 'vhost' },
    names: {
      topic: {
        pattern: String.raw`^(?!amq\.|\.\.?$)[^\x00-\x1f]{1,255}$`,
        rule: 'Use up to 255 characters on one line. Names that start with amq. are reserved.',
      },
    },
    addresses: [{ id: 'management', label: 'Management API' }],
    presets: [],
    has: { replicas: true, deadLetters: true },
    messages: { key: true, headers: true, position: false, tombstone: false, timestamp: true, delay: false },
    outflow: ['Typed headers become text, and properties become headers named amqp.…'],
    intake: [
      'A queue has no keys, so a key travels in the header x-sluice-key.',
      'Of headers that share a name, a consumer sees only the last.',
    ],
  },
  settings: rabbitSettings,
  form: rabbitForm,
  companions: ['schemaRegistry'],
  attach: async (settings) => (await import('./rabbit-cluster')).rabbitCluster(settings),
  test: async (settings, steps) => (await import('./connection-test')).testRabbit(settings, steps),
};
