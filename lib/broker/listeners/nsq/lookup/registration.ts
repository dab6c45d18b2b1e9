import { connect, type Socket } from 'node:net';
import { isEphemeral, isNsqName } from '@/lib/model/names';
import { Intake } from '@/lib/wire/intake';
import { joinAddress, splitAddress } from '@/lib/support/address';
import { sized } from '@/lib/wire/nsq/sized';
import type { BrokerLog } from '../../broker-log';

/** How an nsqd describes itself, to nsqlookupd and in answers to lookups. */
export interface Producer {
  hostname: string;
  broadcast_address: string;
  tcp_port: number;
  http_port: number;
  version: string;
}

const TICK_MS = 1000;
const TICKS_PER_PING = 15;
const SILENCE_TIMEOUT_MS = 3 * TICKS_PER_PING * TICK_MS;
const QUERY_TIMEOUT_MS = 2000;
const MAX_REPLY_BYTES = 64 * 1024;

/** Keeps one nsqlookupd told of our topics and channels, as an nsqd does, through its restarts. */
export class Registration {
  private readonly ticker = setInterval(() => this.tick(), TICK_MS);
  private ticks = 0;
  private socket: Socket | null = null;
  private heardAtMs = 0;
  private httpPort: number | null = null;
  private complained = false;

  /** `names` gives each topic as `topic`, and each channel as `topic channel`. */
  constructor(
    readonly address: string,
    private readonly producer: Producer,
    private readonly names: () => string[],
    private readonly log: BrokerLog,
  ) {
    this.tick();
  }

  /** The durable channels that the topic has elsewhere in the cluster. An nsqlookupd that is down knows none. */
  async channelsOf(topic: string): Promise<string[]> {
    if (this.httpPort === null) return [];
    try {
      const url = `http://${joinAddress(splitAddress(this.address).host, this.httpPort)}/channels?topic=${encodeURIComponent(topic)}`;
      const response = await fetch(url, { redirect: 'error', signal: AbortSignal.timeout(QUERY_TIMEOUT_MS) });
      const { channels } = (await response.json()) as { channels: unknown[] };
      return channels.filter(
        (name): name is string => typeof name === 'string' && isNsqName(name) && !isEphemeral(name),
      );
    } catch (error) {
      this.complain(error as Error);
      return [];
    }
  }

  update(name: string, exists: boolean): void {
    this.socket?.write(`${exists ? 'REGISTER' : 'UNREGISTER'} ${name}\n`);
  }

  close(): void {
    clearInterval(this.ticker);
    this.socket?.destroy();
  }

  private tick(): void {
    const socket = (this.socket ??= this.dial());
    if (performance.now() - this.heardAtMs > SILENCE_TIMEOUT_MS)
      return void socket.destroy(new Error('It does not answer.'));
    if (++this.ticks % TICKS_PER_PING === 0) socket.write('PING\n');
  }

  private dial(): Socket {
    const socket = connect({ ...splitAddress(this.address), noDelay: true });
    const intake = new Intake();
    socket.on('data', (chunk) => {
      this.heardAtMs = performance.now();
      intake.add(chunk);
      try {
        this.readReplies(intake);
      } catch (error) {
        socket.destroy(error as Error);
      }
    });
    socket.on('error', (error) => this.complain(error));
    socket.on('close', () => (this.socket = this.httpPort = null));
    this.heardAtMs = performance.now();

    socket.write(Buffer.concat([Buffer.from('  V1IDENTIFY\n'), sized(JSON.stringify(this.producer))]));
    socket.write(
      this.names()
        .map((name) => `REGISTER ${name}\n`)
        .join(''),
    );
    return socket;
  }

  private readReplies(intake: Intake): void {
    for (let bytes; (bytes = intake.peek());) {
      const length = 4 + (bytes.length >= 4 ? bytes.readUInt32BE() : 0);
      if (length > MAX_REPLY_BYTES) throw new Error('That is not the TCP port of an nsqlookupd.');
      if (length > bytes.length) return intake.consume(0, length);
      const reply = bytes.toString('utf8', 4, length);
      intake.consume(length, 0);
      if (reply.startsWith('E_')) throw new Error(reply);
      this.httpPort ??= (JSON.parse(reply) as { http_port: number }).http_port;
      if (!Number.isInteger(this.httpPort)) throw new Error('That is not the TCP port of an nsqlookupd.');
      this.complained = false;
    }
  }

  /** Once for each outage, not for each attempt. */
  private complain(error: Error): void {
    if (!this.complained)
      this.log.warn(`Cannot reach nsqlookupd at ${this.address}, and will keep trying: ${error.message}`);
    this.complained = true;
  }
}
