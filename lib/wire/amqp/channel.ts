/** What Sluice asks of an AMQP server: getting and consuming, publishing with confirms, and temporary queues. */
import type { AmqpConnection, Method } from './connection';
import { bits, long, longlong, type NewTable, short, shortstr, table } from './fields';
import { methods } from './frames';
import { Properties } from './properties';

const RESERVED = short(0);
const CONFIRM_TIMEOUT_MS = 15_000;

export interface AmqpMessage {
  exchange: string;
  routingKey: string;
  properties: Properties;
  body: Uint8Array;
}

export interface Delivery extends AmqpMessage {
  tag: bigint;
  redelivered: boolean;
}

/** `rejected` is a queue's refusal, as when it is full. `unroutable` means that no queue got it. */
export type Confirm = 'confirmed' | 'rejected' | 'unroutable';

export class AmqpChannel {
  /** Why the server has stopped reading from this connection, while it has. */
  blocked: string | undefined;
  private published = 0;
  private readonly unconfirmed = new Map<
    number,
    { message: AmqpMessage; returned: boolean; settle: (confirm: Confirm | Error) => void }
  >();
  private onDelivery: ((delivery: Delivery) => void) | undefined;

  constructor(readonly connection: AmqpConnection) {
    connection.on('method', (method) => this.take(method));
    connection.on('closed', (error) => {
      for (const { settle } of this.unconfirmed.values()) settle(error);
    });
  }

  /** How many messages are ready at this moment. It creates nothing. */
  async countReady(queue: string): Promise<number> {
    const { args } = await this.connection.ask(
      methods.queueDeclare,
      RESERVED,
      shortstr(queue),
      bits(true),
      table({}),
    );
    args.shortstr();
    return args.long();
  }

  /** A queue that ends with this connection. */
  async declareExclusive(queue: string, settings: NewTable): Promise<void> {
    await this.connection.ask(
      methods.queueDeclare,
      RESERVED,
      shortstr(queue),
      bits(false, false, true),
      table(settings),
    );
  }

  /** Gives how many messages went. */
  async purge(queue: string): Promise<number> {
    return (await this.connection.ask(methods.queuePurge, RESERVED, shortstr(queue), bits())).args.long();
  }

  async bind(queue: string, exchange: string, routingKey: string, settings: Buffer): Promise<void> {
    await this.connection.ask(
      methods.queueBind,
      RESERVED,
      shortstr(queue),
      shortstr(exchange),
      shortstr(routingKey),
      bits(),
      settings,
    );
  }

  /** The next ready message, which stays the server's until it is acknowledged. */
  async get(queue: string): Promise<Delivery | null> {
    const answer = await this.connection.ask(methods.basicGet, RESERVED, shortstr(queue), bits());
    return answer.id === methods.basicGetOk ? deliveryOf(answer) : null;
  }

  /** Gives the consumer's tag. */
  async consume(
    queue: string,
    { prefetch, settings = {} }: { prefetch: number; settings?: NewTable },
    onDelivery: (delivery: Delivery) => void,
  ): Promise<string> {
    this.onDelivery = onDelivery;
    await this.connection.ask(methods.basicQos, long(0), short(prefetch), bits());
    const { args } = await this.connection.ask(
      methods.basicConsume,
      RESERVED,
      shortstr(queue),
      shortstr(''),
      bits(),
      table(settings),
    );
    return args.shortstr();
  }

  async cancel(tag: string): Promise<void> {
    await this.connection.ask(methods.basicCancel, shortstr(tag), bits());
  }

  /** Resolves once the server has dealt with all that was sent before. It resets the prefetch of later consumers. */
  async caughtUp(): Promise<void> {
    await this.connection.ask(methods.basicQos, long(0), short(0), bits());
  }

  acknowledge({ tag }: Pick<Delivery, 'tag'>, { andEarlier = false } = {}): void {
    this.connection.send(methods.basicAck, longlong(tag), bits(andEarlier));
  }

  /** Call it once, before `publish`. */
  async selectConfirms(): Promise<void> {
    await this.connection.ask(methods.confirmSelect, bits());
  }

  /** Rejects if the connection ends first, in which case the message may or may not have arrived. */
  publish(message: AmqpMessage): Promise<Confirm> {
    const { connection } = this;
    if (connection.failure) return Promise.reject(connection.failure);
    const { exchange, routingKey, properties, body } = message;
    connection.send(methods.basicPublish, RESERVED, shortstr(exchange), shortstr(routingKey), bits(true));
    connection.sendContent(properties.bytes, body);
    const number = ++this.published;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => connection.end(new Error('It timed out.')), CONFIRM_TIMEOUT_MS);
      const settle = (confirm: Confirm | Error): void => {
        clearTimeout(timer);
        this.unconfirmed.delete(number);
        if (confirm instanceof Error) reject(confirm);
        else resolve(confirm);
      };
      this.unconfirmed.set(number, { message, returned: false, settle });
    });
  }

  private take(method: Method): void {
    const { id, args } = method;
    if (id === methods.basicDeliver) {
      args.shortstr();
      this.onDelivery?.(deliveryOf(method));
    } else if (id === methods.basicReturn) this.markReturned(method);
    else if (id === methods.basicAck || id === methods.basicNack) {
      const last = Number(args.longlong());
      const numbers =
        args.octet() & 1 ? [...this.unconfirmed.keys()].filter((number) => number <= last) : [last];
      for (const pending of numbers.map((number) => this.unconfirmed.get(number)))
        pending?.settle(
          id === methods.basicNack ? 'rejected' : pending.returned ? 'unroutable' : 'confirmed',
        );
    } else if (id === methods.basicCancel) this.connection.end(new Error('The queue has gone.'));
    else this.blocked = id === methods.connectionBlocked ? args.shortstr() : undefined;
  }

  /**
   * An unroutable message comes back and is then confirmed, but a return does not say which publish it
   * answers. So every unconfirmed message like it counts as returned: a doubt may repeat one, and never loses one.
   */
  private markReturned({ args, body }: Method): void {
    args.short();
    args.shortstr();
    const [exchange, routingKey] = [args.shortstr(), args.shortstr()];
    for (const pending of this.unconfirmed.values()) {
      const { message } = pending;
      pending.returned ||=
        message.exchange === exchange && message.routingKey === routingKey && body.equals(message.body);
    }
  }
}

function deliveryOf({ args, properties, body }: Method): Delivery {
  return {
    tag: args.longlong(),
    redelivered: args.octet() !== 0,
    exchange: args.shortstr(),
    routingKey: args.shortstr(),
    properties: new Properties(properties),
    body,
  };
}
