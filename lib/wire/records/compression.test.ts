import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compress, decompress } from './compression';

const text = Buffer.from('{"order":12345,"state":"paid"}\n'.repeat(20_000));
const refusal = (code) => expect.objectContaining({ name: 'Refusal', code });

describe.each([
  ['gzip', 1],
  ['snappy', 2],
  ['lz4', 3],
  ['zstd', 4],
])('%s', (_name, codec) => {
  test('returns what went in, up to exactly the limit', () => {
    const packed = compress(codec, text);
    expect(decompress(codec, packed, text.length).equals(text)).toBe(true);
    expect(() => decompress(codec, packed, text.length - 1)).toThrow(refusal('too_large'));
  });

  test('reads 20 MiB of zeros only when allowed to', () => {
    const packed = compress(codec, Buffer.alloc(20 << 20));
    expect(() => decompress(codec, packed, 1 << 20)).toThrow(refusal('too_large'));
    expect(decompress(codec, packed, 32 << 20).length).toBe(20 << 20);
  });

  test('refuses data that is cut short', () => {
    const packed = compress(codec, text).subarray(0, -9);
    expect(() => decompress(codec, packed, 1 << 20)).toThrow(refusal('corrupt_batch'));
  });

  test('answers a damaged byte with a refusal or bounded output', () => {
    const packed = compress(codec, text.subarray(0, 2000));
    const property = fc.property(fc.nat(packed.length - 1), fc.nat(255), (at, byte) => {
      try {
        return decompress(codec, Buffer.from(packed).fill(byte, at, at + 1), 4000).length <= 4000;
      } catch (error) {
        return error.name === 'Refusal';
      }
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

test('reads snappy in the xerial framing of Java clients', () => {
  const blocks = [text.subarray(0, 32_768), text.subarray(32_768, 40_000)].flatMap((part) => {
    const block = compress(2, part);
    const length = Buffer.alloc(4);
    length.writeUInt32BE(block.length);
    return [length, block];
  });
  const framed = Buffer.concat([Buffer.from('82534e41505059000000000100000001', 'hex'), ...blocks]);
  expect(decompress(2, framed, 40_000).equals(text.subarray(0, 40_000))).toBe(true);
  expect(() => decompress(2, framed, 39_999)).toThrow(refusal('too_large'));
});

test('refuses an unknown codec', () => {
  expect(() => decompress(5, text, 100)).toThrow(refusal('corrupt_batch'));
});
