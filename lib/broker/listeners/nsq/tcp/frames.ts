import type { RecordCursor } from '@/lib/wire/records/record-cursor';

const RESPONSE = 0;
const ERROR = 1;
const MESSAGE = 2;
/** Size and type, then time, attempts and id. */
export const MESSAGE_HEADER_BYTES = 8 + 8 + 2 + 16;
/** nsqjs and pynsq read the count as signed. */
const MAX_ATTEMPTS = 0x7fff;

export const OK = responseFrame('OK');
export const HEARTBEAT = responseFrame('_heartbeat_');

export function responseFrame(text: string): Buffer {
  return frame(RESPONSE, text);
}

export function errorFrame(text: string): Buffer {
  return frame(ERROR, text);
}

function frame(type: number, text: string): Buffer {
  const bytes = Buffer.from(`        ${text}`);
  bytes.writeInt32BE(bytes.length - 4);
  bytes.writeInt32BE(type, 4);
  return bytes;
}

/** Nanoseconds need a BigInt, which is slow. Messages in a row mostly share their millisecond. */
const lastTime = { ms: 0, high: 0, low: 0 };

/** Writes what precedes the body of the cursor's record. A DataView does so several times as fast as a Buffer. */
export function writeMessageHeader(
  target: DataView,
  at: number,
  record: RecordCursor,
  partition: number,
  attempts: number,
): void {
  const { timestampMs, offset, valueLength } = record;
  if (timestampMs !== lastTime.ms) {
    const nanoseconds = BigInt(timestampMs) * 1_000_000n;
    lastTime.ms = timestampMs;
    lastTime.high = Number(BigInt.asIntN(32, nanoseconds >> 32n));
    lastTime.low = Number(BigInt.asIntN(32, nanoseconds));
  }
  target.setInt32(at, MESSAGE_HEADER_BYTES - 4 + valueLength);
  target.setInt32(at + 4, MESSAGE);
  target.setInt32(at + 8, lastTime.high);
  target.setInt32(at + 12, lastTime.low);
  target.setInt16(at + 16, Math.min(attempts, MAX_ATTEMPTS));
  target.setInt32(at + 18, fourHexDigits(partition));
  target.setInt32(at + 22, fourHexDigits(offset / 2 ** 32));
  target.setInt32(at + 26, fourHexDigits(offset >>> 16));
  target.setInt32(at + 30, fourHexDigits(offset));
}

const HEX_PAIRS = Uint16Array.from({ length: 256 }, (_, byte) =>
  Buffer.from(byte.toString(16).padStart(2, '0')).readUInt16BE(),
);
const HEX_VALUES = Int8Array.from({ length: 256 }, (_, byte) =>
  '0123456789abcdef'.indexOf(String.fromCharCode(byte)),
);

/** The lowest 16 bits, as four characters. */
function fourHexDigits(value: number): number {
  return (HEX_PAIRS[(value >> 8) & 0xff]! << 16) | HEX_PAIRS[value & 0xff]!;
}

/** The engine's message id, read without making a string. Both give -1 for an id that we never gave out. */
export function partitionInId(bytes: Buffer, at: number): number {
  return readHex(bytes, at, 4);
}

export function offsetInId(bytes: Buffer, at: number): number {
  return readHex(bytes, at + 4, 12);
}

function readHex(bytes: Buffer, at: number, digits: number): number {
  let value = 0;
  for (let index = at; index < at + digits; index++) {
    const digit = HEX_VALUES[bytes[index]!]!;
    if (digit < 0) return -1;
    value = value * 16 + digit;
  }
  return value;
}
