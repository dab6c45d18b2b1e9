import fc from 'fast-check';
import { expect, test } from 'vitest';
import { messageId } from '@/lib/broker/engine/channels/message-id';
import { MESSAGE_HEADER_BYTES, offsetInId, partitionInId, writeMessageHeader } from './frames';

test('a frame carries the id that the console shows, and the time to the nanosecond', () => {
  const upTo = (max) => fc.integer({ min: 0, max });
  const property = fc.property(
    upTo(0xffff),
    upTo(2 ** 48 - 1),
    upTo(2 ** 42),
    (partition, offset, timestampMs) => {
      const header = Buffer.alloc(MESSAGE_HEADER_BYTES);
      writeMessageHeader(
        new DataView(header.buffer),
        0,
        { offset, timestampMs, valueLength: 1 },
        partition,
        1,
      );
      expect(header.toString('latin1', 18)).toBe(messageId({ partition, offset }));
      expect([partitionInId(header, 18), offsetInId(header, 18)]).toEqual([partition, offset]);
      expect(header.readBigInt64BE(8)).toBe(BigInt(timestampMs) * 1_000_000n);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});
