import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { connect as secure, type ConnectionOptions } from 'node:tls';
import { Intake } from '@/lib/wire/intake';
import { int32, sized } from '@/lib/wire/nsq/sized';
import { splitAddress } from '@/lib/support/address';
import { NodeProblem } from '../connection-problem';

const MAX_FRAME_BYTES = 64 * 1024 * 1024;
const HANDSHAKE_MS = 3000;
const frameTypes = { error: 1, message: 2 };
/** After a frame's size: its type, then a message's time, attempts, id and body. */
const field = { payload: 4, id: 14, body: 30 };

export interface NsqLogin {
  tls: ConnectionOptions | undefined;
  authSecret: string | undefined;
}

export interface NsqMessage {
  id: string;
  timestampMs: number;
  body: Buffer;
}

/**
 * A client's connection to one nsqd. It is not left to a client library, because those reconnect by
 * themselves, and a tail may do so only after a fresh look at the node.
 */
export class TcpConnection {
  private socket: Socket;
  private maxReady = Infinity;
  private readonly intake = new Intake();
  private awaiting: { resolve(reply: string): void; reject(error: Error): void } | null = null;
  private failure: Error = new Error('Connection closed');

  constructor(
    private readonly address: string,
    private readonly listener: { message(message: NsqMessage): void; closed(): void },
  ) {
    this.socket = this.listen(connect(splitAddress(address)));
  }

  async identify(
    client: { clientId: string; userAgent: string },
    { tls, authSecret }: NsqLogin,
  ): Promise<void> {
    const identity = {
      client_id: client.clientId,
      user_agent: client.userAgent,
      feature_negotiation: true,
      tls_v1: Boolean(tls),
    };
    this.socket.write('  V2');
    const agreed = JSON.parse(await this.ask('IDENTIFY', JSON.stringify(identity))) as {
      tls_v1?: boolean;
      auth_required?: boolean;
      max_rdy_count?: number;
    };
    this.maxReady = agreed.max_rdy_count ?? Infinity;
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

  async subscribe(topic: string, channel: string, ready: number): Promise<void> {
    await this.ask(`SUB ${topic} ${channel}`);
    this.socket.write(`RDY ${Math.min(ready, this.maxReady)}\n`);
  }

  finish(id: string): void {
    this.socket.write(`FIN ${id}\n`);
  }

  requeue(id: string, delayMs: number): void {
    this.socket.write(`REQ ${id} ${delayMs}\n`);
  }

  async publish(topic: string, bodies: string[]): Promise<void> {
    await this.ask(`MPUB ${topic}`, Buffer.concat([int32(bodies.length), ...bodies.map(sized)]));
  }

  async close(): Promise<void> {
    if (!this.socket.closed) await once(this.socket.destroy(), 'close');
  }

  private ask(command: string, body?: string | Buffer): Promise<string> {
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
    // The answers to one read go out in one write.
    const { socket } = this;
    socket.cork();
    for (let bytes; (bytes = this.intake.peek()) && bytes.length >= 4;) {
      const size = bytes.readInt32BE();
      if (size < field.payload || size > MAX_FRAME_BYTES)
        return void this.socket.destroy(new RangeError('Bad frame'));
      const isWhole = bytes.length >= 4 + size;
      this.intake.consume(isWhole ? 4 + size : 0, isWhole ? 4 : 4 + size);
      if (isWhole) this.handle(bytes.subarray(4, 4 + size));
    }
    socket.uncork();
  }

  private handle(frame: Buffer): void {
    const type = frame.readInt32BE();
    if (type === frameTypes.message && frame.length >= field.body) {
      const timestampMs = Number(frame.readBigInt64BE(field.payload) / 1_000_000n);
      const id = frame.toString('latin1', field.id, field.body);
      return this.listener.message({ id, timestampMs, body: frame.subarray(field.body) });
    }
    const text = frame.toString('utf8', field.payload);
    if (text === '_heartbeat_') this.socket.write('NOP\n');
    else if (type !== frameTypes.error) this.awaiting?.resolve(text);
    else
      this.awaiting?.reject(
        new NodeProblem(this.address, `It answered ${/^\w{1,40}/.exec(text)?.[0]}.`, 'forbidden'),
      );
  }
}
