import { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import { Intake } from '../intake';
import { bits, FieldReader, long, longstr, short, shortstr, table } from './fields';
import {
  contentFrames,
  frame,
  FRAME_END,
  FRAME_HEAD_BYTES,
  frameTypes,
  methods,
  PROTOCOL_HEADER,
} from './frames';

const CHANNEL = 1;
const MAX_FRAME_BYTES = 128 * 1024;
const MAX_BODY_BYTES = 128 * 1024 ** 2;
const HEARTBEAT_SECONDS = 10;
const ANSWER_TIMEOUT_MS = 10_000;

export interface AmqpLogin {
  username: string;
  password: string;
  vhost: string;
  /** Shown in the server's list of connections. */
  connectionName: string;
}

/** A method from the server, with its content if it has any. */
export interface Method {
  id: number;
  args: FieldReader;
  properties: Buffer;
  body: Buffer;
}

/** The server closed the connection or its channel, and said why. */
export class AmqpRefusal extends Error {
  constructor(
    readonly replyCode: number,
    message: string,
  ) {
    super(message);
  }
}

const WITH_CONTENT: number[] = [methods.basicDeliver, methods.basicGetOk, methods.basicReturn];
const UNASKED: number[] = [
  methods.basicDeliver,
  methods.basicReturn,
  methods.basicAck,
  methods.basicNack,
  methods.basicCancel,
  methods.connectionBlocked,
  methods.connectionUnblocked,
];
const NOTHING = Buffer.alloc(0);

/** A connection with a single channel, which end together. It emits what the server sends unasked. */
export class AmqpConnection extends EventEmitter<{ method: [Method]; closed: [Error] }> {
  failure: Error | undefined;
  private readonly intake = new Intake();
  private readonly awaiting: { resolve(method: Method): void; reject(error: Error): void }[] = [];
  private incoming: (Method & { parts: Buffer[]; missing: number }) | undefined;
  private maxFrameBytes = MAX_FRAME_BYTES;
  private heard = true;
  private heartbeat: NodeJS.Timeout | undefined;

  private constructor(private readonly socket: Socket) {
    super();
    socket
      .setNoDelay(true)
      .on('data', (chunk: Buffer) => this.read(chunk))
      .on('error', (error) => this.end(error))
      .on('close', () => this.end(new Error('Connection closed')));
  }

  static async open(
    socket: Socket,
    { username, password, vhost, connectionName }: AmqpLogin,
  ): Promise<AmqpConnection> {
    const connection = new AmqpConnection(socket);
    socket.write(PROTOCOL_HEADER);
    await connection.answer();
    const client = table({
      product: 'Sluice',
      connection_name: connectionName,
      capabilities: {
        authentication_failure_close: true,
        'connection.blocked': true,
        consumer_cancel_notify: true,
      },
    });
    const plain = longstr(`\0${username}\0${password}`);
    const { args: tuning } = await connection.ask(
      methods.connectionStartOk,
      client,
      shortstr('PLAIN'),
      plain,
      shortstr('en_US'),
    );
    tuning.short();
    connection.maxFrameBytes = Math.min(MAX_FRAME_BYTES, tuning.long() || Infinity);
    connection.send(
      methods.connectionTuneOk,
      short(CHANNEL),
      long(connection.maxFrameBytes),
      short(HEARTBEAT_SECONDS),
    );
    await connection.ask(methods.connectionOpen, shortstr(vhost), shortstr(''), bits());
    await connection.ask(methods.channelOpen, shortstr(''));
    connection.keepAlive();
    return connection;
  }

  send(method: number, ...args: Buffer[]): void {
    const isOfConnection = method >> 16 === methods.connectionStart >> 16;
    this.write([frame(frameTypes.method, isOfConnection ? 0 : CHANNEL, long(method), ...args)]);
  }

  sendContent(properties: Buffer, body: Uint8Array): void {
    this.write(contentFrames(CHANNEL, properties, body, this.maxFrameBytes));
  }

  /** Answers come in the order of their requests. */
  ask(method: number, ...args: Buffer[]): Promise<Method> {
    this.send(method, ...args);
    return this.answer();
  }

  /** Once this resolves, the server has taken every acknowledgement, and has put back what had none. */
  async close(): Promise<void> {
    const goodbye = [short(200), shortstr('Done'), short(0), short(0)];
    try {
      await this.ask(methods.channelClose, ...goodbye);
      await this.ask(methods.connectionClose, ...goodbye);
    } catch {
      // It has already ended.
    }
    this.end(new Error('Connection closed'));
  }

  end(error: Error): void {
    if (this.failure) return;
    this.failure = error;
    clearInterval(this.heartbeat);
    this.socket.destroy();
    for (const waiter of this.awaiting.splice(0)) waiter.reject(error);
    this.emit('closed', error);
  }

  private answer(): Promise<Method> {
    if (this.failure) return Promise.reject(this.failure);
    const timer = setTimeout(() => this.end(new Error('It timed out.')), ANSWER_TIMEOUT_MS);
    return new Promise<Method>((resolve, reject) => this.awaiting.push({ resolve, reject })).finally(() =>
      clearTimeout(timer),
    );
  }

  /** All that is written in one turn goes out together. */
  private write(frames: Buffer[]): void {
    if (this.failure) return;
    if (!this.socket.writableCorked) {
      this.socket.cork();
      process.nextTick(() => this.socket.uncork());
    }
    for (const each of frames) this.socket.write(each);
  }

  private keepAlive(): void {
    let silentBeats = 0;
    this.heartbeat = setInterval(
      () => {
        silentBeats = this.heard ? 0 : silentBeats + 1;
        this.heard = false;
        if (silentBeats > 4) this.end(new Error('It timed out.'));
        else this.write([frame(frameTypes.heartbeat, 0)]);
      },
      (HEARTBEAT_SECONDS * 1000) / 2,
    ).unref();
  }

  private read(chunk: Buffer): void {
    this.heard = true;
    this.intake.add(chunk);
    try {
      for (let bytes; !this.failure && (bytes = this.intake.peek()) && bytes.length >= FRAME_HEAD_BYTES;) {
        const size = FRAME_HEAD_BYTES + bytes.readUInt32BE(3) + 1;
        const isWhole = bytes.length >= size;
        if (size > MAX_FRAME_BYTES + FRAME_HEAD_BYTES + 1 || (isWhole && bytes[size - 1] !== FRAME_END))
          throw new RangeError('That is no AMQP frame.');
        this.intake.consume(isWhole ? size : 0, isWhole ? FRAME_HEAD_BYTES : size);
        if (isWhole) this.takeFrame(bytes[0]!, bytes.subarray(FRAME_HEAD_BYTES, size - 1));
      }
    } catch (error) {
      this.end(error as Error);
    }
  }

  private takeFrame(type: number, payload: Buffer): void {
    if (type === frameTypes.method) {
      const args = new FieldReader(payload);
      const method = { id: args.long(), args, properties: NOTHING, body: NOTHING };
      if (WITH_CONTENT.includes(method.id)) this.incoming = { ...method, parts: [], missing: 0 };
      else this.takeMethod(method);
    } else if (type !== frameTypes.heartbeat) {
      const incoming = this.incoming!;
      if (type === frameTypes.header) {
        incoming.missing = Number(payload.readBigUInt64BE(4));
        incoming.properties = payload.subarray(12);
        if (incoming.missing > MAX_BODY_BYTES) throw new RangeError('A message is larger than 128 MiB.');
      } else {
        incoming.parts.push(payload);
        incoming.missing -= payload.length;
      }
      if (incoming.missing <= 0) this.takeMethod({ ...incoming, body: Buffer.concat(incoming.parts) });
    }
  }

  private takeMethod(method: Method): void {
    if (method.id === methods.connectionClose || method.id === methods.channelClose) {
      // The server logs a socket that closes without a goodbye as a fault.
      if (method.id === methods.connectionClose) this.send(methods.connectionCloseOk);
      else this.send(methods.connectionClose, short(200), shortstr('Done'), short(0), short(0));
      this.socket.uncork();
      throw new AmqpRefusal(method.args.short(), method.args.shortstr());
    }
    if (UNASKED.includes(method.id)) this.emit('method', method);
    else this.awaiting.shift()?.resolve(method);
  }
}
