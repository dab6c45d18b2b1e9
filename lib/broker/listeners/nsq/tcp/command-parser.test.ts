import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CommandParser } from './command-parser';

const int32 = (value) => Buffer.from(new Int32Array([value]).buffer).reverse();
const sized = (bytes) => Buffer.concat([int32(bytes.length), bytes]);
const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

function parse(stream, chunkBytes = [stream.length]) {
  const seen = [];
  const parser = new CommandParser({
    busy: false,
    publish({ topic, delayMs }, bytes, spans) {
      const bodies = spans.flatMap((start, index) =>
        index % 2 ? [] : [bytes.subarray(start, spans[index + 1])],
      );
      seen.push({ topic, delayMs, bodies });
    },
    finish: (bytes, at) => seen.push(['FIN', bytes.toString('latin1', at, at + 16)]),
    requeueAtOnce: (bytes, at) => seen.push(['REQ', bytes.toString('latin1', at, at + 16), '0']),
    expect() {},
    expectPublish() {},
    withBody: (verb, body) => seen.push({ verb, body }),
    simple: (words) => seen.push(words),
  });
  try {
    for (let at = 0, turn = 0; at < stream.length; turn++) {
      parser.add(stream.subarray(at, (at += chunkBytes[turn % chunkBytes.length])));
      parser.run();
    }
  } catch (error) {
    if (error.name !== 'ProtocolError') throw error;
    seen.push(error.message);
  }
  return seen;
}

const body = fc.uint8Array({ minLength: 1, maxLength: 60 }).map((bytes) => Buffer.from(bytes));
const topic = fc.constantFrom('a', 'ab', 'orders#ephemeral');
const command = fc.oneof(
  fc
    .tuple(topic, body)
    .map(([topic, one]) => [join(`PUB ${topic}\n`, sized(one)), { topic, delayMs: 0, bodies: [one] }]),
  fc
    .tuple(topic, body, fc.nat(20))
    .map(([topic, one, delayMs]) => [
      join(`DPUB ${topic} ${delayMs}\r\n`, sized(one)),
      { topic, delayMs, bodies: [one] },
    ]),
  fc
    .tuple(topic, fc.array(body, { minLength: 1 }))
    .map(([topic, bodies]) => [
      join(`MPUB ${topic}\n`, sized(join(int32(bodies.length), ...bodies.map(sized)))),
      { topic, delayMs: 0, bodies },
    ]),
  body.map((one) => [join('IDENTIFY\n', sized(one)), { verb: 'IDENTIFY', body: one }]),
  fc
    .constantFrom('FIN 0000000000000abc', 'FIN 123456789012', 'NOP', 'RDY 5')
    .map((line) => [join(`${line}\n`), line.split(' ')]),
);
const chunking = fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1 });
const streamOf = (commands) => join('  V2', ...commands.map(([bytes]) => bytes));

test('finds the same commands however the stream is cut', () => {
  const property = fc.property(fc.array(command), chunking, (commands, chunks) => {
    expect(parse(streamOf(commands), chunks)).toEqual(commands.map(([, meaning]) => meaning));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('meets a damaged stream with nothing but a protocol error, and the same one however it is cut', () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 });
  const property = fc.property(fc.array(command), damage, chunking, (commands, flips, chunks) => {
    const stream = streamOf(commands);
    for (const [at, byte] of flips) stream[at % stream.length] = byte;
    expect(parse(stream, chunks)).toEqual(parse(stream));
  });
  fc.assert(property, { seed: 2, numRuns: 1000 });
});

test.each([
  [join('PUB a\n', int32(1048577)), 'E_BAD_MESSAGE PUB message too big 1048577 > 1048576'],
  [join('PUB a\n', int32(-1)), 'E_BAD_MESSAGE PUB invalid message body size -1'],
  [join('MPUB a\n', int32(9), int32(2 ** 30)), 'E_BAD_BODY MPUB invalid message count 1073741824'],
  [join('IDENTIFY\n', int32(2 ** 30)), 'E_BAD_BODY IDENTIFY body too big 1073741824 > 5242880'],
  [join('x'.repeat(20_000)), 'E_INVALID command is longer than 16384 bytes'],
])('refuses an oversized command without waiting for it: %#', (bytes, error) => {
  expect(parse(join('  V2', bytes))).toEqual([error]);
});

test('bounds a batch by its content, whatever its outer length says', () => {
  const bodies = Array(6).fill(sized(Buffer.alloc(1 << 20)));
  const [error] = parse(join('  V2MPUB a\n', int32(1), int32(6), ...bodies), [65_536]);
  expect(error).toMatch(/^E_BAD_BODY MPUB body too big/);
});
