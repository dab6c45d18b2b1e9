import { isNsqName } from '@/lib/model/names';
import { Intake } from '@/lib/wire/intake';
import { BatchScanner } from '../batch-scanner';
import { limits } from '../limits';
import { ProtocolError } from './protocol-error';

/** The line of a PUB, MPUB or DPUB. */
export interface PublishLine {
  verb: 'PUB' | 'MPUB' | 'DPUB';
  topic: string;
  delayMs: number;
}

export interface CommandHandler {
  /** While true, commands stay unread. */
  readonly busy: boolean;
  /** Throws if the client may not publish there. It is not asked again while the line repeats. */
  expectPublish(line: PublishLine): void;
  /** `spans` holds the start and the end of each body in `bytes`. */
  publish(line: PublishLine, bytes: Buffer, spans: number[]): void;
  /** A FIN whose 16-byte id lies in `bytes` at `start`. */
  finish(bytes: Buffer, start: number): void;
  /** Likewise for a REQ without a delay. */
  requeueAtOnce(bytes: Buffer, start: number): void;
  /** Throws if the command is out of place, before its body is waited for. */
  expect(verb: 'IDENTIFY' | 'AUTH'): void;
  withBody(verb: 'IDENTIFY' | 'AUTH', body: Buffer): void;
  /** Any other line, split at its spaces. */
  simple(words: string[]): void;
}

const MAGIC = '  V2';
const VERB_BYTES = 4;
const ID_END = VERB_BYTES + 16;
/** What comes before and after the id. */
const FIN = [Buffer.from('FIN '), Buffer.from('\n')] as const;
const REQ = [Buffer.from('REQ '), Buffer.from(' 0\n')] as const;
const NEWLINE = 0x0a;
const INCOMPLETE = -1;

/** Splits a client's bytes into commands. Those that come by the thousand, FIN, REQ and PUB, make no strings. */
export class CommandParser {
  private intake = new Intake();
  private greeted = false;
  /** How many bytes the incomplete command needs before it is worth another look. */
  private needed = 0;
  /** The size that an incomplete MPUB says it has. */
  private claimedBytes = 0;
  private batch: BatchScanner | null = null;
  /** A publisher sends the same line again and again, so it is parsed once. */
  private lastPublish: { text: Buffer; line: PublishLine } | null = null;

  constructor(private readonly handler: CommandHandler) {}

  /** How large the incomplete command is expected to be. 0 when there is none. */
  get expectedBytes(): number {
    const { neededBytes } = this.intake;
    return neededBytes && Math.max(neededBytes, this.batch ? this.claimedBytes : 0);
  }

  add(chunk: Buffer): void {
    this.intake.add(chunk);
  }

  /** Bytes sent before a change of encryption or compression must not pass as sent after it. */
  discard(): void {
    this.intake = new Intake();
  }

  /** Hands over whole commands until the handler is busy. Throws a `ProtocolError`. */
  run(): void {
    const { intake } = this;
    const bytes = intake.peek();
    if (!bytes) return;
    let at = 0;
    while (at < bytes.length && !this.handler.busy) {
      const end = this.greeted ? this.command(bytes, at) : this.greeting(bytes);
      if (end === INCOMPLETE) return intake.consume(at, this.needed - at);
      at = end;
    }
    intake.consume(at, 0);
  }

  private greeting(bytes: Buffer): number {
    if (bytes.length < MAGIC.length) return this.need(MAGIC.length);
    if (bytes.toString('latin1', 0, MAGIC.length) !== MAGIC) throw new ProtocolError('E_BAD_PROTOCOL');
    this.greeted = true;
    return MAGIC.length;
  }

  /** Gives where the command ends. */
  private command(bytes: Buffer, at: number): number {
    if (isAround(FIN, bytes, at)) {
      this.handler.finish(bytes, at + VERB_BYTES);
      return at + ID_END + FIN[1].length;
    }
    if (isAround(REQ, bytes, at)) {
      this.handler.requeueAtOnce(bytes, at + VERB_BYTES);
      return at + ID_END + REQ[1].length;
    }
    const last = this.lastPublish;
    if (last && startsWith(bytes, at, last.text))
      return this.publish(last.line, bytes, at + last.text.length);

    const newline = bytes.indexOf(NEWLINE, at);
    if ((newline < 0 ? bytes.length : newline) - at >= limits.lineBytes) {
      throw new ProtocolError('E_INVALID', `command is longer than ${limits.lineBytes} bytes`);
    }
    if (newline < 0) return this.need(bytes.length + 1);
    const words = bytes.toString('latin1', at, newline).replace(/\r$/, '').split(' ');
    const verb = words[0];
    const next = newline + 1;
    switch (verb) {
      case 'PUB':
      case 'MPUB':
      case 'DPUB': {
        const line = publishLine(verb, words);
        this.handler.expectPublish(line);
        this.lastPublish = { text: Buffer.from(bytes.subarray(at, next)), line };
        return this.publish(line, bytes, next);
      }
      case 'IDENTIFY':
      case 'AUTH':
        this.handler.expect(verb);
        return this.withBody(verb, bytes, next);
      default:
        this.handler.simple(words);
        return next;
    }
  }

