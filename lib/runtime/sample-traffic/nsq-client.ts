import { setTimeout as sleep } from 'node:timers/promises';
import { type NsqMessage, TcpConnection } from '@/lib/clusters/nsq/tcp-connection';
import type { SampleLogin } from './login';

const RECONNECT_MS = 1000;

export interface Delivery {
  body: Buffer;
  finish(this: void): void;
  requeue(this: void, delayMs: number): void;
}

/** One of the sample's services, over NSQ's own protocol. */
export class SampleNsqClient {
  private publishing: Promise<TcpConnection> | undefined;

  constructor(
    private readonly address: string,
    private readonly login: SampleLogin,
    private readonly clientId: string,
  ) {}

  /** One at a time. */
  async publish(topic: string, bodies: string[]): Promise<void> {
    const publishing = (this.publishing ??= this.connect({
      message: () => undefined,
      closed: () => undefined,
    }));
    try {
      await (await publishing).publish(topic, bodies);
    } catch (error) {
      this.publishing = undefined;
      await (await publishing).close();
      throw error;
    }
  }

  /** It connects again whenever the broker lets go. */
  async consume(
    topic: string,
    channel: string,
    ready: number,
    handle: (delivery: Delivery) => void,
  ): Promise<never> {
    for (; ; await sleep(RECONNECT_MS)) {
      await new Promise<void>((closed) => {
        const message = ({ id, body }: NsqMessage): void =>
          handle({
            body,
            finish: () => void connecting.then((connection) => connection.finish(id)),
            requeue: (delayMs) => void connecting.then((connection) => connection.requeue(id, delayMs)),
          });
        const connecting = this.connect({ message, closed });
        connecting
          .then((connection) => connection.subscribe(topic, channel, ready).catch(() => connection.close()))
          .catch(() => closed());
      });
    }
  }

  private async connect(listener: ConstructorParameters<typeof TcpConnection>[1]): Promise<TcpConnection> {
    const connection = new TcpConnection(this.address, listener);
    const { tls, token } = this.login;
    try {
      await connection.identify(
        { clientId: this.clientId, userAgent: 'sluice-console sample' },
        { tls, authSecret: token?.secret },
      );
      return connection;
    } catch (error) {
      await connection.close();
      throw error;
    }
  }
}
