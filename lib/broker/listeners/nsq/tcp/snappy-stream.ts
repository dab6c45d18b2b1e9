/** Snappy's framing format. The library's own streams cannot flush, which a conversation needs. */
import { Transform } from 'node:stream';
import { crc32c } from '@node-rs/crc32';
import { compress, decompress } from '@/lib/wire/records/compression';
import { Intake } from '@/lib/wire/intake';

const SNAPPY_CODEC = 2;
const STREAM_IDENTIFIER = Buffer.from('\xff\x06\x00\x00sNaPpY', 'latin1');
const COMPRESSED = 0;
const UNCOMPRESSED = 1;
const FIRST_SKIPPABLE = 0x80;
const BLOCK_BYTES = 64 * 1024;
const MAX_CHUNK_BYTES = 2 * BLOCK_BYTES;

/** Each write leaves as whole chunks in one piece, as pynsq drops a connection whose read yields nothing. */
export function snappyEncoder(): Transform {
  let opening = [STREAM_IDENTIFIER];
  return new Transform({
    transform(bytes: Buffer, _encoding, done) {
      const parts: Buffer[] = opening;
      opening = [];
      for (let at = 0; at < bytes.length; at += BLOCK_BYTES) {
        const block = bytes.subarray(at, at + BLOCK_BYTES);
        const packed = compress(SNAPPY_CODEC, block);
        const shrank = packed.length < block.length;
        const payload = shrank ? packed : block;
        const header = Buffer.allocUnsafe(8);
        header[0] = shrank ? COMPRESSED : UNCOMPRESSED;
        header.writeUIntLE(4 + payload.length, 1, 3);
        header.writeUInt32LE(checksum(block), 4);
        parts.push(header, payload);
      }
      done(null, Buffer.concat(parts));
    },
  });
}

export function snappyDecoder(): Transform {
  const intake = new Intake();
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      intake.add(chunk);
      try {
        const blocks = readBlocks(intake);
        done(null, blocks.length > 0 ? Buffer.concat(blocks) : undefined);
      } catch (error) {
        done(error as Error);
      }
    },
  });
}

function readBlocks(intake: Intake): Buffer[] {
  const bytes = intake.peek();
  if (!bytes) return [];
  const blocks = [];
  for (let at = 0; ;) {
    const length = 4 + (at + 4 <= bytes.length ? bytes.readUIntLE(at + 1, 3) : 0);
    if (length > MAX_CHUNK_BYTES) throw new Error('A snappy chunk is too large.');
    if (at + length > bytes.length) {
      intake.consume(at, length);
      return blocks;
    }
    // The stream identifier is among the skippable chunks: pynsq repeats it before every command.
    if (bytes[at]! < FIRST_SKIPPABLE) blocks.push(readBlock(bytes.subarray(at, at + length)));
    at += length;
  }
}

function readBlock(chunk: Buffer): Buffer {
  if (chunk[0]! > UNCOMPRESSED) throw new Error('A snappy chunk has an unknown type.');
  const payload = chunk.subarray(8);
  const block = chunk[0] === COMPRESSED ? decompress(SNAPPY_CODEC, payload, BLOCK_BYTES) : payload;
  if (chunk.readUInt32LE(4) !== checksum(block)) throw new Error('A snappy chunk fails its checksum.');
  return block;
}

function checksum(block: Buffer): number {
  const crc = crc32c(block);
  return (((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0;
}