  private publish(line: PublishLine, bytes: Buffer, at: number): number {
    if (at + 4 > bytes.length) return this.need(at + 4);
    const size = bytes.readInt32BE(at);
    if (line.verb === 'MPUB') {
      this.claimedBytes = checkBodySize('MPUB', size, limits.bodyBytes) + limits.lineBytes;
      return this.publishBatch(line, bytes, at + 4);
    }
    if (size <= 0) throw new ProtocolError('E_BAD_MESSAGE', `${line.verb} invalid message body size ${size}`);
    if (size > limits.messageBytes) {
      throw new ProtocolError(
        'E_BAD_MESSAGE',
        `${line.verb} message too big ${size} > ${limits.messageBytes}`,
      );
    }
    const end = at + 4 + size;
    if (end > bytes.length) return this.need(end);
    this.handler.publish(line, bytes, [at + 4, end]);
    return end;
  }

  /** Like nsqd, this goes by the inner lengths alone, so clients that miscount the outer one work. */
  private publishBatch(line: PublishLine, bytes: Buffer, at: number): number {
    const batch = (this.batch ??= new BatchScanner());
    if (!batch.scan(bytes, at)) return this.need(at + batch.length);
    this.batch = null;
    this.handler.publish(line, bytes, batch.spans(at));
    return at + batch.length;
  }

  private withBody(verb: 'IDENTIFY' | 'AUTH', bytes: Buffer, at: number): number {
    if (at + 4 > bytes.length) return this.need(at + 4);
    const end = at + 4 + checkBodySize(verb, bytes.readInt32BE(at), limits.bodyBytes);
    if (end > bytes.length) return this.need(end);
    this.handler.withBody(verb, bytes.subarray(at + 4, end));
    return end;
  }

  private need(end: number): number {
    this.needed = end;
    return INCOMPLETE;
  }
}

/** Whether the line here is an id between these two. */
function isAround(line: readonly [Buffer, Buffer], bytes: Buffer, at: number): boolean {
  if (!startsWith(bytes, at, line[0]) || !startsWith(bytes, at + ID_END, line[1])) return false;
  for (let index = at + VERB_BYTES; index < at + ID_END; index++) if (bytes[index]! <= 0x20) return false;
  return true;
}

function startsWith(bytes: Buffer, at: number, prefix: Buffer): boolean {
  if (at + prefix.length > bytes.length) return false;
  for (let index = 0; index < prefix.length; index++) if (bytes[at + index] !== prefix[index]) return false;
  return true;
}

function publishLine(verb: PublishLine['verb'], [, topic, delay]: string[]): PublishLine {
  if (topic === undefined || (verb === 'DPUB' && delay === undefined)) {
    throw new ProtocolError('E_INVALID', `${verb} insufficient number of parameters`);
  }
  if (!isNsqName(topic))
    throw new ProtocolError('E_BAD_TOPIC', `${verb} topic name ${JSON.stringify(topic)} is not valid`);
  const delayMs = verb === 'DPUB' ? wholeNumber(delay!, 'DPUB could not parse timeout') : 0;
  if (delayMs > limits.delayMs) {
    throw new ProtocolError('E_INVALID', `DPUB timeout ${delayMs} out of range 0-${limits.delayMs}`);
  }
  return { verb, topic, delayMs };
}

function checkBodySize(verb: string, size: number, most: number): number {
  if (size <= 0) throw new ProtocolError('E_BAD_BODY', `${verb} invalid body size ${size}`);
  if (size > most) throw new ProtocolError('E_BAD_BODY', `${verb} body too big ${size} > ${most}`);
  return size;
}

export function wholeNumber(word: string, complaint: string): number {
  if (!/^\d*$/.test(word)) throw new ProtocolError('E_INVALID', `${complaint} ${word}`);
  return Number(word);
}
