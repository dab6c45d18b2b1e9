import { randomBytes } from 'node:crypto';
import type { StreamedMessage } from '../cluster';
import { type NsqLogin, TcpConnection } from './tcp-connection';

export const TAIL_CHANNEL_PREFIX = 'sluice-tail-';
const READY = 500;

export type TailOptions = NsqLogin;

/** A subscription on a private, ephemeral channel of one nsqd. */
export class TailConnection {
  private readonly connection: TcpConnection;

  constructor(address: string, listener: { message(message: StreamedMessage): void; closed(): void }) {
    this.connection = new TcpConnection(address, {
      message: ({ id, timestampMs, body }) => {
        listener.message({ timestampMs, key: null, value: body, headers: [] });
        this.connection.finish(id);
      },
      closed: () => listener.closed(),
    });
  }

  /** Everything but the subscription, so that as little time as possible lies between the check and that. */
  identify(login: TailOptions): Promise<void> {
    return this.connection.identify({ clientId: 'sluice', userAgent: 'sluice-console tail' }, login);
  }

  subscribe(topic: string): Promise<void> {
    return this.connection.subscribe(
      topic,
      `${TAIL_CHANNEL_PREFIX}${randomBytes(8).toString('hex')}#ephemeral`,
      READY,
    );
  }

  close(): Promise<void> {
    return this.connection.close();
  }
}
