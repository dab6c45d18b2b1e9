import type { EndpointName, Endpoints, NamesWith } from './api/endpoints';

/** What clients do over NSQ's and Kafka's own protocols, and no API call does. */
type WireOnlyAction =
  | 'broker.configure'
  | 'broker.login'
  | 'group.commit'
  | 'group.join'
  | 'group.leave'
  | 'group.offsets.delete'
  | 'lookupd.register'
  | 'message.consume';

/** One name for each action, whichever way it came in. A forbidden read goes by its endpoint's name. */
export type AuditAction =
  NonNullable<Endpoints[EndpointName]['audit']> | NamesWith<{ audit: null }> | WireOnlyAction;
