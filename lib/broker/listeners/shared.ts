import type { Socket } from 'node:net';
import type { Authenticator } from './auth/authenticator';
import type { BrokerLog } from './broker-log';
import type { ConnectionBudgets } from './connection-budgets';

/** What all of the broker's ports share. */
export interface Shared {
  readonly authenticator: Authenticator;
  readonly log: BrokerLog;
  readonly budgets: ConnectionBudgets;
  /** Every open connection. */
  readonly sockets: Set<Socket>;
}
