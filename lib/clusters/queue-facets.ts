/** The facets of a cluster whose queues stand alone. A queue goes by its qualified name, and counts as a topic. */
import type { NewMessage, StoredMessage } from '@/lib/model/message';
import type { NamespacedName } from '@/lib/model/queue-names';
import type { Arguments, Binding, Exchange, queueTypes } from '@/lib/model/routing';

export interface QueuesFacet {
  vhosts(): Promise<string[]>;
  create(queue: NewQueue): Promise<void>;
  /** Fresh from the server, where a snapshot may be seconds old. */
  describe(queue: string): Promise<QueueDescription>;
  /** Takes messages from the head, which stay the queue's until they are removed. With `rotates`, it first makes sure that it can publish. */
  borrow(queue: string, options?: { rotates: boolean }): Promise<Loan>;
}

export interface NewQueue extends NamespacedName {
  type: (typeof queueTypes)[number];
  arguments: Arguments;
}

export interface QueueDescription {
  arguments: Arguments;
  policy: string | null;
  /** What its policies add to its arguments. */
  policySettings: Arguments;
  ready: number | null;
  /** Why no message can be taken from it at all. */
  closedBecause: string | null;
  /** Why a message that is taken and handed back may be lost. */
  returnRisk: string | null;
}

export interface Loan {
  /** Fewer once the queue runs out. Offsets count the messages of this loan. */
  take(most: number): Promise<BorrowedMessage[]>;
  /** Resolves once the server has removed them. */
  remove(messages: BorrowedMessage[]): Promise<void>;
  /** Sends exact copies to the back of the queue, and removes each original once its copy is confirmed. */
  rotate(messages: BorrowedMessage[]): Promise<void>;
  /** Hands back the rest. */
  end(): Promise<void>;
}

export interface BorrowedMessage extends StoredMessage, Pick<NewMessage, 'native'> {
  /** Why and where it last became a dead letter. `queue` is a qualified name. */
  death: { reason: string; queue: string } | null;
}

export interface ExchangesFacet {
  list(vhost?: string): Promise<Exchange[]>;
  create(exchange: NamespacedName & { type: string; arguments: Arguments }): Promise<void>;
  delete(exchange: NamespacedName): Promise<void>;
  /** Each key is a routing key. It answers once the server has confirmed, and refuses what no queue took. */
  publish(exchange: NamespacedName, messages: NewMessage[]): Promise<void>;
  /** Without those of the default exchange. */
  bindings(vhost?: string): Promise<Binding[]>;
  bind(binding: Binding): Promise<void>;
  unbind(binding: Binding): Promise<void>;
  policies(): Promise<Policy[]>;
}

export interface Policy extends NamespacedName {
  pattern: string;
  applyTo: string;
  priority: number;
  definition: Arguments;
}

export interface ConnectionsFacet {
  list(): Promise<ClientConnection[]>;
  close(name: string, reason: string): Promise<void>;
}

export interface ClientConnection extends NamespacedName {
  /** What the client calls itself. */
  label: string | null;
  user: string;
  node: string;
  protocol: string | null;
  tls: boolean | null;
  state: string | null;
  channels: number | null;
  connectedAtMs: number | null;
}
