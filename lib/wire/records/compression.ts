/** Kafka's four codecs. Decompression is bounded: it refuses before it allocates past the limit. */
import { promisify } from 'node:util';
import * as zlib from 'node:zlib';
import * as zstd from '@bokuweb/zstd-wasm';
import * as lz4 from 'lz4-napi';
import * as snappy from 'snappy';
import { isRefusal, Refusal } from '@/lib/support/refusal';
import { takeTurns } from '@/lib/support/turns';

await zstd.init();

interface Codec {
  name: string;
  compress(bytes: Buffer): Buffer;
  decompress(bytes: Buffer, maxBytes: number): Buffer;
  /** The same on a thread of Node's pool, for the codecs that are slow enough to need it. */
  compressAside?(bytes: Buffer): Promise<Buffer>;
  decompressAside?(bytes: Buffer, maxBytes: number): Promise<Buffer>;
}

const codecs: Record<number, Codec> = {
  1: {
    name: 'gzip',
    compress: zlib.gzipSync,
    decompress: gunzip,
    compressAside: promisify(zlib.gzip),
    decompressAside: gunzipAside,
  },
  2: { name: 'snappy', compress: snappy.compressSync, decompress: unsnappy },
  3: {
    name: 'lz4',
    compress: lz4.compressFrameSync,
    decompress: unlz4,
    compressAside: lz4.compressFrame,
    decompressAside: unlz4Aside,
  },
  4: { name: 'zstd', compress: (bytes) => asBuffer(zstd.compress(bytes)), decompress: unzstd },
};

export function compress(codec: number, bytes: Buffer): Buffer {
  return codecOf(codec).compress(bytes);
}

export function decompress(codec: number, bytes: Buffer, maxBytes: number): Buffer {
  const chosen = codecOf(codec);
  try {
    return chosen.decompress(bytes, maxBytes);
  } catch (cause) {
    throw asRefusal(cause, chosen, maxBytes);
  }
}

/** Up to this size, going to another thread costs more than it spares. */
const SMALL_BYTES = 1280 * 1024;
/** One large batch at a time, which bounds the memory that they take, and leaves threads free for flushes. */
const inTurn = takeTurns();

type Decompress = (codec: number, bytes: Buffer, maxBytes: number) => Uint8Array | Promise<Uint8Array>;
let decompressElsewhere: Decompress = decompress;

/** Gives a thread to the codecs that cannot use Node's pool. Without one, they hold up this thread. */
export function decompressInOtherThread(work: Decompress): void {
  decompressElsewhere = work;
}

/** Like `compress`, but does not hold up the thread for a large input. */
export async function compressAsync(codec: number, bytes: Buffer): Promise<Buffer> {
  const chosen = codecOf(codec);
  if (bytes.length <= SMALL_BYTES / 8) return chosen.compress(bytes);
  return inTurn(() => chosen.compressAside?.(bytes) ?? chosen.compress(bytes));
}

/** Like `decompress`, but does not hold up the thread for a large output. */
export async function decompressAsync(codec: number, bytes: Buffer, maxBytes: number): Promise<Buffer> {
  const chosen = codecOf(codec);
  return (
    decompressIfWithin(codec, bytes, Math.min(SMALL_BYTES, maxBytes)) ??
    inTurn(
      async () =>
        chosen.decompressAside?.(bytes, maxBytes) ??
        asBuffer(await decompressElsewhere(codec, bytes, maxBytes)),
    ).catch((cause: unknown) => Promise.reject(asRefusal(cause, chosen, maxBytes)))
  );
}

/** Null when the output would be larger. */
export function decompressIfWithin(codec: number, bytes: Buffer, maxBytes: number): Buffer | null {
  try {
    return decompress(codec, bytes, maxBytes);
  } catch (error) {
    if (isRefusal(error) && error.code === 'too_large') return null;
    throw error;
  }
}

