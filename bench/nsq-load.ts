/** A lean NSQ client, so that the server is what gets measured. It sends prepared bytes and decodes no body. */
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect as secure } from 'node:tls';
import { Intake } from '@/lib/wire/intake';
import { int32, sized } from '@/lib/wire/nsq/sized';
import { splitAddress } from '@/lib/support/address';
import { quantile } from './measure';

export const MESSAGE_BYTES = 200;
/** Where the parts of a frame start. */
const at = { type: 4, text: 8, attempts: 16, id: 18, body: 34 };
const frameTypes = { response: 0, message: 2 };

export function publishCommand(topic: string, count: number, bytes = MESSAGE_BYTES): Buffer {
  const message = sized(Buffer.alloc(bytes, 'sluice '));
  if (count === 1) return Buffer.concat([Buffer.from(`PUB ${topic}\n`), message]);
  return Buffer.concat([
    Buffer.from(`MPUB ${topic}\n`),
    sized(Buffer.concat([int32(count), ...Array<Buffer>(count).fill(message)])),
  ]);
}

export class Connection {
  onReply: () => void = () => {};
  onMessage: (bytes: Buffer, start: number) => void = () => {};
  afterRead: () => void = () => {};
  private readonly intake = new Intake();

  private constructor(public socket: Socket) {
    socket.on('data', (chunk: Buffer) => this.read(chunk));
  }

  /** With `ca`, the connection moves to TLS. */
  static async open(
    address: string,
    { ca, ...identity }: { ca?: string; output_buffer_size?: number } = {},
  ): Promise<Connection> {
    const connection = new Connection(connect({ ...splitAddress(address), noDelay: true }));
    const body = JSON.stringify({ ...identity, feature_negotiation: true, tls_v1: ca !== undefined });
    await connection.ask(Buffer.concat([Buffer.from('  V2IDENTIFY\n'), sized(Buffer.from(body))]));
    if (ca === undefined) return connection;
    const upgraded = new Connection(
      secure({ socket: connection.socket.removeAllListeners('data'), ca, servername: 'localhost' }),
    );
    await new Promise<void>((resolve) => (upgraded.onReply = resolve));
    return upgraded;
  }

  ask(command: Buffer | string): Promise<void> {
    this.socket.write(command);
    return new Promise((resolve) => (this.onReply = resolve));
  }

  async close(): Promise<void> {
    await once(this.socket.end(), 'close');
  }

  private read(chunk: Buffer): void {
    this.intake.add(chunk);
    const bytes = this.intake.peek();
    if (!bytes) return;
    let start = 0;
    let size = 0;
    for (
      ;
      start + 4 <= bytes.length && start + (size = 4 + bytes.readInt32BE(start)) <= bytes.length;
      start += size
    ) {
      const type = bytes[start + at.type + 3];
      if (type === frameTypes.message) this.onMessage(bytes, start);
      else if (type !== frameTypes.response)
        throw new Error(bytes.toString('utf8', start + at.text, start + size));
      else if (bytes[start + at.text] !== '_'.charCodeAt(0)) this.onReply();
      else if (this.socket.writable) this.socket.write('NOP\n');
    }
    this.intake.consume(start, start + 4 <= bytes.length ? size : 4);
    this.afterRead();
  }
}

export interface Publishing {
  connections: number;
  /** Each connection goes round these, one at a time. */
  commands: Buffer[];
  /** How many to send in all. */
  total: number;
  ca?: string;
}

export async function publish(
  address: string,
  { connections, commands, total, ca }: Publishing,
): Promise<void> {
  let sent = 0;
  const run = async (): Promise<void> => {
    const connection = await Connection.open(address, { ca });
    await new Promise<void>((resolve) => {
      connection.onReply = () =>
        sent < total ? connection.socket.write(commands[sent++ % commands.length]!) : resolve();
      connection.onReply();
    });
    await connection.close();
  };
  await Promise.all(Array.from({ length: connections }, run));
}

export interface Consuming {
  topic: string;
  channel: string;
  connections: number;
  ready: number;
  total: number;
  /** Requeues each message this many times before it finishes it. */
  failures?: number;
  /** Counts a requeue as the end of a message, for a channel that makes a dead letter of it. */
  failuresAreFinal?: boolean;
  identity?: Parameters<typeof Connection.open>[1];
  onBody?: (bytes: Buffer, start: number) => void;
}

/** Resolves once subscribed, with a function that takes the messages. */
export async function subscribe(address: string, options: Consuming): Promise<() => Promise<void>> {
  const { topic, channel, ready, total, failures = 0, identity, onBody } = options;
  const connections: Connection[] = [];
  while (connections.length < options.connections) {
    const join = async (): Promise<void> => {
      const connection = await Connection.open(address, identity);
      await connection.ask(`SUB ${topic} ${channel}\n`);
      connections.push(connection);
    };
    await Promise.all(Array.from({ length: Math.min(100, options.connections - connections.length) }, join));
  }
  const answers = Buffer.allocUnsafe(ready * 23);
  const [FIN, REQ] = ['FIN ', 'REQ '].map((verb) => Buffer.from(verb).readInt32BE());
  let length = 0;
  let finished = 0;
  const answer = (bytes: Buffer, start: number): void => {
    const fails = bytes[start + at.attempts + 1]! <= failures;
    answers.writeInt32BE(fails ? REQ! : FIN!, length);
    for (let index = 0; index < 16; index++) answers[length + 4 + index] = bytes[start + at.id + index]!;
    length += 20;
    if (fails) length += answers.write(' 0', length);
    if (!fails || options.failuresAreFinal) finished++;
    answers[length++] = 10;
    onBody?.(bytes, start + at.body);
  };

  return async () => {
    await new Promise<void>((resolve) => {
      for (const connection of connections) {
        connection.onMessage = answer;
        connection.afterRead = () => {
          if (length > 0 && connection.socket.writable)
            connection.socket.write(Buffer.from(answers.subarray(0, length)));
          length = 0;
          if (finished >= total) resolve();
        };
        connection.socket.write(`RDY ${ready}\n`);
      }
    });
    await Promise.all(connections.map((connection) => connection.close()));
  };
}

/** The 99th percentile from publish to delivery, with ten messages sent each millisecond whatever the answers. */
export async function latencyMs(
  address: string,
  topic: string,
  identity: Consuming['identity'],
): Promise<number> {
  const [perMs, total, padding] = [10, 30_000, 200];
  const latencies: number[] = [];
  const onBody = (bytes: Buffer, start: number): unknown =>
    latencies.push(performance.now() - bytes.readDoubleBE(start));
  const consume = await subscribe(address, {
    topic,
    channel: 'c',
    connections: 1,
    ready: 2500,
    total: total + padding,
    identity,
    onBody,
  });
  const consumed = consume();
  const publisher = await Connection.open(address);
  const command = publishCommand(topic, 1);
  // The padding pushes the last measured messages out of a server's buffer.
  for (let sent = 0, startMs = performance.now(); sent < total + padding; await sleep(1)) {
    const due = Math.min(total + padding, Math.ceil((performance.now() - startMs) * perMs)) - sent;
    command.writeDoubleBE(performance.now(), command.length - MESSAGE_BYTES);
    publisher.socket.write(Buffer.concat(Array<Buffer>(due).fill(command)));
    sent += due;
  }
  await consumed;
  await publisher.close();
  return quantile(latencies.slice(0, total), 0.99);
}
