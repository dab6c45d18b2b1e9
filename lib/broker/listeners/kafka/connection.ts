import type { Socket } from 'node:net';
import { Intake } from '@/lib/wire/intake';
import { MalformedMessage } from '@/lib/wire/kafka/codec/reader';
import { Produce } from '@/lib/wire/kafka/schemas/log';
import type { Lease } from '../byte-budget';
import { type ConnectionBudgets, RequestRoom } from '../connection-budgets';

const MAX_PRODUCE_BYTES = 100 * 1024 * 1024;
const MAX_OTHER_BYTES = 8 * 1024 * 1024;
const MIN_REQUEST_BYTES = 10;
/** The length, and the key of the request that follows it. */
const PREAMBLE_BYTES = 6;
const MAX_OVERLAPPING_REQUESTS = 1024;
const MAX_OVERLAPPING_BYTES = 16 * 1024 * 1024;
const IDLE_TIMEOUT_MS = 10 * 60_000;

/** Gives the response, which is empty if none is due. A rejection ends the connection. */
export type Respond = (request: Buffer, gone: AbortSignal) => Promise<Buffer[]>;

interface Exchange {
  overlaps: boolean;
  sizeBytes: number;
  outcome: Buffer[] | 'failed' | null;
}

/**
 * Kafka answers a connection's requests one at a time, in order. Here a run of Produce requests also overlaps,
 * so that they share a flush: each is appended as it arrives, and answered in its turn.
 */
export class KafkaConnection {
  private readonly intake = new Intake();
  private readonly exchanges: Exchange[] = [];
  private readonly gone = new AbortController();
  private readonly room: RequestRoom;
  private readonly unsent: Lease;
  private outstandingBytes = 0;
  private answerScheduled = false;

  constructor(
    private readonly socket: Socket,
    private readonly respond: Respond,
    private readonly budgets: ConnectionBudgets,
  ) {
    const disconnect = (): void => void socket.destroy();
    this.room = new RequestRoom(budgets, { resume: () => this.advance(), disconnect });
    this.unsent = budgets.responses.lease(disconnect);
    socket.on('data', (chunk) => {
      this.room.noteReceived(chunk.length);
      this.intake.add(chunk);
      this.advance();
    });
    socket.on('end', () => {
      this.gone.abort();
      this.advance();
    });
    socket.on('drain', () => {
      this.unsent.resize(0);
      this.advance();
    });
    socket.on('error', () => socket.destroy());
    socket.on('close', () => {
      this.gone.abort();
      this.intake.discard();
      this.room.release();
      this.unsent.resize(0);
    });
    socket.setTimeout(IDLE_TIMEOUT_MS).on('timeout', () => {
      if (this.exchanges.length === 0) socket.destroy();
    });
  }

  private advance(): void {
    if (!this.socket.writable) return;
    try {
      if (this.startRequests() === 'waiting') return void this.socket.pause();
    } catch (error) {
      if (!(error instanceof MalformedMessage)) throw error;
      return void this.socket.destroy();
    }
    this.socket.resume();
    if (this.socket.readableEnded && this.exchanges.length === 0) this.socket.end();
  }

  private startRequests(): 'waiting' | 'reading' {
    const bytes = this.intake.peek();
    if (!bytes) return this.awaitRest();
    for (let at = 0; ;) {
      const length = at + PREAMBLE_BYTES <= bytes.length ? requestLength(bytes, at) : PREAMBLE_BYTES;
      if (at + length > bytes.length) {
        this.intake.consume(at, length);
        return this.awaitRest();
      }
      const overlaps = isProduce(bytes, at);
      if (!this.mayStart(overlaps)) {
        this.intake.consume(at, length);
        return 'waiting';
      }
      this.start(bytes.subarray(at + 4, at + length), overlaps);
      at += length;
    }
  }

  private awaitRest(): 'waiting' | 'reading' {
    return this.room.admits(this.intake.neededBytes) ? 'reading' : 'waiting';
  }

  private mayStart(overlaps: boolean): boolean {
    if (this.socket.writableNeedDrain) return false;
    const oldest = this.exchanges[0];
    if (!oldest) return true;
    const hasRoom =
      this.exchanges.length < MAX_OVERLAPPING_REQUESTS &&
      this.outstandingBytes < MAX_OVERLAPPING_BYTES &&
      this.budgets.requests.freeBytes > 0;
    return overlaps && oldest.overlaps && hasRoom;
  }

  private start(request: Buffer, overlaps: boolean): void {
    const exchange: Exchange = { overlaps, sizeBytes: request.length, outcome: null };
    this.exchanges.push(exchange);
    this.outstandingBytes += exchange.sizeBytes;
    const lease = this.room.handOver(request.length);
    const settle = (outcome: Exchange['outcome']): void => {
      lease.resize(0);
      exchange.outcome = outcome;
      if (this.answerScheduled) return;
      this.answerScheduled = true;
      process.nextTick(() => this.answer());
    };
    this.respond(request, this.gone.signal).then(settle, () => settle('failed'));
  }

  /** Everything that one flush has settled leaves in one write. */
  private answer(): void {
    this.answerScheduled = false;
    if (!this.socket.writable) return;
    this.socket.cork();
    for (let outcome; (outcome = this.exchanges[0]?.outcome);) {
      if (outcome === 'failed') return this.socket.destroySoon();
      this.outstandingBytes -= this.exchanges.shift()!.sizeBytes;
      for (const part of outcome) this.socket.write(part);
    }
    this.socket.uncork();
    if (this.socket.writableNeedDrain) this.unsent.resize(this.socket.writableLength);
    this.advance();
  }
}

function isProduce(bytes: Buffer, at: number): boolean {
  return bytes.readInt16BE(at + 4) === Produce.key;
}

function requestLength(bytes: Buffer, at: number): number {
  const size = bytes.readInt32BE(at);
  if (size < MIN_REQUEST_BYTES || size > (isProduce(bytes, at) ? MAX_PRODUCE_BYTES : MAX_OTHER_BYTES)) {
    throw new MalformedMessage(`A request claims ${size} bytes.`);
  }
  return 4 + size;
}
