import type { ClusterKind } from '../kind';
import { nsqForm, nsqSettings, type NsqSettings } from './settings';
import { nsqTraits } from './traits';

export const nsqKind: ClusterKind<NsqSettings> = {
  traits: nsqTraits,
  settings: nsqSettings,
  form: nsqForm,
  companions: ['schemaRegistry'],
  attach: async (settings) => (await import('./nsq-cluster')).nsqCluster(settings),
  test: async (settings, steps) => (await import('./connection-test')).testNsq(settings, steps),
};
