/** The parts of a snapshot for clusters whose queues stand alone, and are fed by exchanges. */
import type { NodeId } from './snapshot';

export interface QueueSnapshot {
  /** Such as `classic`, `quorum` or `stream`. */
  type: string;
  durable: boolean;
  /** It belongs to one connection, and ends with it. */
  exclusive: boolean;
  /** Why it cannot serve, as a sentence. */
  problem: string | null;
  /** `deadLetters` gets other queues' failures. `delay` passes its messages on when their time runs out. */
  purpose: 'work' | 'deadLetters' | 'delay';
  /** Null until the server has counted them, and while the queue is down. */
  ready: number | null;
  unacknowledged: number | null;
  readyBytes: number | null;
  /** Counters. */
  acknowledged: number;
  redelivered: number;
  headTimestampMs: number | null;
  limit: { messages: number | null; bytes: number | null; overflow: string } | null;
  deadLetterExchange: string | null;
  /** The queues whose dead letters come here. */
  deadLettersFrom: string[];
  /** After this many returns, a message is dropped or dead-lettered. */
  deliveryLimit: number | null;
  consumers: QueueConsumerSnapshot[];
}

export interface QueueConsumerSnapshot {
  id: string;
  tag: string;
  connection: string;
  address: string;
  user: string;
  node: NodeId | null;
  /** 0 is no limit. */
  prefetch: number;
  /** False while it stands by for a single active consumer. */
  active: boolean;
  /** Both are null where it shares its channel, whose figures cannot be told apart. */
  unacknowledged: number | null;
  acknowledged: number | null;
}

export interface RoutingSnapshot {
  /** Counter of messages that reached no queue and were dropped, with their publishers none the wiser. */
  dropped: number;
  /** The connections that have published such messages, with their own counters. */
  droppers: { connection: string; dropped: number }[];
  /** The publishers that an alarm holds up. */
  blocked: string[];
}
