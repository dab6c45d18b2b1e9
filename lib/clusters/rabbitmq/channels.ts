import { isRefusal, Refusal, type RefusalCode } from '@/lib/support/refusal';
import { AmqpChannel } from '@/lib/wire/amqp/channel';
import { AmqpConnection, AmqpRefusal } from '@/lib/wire/amqp/connection';
import { AnswerCache } from '../answer-cache';
import { connectionProblem } from '../connection-problem';
import { tlsOptions } from '../settings';
import { dial } from '../sockets';
import { overview } from './answers';
import { addressOf, type Management } from './management';
import type { RabbitSettings } from './settings';

const IDLE_MS = 30_000;
const MAX_IDLE = 4;
const refusals: Record<number, RefusalCode> = {
  403: 'forbidden',
  404: 'not_found',
  405: 'conflict',
  406: 'invalid_request',
  530: 'forbidden',
  540: 'unsupported',
};

/** An alarm blocks a connection that has published, so reading never shares one with publishing. */
type Purpose = 'reading' | 'publishing' | 'tail' | 'borrowing';

/** Opens AMQP channels, each on a connection of its own, and keeps a few for the next call. */
export class Channels {
  private readonly opened = new Set<AmqpChannel>();
  private readonly idle = new Map<AmqpChannel, { key: string; expiry: NodeJS.Timeout }>();
  private readonly addresses = new AnswerCache(IDLE_MS, () => this.findAddress());

  constructor(
    private readonly settings: RabbitSettings,
    private readonly management: Management,
  ) {}

  /** The caller closes it. */
  async open(vhost: string, purpose: Purpose): Promise<AmqpChannel> {
    const url = await this.address();
    const { username, password, tls } = this.settings;
    const socket = dial(addressOf(url), url.protocol === 'amqps:' ? (tlsOptions(tls) ?? {}) : undefined);
    try {
      const connection = await AmqpConnection.open(socket, {
        username,
        password,
        vhost,
        connectionName: `Sluice (${purpose})`,
      });
      const channel = new AmqpChannel(connection);
      this.opened.add(channel);
      connection.on('closed', () => this.opened.delete(channel));
      if (purpose === 'publishing') await channel.selectConfirms();
      return channel;
    } catch (error) {
      this.addresses.forget(this.management.urls[0]!);
      throw error instanceof AmqpRefusal ? explained(error) : connectionProblem(addressOf(url), error);
    }
  }

  /** Lends a channel, which `work` must leave with nothing under way. */
  async use<Result>(
    vhost: string,
    purpose: Purpose,
    work: (channel: AmqpChannel) => Promise<Result>,
  ): Promise<Result> {
    const key = `${purpose} ${vhost}`;
    const [spare, rest] =
      [...this.idle].find(([channel, idle]) => idle.key === key && !channel.connection.failure) ?? [];
    clearTimeout(rest?.expiry);
    const channel = spare ?? (await this.open(vhost, purpose));
    this.idle.delete(channel);
    try {
      const result = await work(channel);
      const retire = (): void => void (this.idle.delete(channel), channel.connection.close());
      this.idle.set(channel, {
        key,
        expiry: setTimeout(retire, this.idle.size < MAX_IDLE ? IDLE_MS : 0).unref(),
      });
      return result;
    } catch (error) {
      void channel.connection.close();
      throw explained(error);
    }
  }

  address(): Promise<URL> {
    return this.addresses.get(this.management.urls[0]!);
  }

  async close(): Promise<void> {
    await Promise.all([...this.opened].map(({ connection }) => connection.close()));
  }

  /** The password goes only to a host that the settings name, and in the clear only where it already does. */
  private async findAddress(): Promise<URL> {
    if (this.settings.amqpUrl) return new URL(this.settings.amqpUrl);
    const { node, listeners = [] } = await this.management.get('overview', overview);
    const { hostname, protocol } = this.management.urls[0]!;
    const [scheme, listening] = protocol === 'https:' ? ['amqps', 'amqp/ssl'] : ['amqp', 'amqp'];
    const port = listeners.find(
      (listener) => listener.node === node && listener.protocol === listening,
    )?.port;
    if (port === undefined)
      throw new Refusal('unavailable', `${node} shows no ${scheme} listener. Give its address as amqpUrl.`);
    return new URL(`${scheme}://${hostname}:${port}`);
  }
}

export function explained(error: unknown): Error {
  if (isRefusal(error)) return error;
  if (error instanceof AmqpRefusal)
    return new Refusal(refusals[error.replyCode] ?? 'unavailable', `RabbitMQ refused: ${error.message}`);
  return connectionProblem('RabbitMQ', error);
}
