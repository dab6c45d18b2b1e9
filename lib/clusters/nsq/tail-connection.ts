import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { connect as secure, type ConnectionOptions } from 'node:tls';
import { Intake } from '@/lib/wire/intake';
import { sized } from '@/lib/wire/nsq/sized';
import { splitAddress } from '@/lib/support/address';
import type { StreamedMessage } from '../cluster';
import { NodeProblem } from '../connection-problem';

export const TAIL_CHANNEL_PREFIX = 'sluice-tail-';
const READY = 500;
const MAX_FRAME_BYTES = 64 * 1024 * 1024;
const HANDSHAKE_MS = 3000;
const frameTypes = { error: 1, message: 2 };
/** After a frame's size: its type, then a message's time, attempts, id and body. */
const field = { payload: 4, id: 14, body: 30 };

export interface TailOptions {
  tls: ConnectionOptions | undefined;
  authSecret: string | undefined;
}

/**
 * A subscription on a private, ephemeral channel of one nsqd. It is not left to a client library,
 * because those reconnect by themselves, and only a fresh look at the node shows that to be safe.
 */
export class TailConnection {
  private socket: Socket;
  private ready = READY;
  private readonly intake = new Intake();
  private awaiting: { resolve(reply: string): void; reject(error: Error): void } | null = null;
  private failure: Error = new Error('Connection closed');

  constructor(
    private readonly address: string,
    private readonly listener: { message(message: StreamedMessage): void; closed(): void },
  ) {
    this.socket = this.listen(connect(splitAddress(address)));
  }

  /** Everything but the subscription, so that as little time as possible lies between the check and that. */
  async identify({ tls, authSecret }: TailOptions): Promise<void> {
    const identity = {
      client_id: 'sluice',
      user_agent: 'sluice-console tail',
      feature_negotiation: true,
      tls_v1: Boolean(tls),
    };
    this.socket.write('  V2');
    const agreed = JSON.parse(await this.ask('IDENTIFY', JSON.stringify(identity))) as {
      tls_v1?: boolean;
      auth_required?: boolean;
      max_rdy_count?: number;
    };
    this.ready = Math.min(READY, agreed.max_rdy_count ?? READY);
    if (tls && !agreed.tls_v1) throw new NodeProblem(this.address, 'It does not offer TLS.');
    if (tls) {
      const plain = this.socket.removeAllListeners('data');
      this.socket = this.listen(secure({ ...tls, host: splitAddress(this.address).host, socket: plain }));
      await Promise.all([this.reply(), once(this.socket, 'secureConnect')]);
    }
    if (agreed.auth_required && !authSecret)
      throw new NodeProblem(this.address, 'It asks for AUTH. Set authSecret.', 'forbidden');
    if (agreed.auth_required) await this.ask('AUTH', authSecret);
  }

  async subscribe(topic: string): Promise<void> {
    await this.ask(`SUB ${topic} ${TAIL_CHANNEL_PREFIX}${randomBytes(8).toString('hex')}#ephemeral`);
    this.socket.write(`RDY ${this.ready}\n`);
  }

  async close(): Promise<void> {
    if (!this.socket.closed) await once(this.socket.destroy(), 'close');
  }

  private ask(command: string, body?: string): Promise<string> {
    this.socket.write(`${command}\n`);
    if (body !== undefined) this.socket.write(sized(body));
    return this.reply();
  }

  private reply(): Promise<string> {
    if (this.socket.destroyed) return Promise.reject(this.failure);
    const timer = setTimeout(() => this.socket.destroy(new Error('timed out')), HANDSHAKE_MS);
    return new Promise<string>((resolve, reject) => (this.awaiting = { resolve, reject })).finally(() =>
      clearTimeout(timer),
    );
  }

  private listen(socket: Socket): Socket {
    return socket
      .setNoDelay(true)
      .on('data', (chunk: Buffer) => this.read(chunk))
      .on('error', (error) => (this.failure = error))
      .on('close', () => {
        this.awaiting?.reject(this.failure);
        this.listener.closed();
      });
  }

  private read(chunk: Buffer): void {
    this.intake.add(chunk);
    let answers = '';
    for (let bytes; (bytes = this.intake.peek()) && bytes.length >= 4;) {
      const size = bytes.readInt32BE();
      if (size < field.payload || size > MAX_FRAME_BYTES)
        return void this.socket.destroy(new RangeError('Bad frame'));
      const isWhole = bytes.length >= 4 + size;
      this.intake.consume(isWhole ? 4 + size : 0, isWhole ? 4 : 4 + size);
      if (isWhole) answers += this.handle(bytes.subarray(4, 4 + size));
    }
    if (answers) this.socket.write(answers);
  }

  /** Gives what to answer. */
  private handle(frame: Buffer): string {
    const type = frame.readInt32BE();
    if (type === frameTypes.message && frame.length >= field.body) {
      const timestampMs = Number(frame.readBigInt64BE(field.payload) / 1_000_000n);
      this.listener.message({ timestampMs, key: null, value: frame.subarray(field.body), headers: [] });
      return `FIN ${frame.toString('latin1', field.id, field.body)}\n`;
    }
    const text = frame.toString('utf8', field.payload);
    if (text === '_heartbeat_') return 'NOP\n';
    if (type !== frameTypes.error) this.awaiting?.resolve(text);
    else
      this.awaiting?.reject(
        new NodeProblem(this.address, `It answered ${/^\w{1,40}/.exec(text)?.[0]}.`, 'forbidden'),
      );
    return '';
  }
}
