/** Kafka Connect, as the monitor and the pages see it. */

export interface ConnectorSnapshot {
  /** The name of its Connect cluster. */
  connect: string;
  name: string;
  type: string;
  plugin: string;
  /** Connect's word, such as `RUNNING`, or `UNKNOWN` while Connect does not answer. */
  state: string;
  worker: string | null;
  /** The root of the first failure, without what it quotes of a message. */
  cause: string | null;
  tasks: { id: number; state: string; worker: string | null; cause: string | null }[];
  topics: string[];
  /** A sink's consumer group. */
  group: string | null;
  failedOn: Culprit | null;
}

/** The message that a sink cannot convert. */
export interface Culprit {
  topic: string;
  partition: number;
  offset: number;
  /** The unread message before it, if any. Connect drops a whole batch for one bad message. */
  previousOffset: number | null;
}

export interface ConnectorName {
  connect: string;
  connector: string;
}

/** Unique within a cluster, since the name of a Connect cluster holds no slash. */
export const connectorId = ({ connect, name }: Pick<ConnectorSnapshot, 'connect' | 'name'>): string =>
  `${connect}/${name}`;

export function splitConnectorId(id: string): ConnectorName {
  const [connect = '', ...rest] = id.split('/');
  return { connect, connector: rest.join('/') };
}

export const hasFailed = ({ state, tasks }: Pick<ConnectorSnapshot, 'state' | 'tasks'>): boolean =>
  state === 'FAILED' || tasks.some((task) => task.state === 'FAILED');
