import type { ClusterKind } from '../kind';
import { kafkaForm, kafkaSettings, type KafkaSettings } from './settings';
import { kafkaTraits } from './traits';

export const kafkaKind: ClusterKind<KafkaSettings> = {
  traits: kafkaTraits,
  settings: kafkaSettings,
  form: kafkaForm,
  paste: 'kafkaClient',
  companions: ['schemaRegistry', 'connect'],
  attach: async (settings) => (await import('./kafka-cluster')).kafkaCluster(settings),
  test: async (settings, steps) => (await import('./connection-test')).testKafka(settings, steps),
};