function asRefusal(cause: unknown, { name }: Codec, maxBytes: number): Refusal {
  if (isRefusal(cause)) return cause;
  if ((cause as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') return tooLarge(maxBytes);
  return new Refusal('corrupt_batch', `The batch is not valid ${name} data.`, { cause });
}

function codecOf(number: number): Codec {
  const codec = codecs[number];
  if (!codec)
    throw new Refusal('corrupt_batch', `The batch names compression codec ${number}, which is unknown.`);
  return codec;
}

function tooLarge(maxBytes: number): Refusal {
  return new Refusal('too_large', `The batch expands to more than ${maxBytes} bytes. Send smaller batches.`);
}

function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

function gunzip(bytes: Buffer, maxBytes: number): Buffer {
  return zlib.gunzipSync(bytes, { maxOutputLength: maxBytes });
}

/** A gzip stream ends with its size. A chunk of that size spares joining many small ones on this thread. */
function gunzipAside(bytes: Buffer, maxBytes: number): Promise<Buffer> {
  const claimedBytes = bytes.readUInt32LE(bytes.length - 4);
  const chunkSize = Math.min(Math.max(claimedBytes, SMALL_BYTES), maxBytes) + 1;
  return promisify(zlib.gunzip)(bytes, { maxOutputLength: maxBytes, chunkSize });
}

const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const XERIAL_HEADER_BYTES = 16;

/** Java clients wrap their snappy blocks in xerial's framing; the others send one bare block. */
function unsnappy(bytes: Buffer, maxBytes: number): Buffer {
  const blocks = XERIAL_MAGIC.equals(bytes.subarray(0, XERIAL_MAGIC.length)) ? xerialBlocks(bytes) : [bytes];
  if (blocks.reduce((total, block) => total + snappyLength(block), 0) > maxBytes) throw tooLarge(maxBytes);
  const parts = blocks.map((block) => snappy.uncompressSync(block) as Buffer);
  return parts.length === 1 ? parts[0]! : Buffer.concat(parts);
}

function xerialBlocks(bytes: Buffer): Buffer[] {
  const blocks = [];
  for (let at = XERIAL_HEADER_BYTES; at < bytes.length;) {
    const end = at + 4 + bytes.readUInt32BE(at);
    if (end > bytes.length) throw new RangeError('A block is cut short.');
    blocks.push(bytes.subarray(at + 4, end));
    at = end;
  }
  return blocks;
}

/** A snappy block opens with its decompressed length, as a varint. */
function snappyLength(block: Buffer): number {
  let length = 0;
  for (let at = 0; at < 5; at++) {
    const byte = block.readUInt8(at);
    length += (byte & 0x7f) * 2 ** (7 * at);
    if (byte < 0x80) return length;
  }
  throw new RangeError('The length does not end.');
}

function unlz4(bytes: Buffer, maxBytes: number): Buffer {
  if (lz4FrameLength(bytes) > maxBytes) throw tooLarge(maxBytes);
  return lz4.decompressFrameSync(bytes);
}

async function unlz4Aside(bytes: Buffer, maxBytes: number): Promise<Buffer> {
  if (lz4FrameLength(bytes) > maxBytes) throw tooLarge(maxBytes);
  return lz4.decompressFrame(bytes);
}

/** The library takes no limit and a frame need not state its size, so this adds up its blocks. */
function lz4FrameLength(frame: Buffer): number {
  if (frame.readUInt32LE(0) !== 0x184d2204) throw new RangeError('Not an LZ4 frame.');
  const flags = frame.readUInt8(4);
  const blockChecksumBytes = flags & 0x10 ? 4 : 0;
  const contentChecksumBytes = flags & 0x04 ? 4 : 0;
  let at = 7 + (flags & 0x08 ? 8 : 0) + (flags & 0x01 ? 4 : 0);
  let length = 0;
  for (let header; (header = frame.readUInt32LE(at)) !== 0;) {
    const size = header & 0x7fffffff;
    const stored = size !== header;
    length += stored ? size : lz4BlockLength(frame.subarray(at + 4, at + 4 + size));
    at += 4 + size + blockChecksumBytes;
  }
  if (at + 4 + contentChecksumBytes !== frame.length) throw new RangeError('Bytes follow the frame.');
  return length;
}

function lz4BlockLength(block: Buffer): number {
  let at = 0;
  const extended = (nibble: number): number => {
    let run = nibble;
    if (nibble === 15) for (let byte = 255; byte === 255; run += byte) byte = block.readUInt8(at++);
    return run;
  };
  let length = 0;
  while (at < block.length) {
    const token = block[at++]!;
    const literals = extended(token >> 4);
    at += literals;
    length += literals;
    if (at >= block.length) break;
    at += 2;
    length += 4 + extended(token & 15);
  }
  return length;
}

/** The library allocates whatever size the first frame claims. An empty one that claims none leaves it to us. */
const UNSIZED_ZSTD_FRAME = Buffer.from('28b52ffd0000010000', 'hex');
const ZSTD_OUTPUT_TOO_SMALL = 'code -70';

function unzstd(bytes: Buffer, maxBytes: number): Buffer {
  const frames = Buffer.concat([UNSIZED_ZSTD_FRAME, bytes]);
  for (let room = frames.length * 32; ; room *= 8) {
    try {
      return asBuffer(zstd.decompress(frames, { defaultHeapSize: Math.min(room, maxBytes) }));
    } catch (error) {
      if (!(error as Error).message.endsWith(ZSTD_OUTPUT_TOO_SMALL)) throw error;
      if (room >= maxBytes) throw tooLarge(maxBytes);
    }
  }
}
