import fc from 'fast-check';
import { expect, test } from 'vitest';
import { systemClock } from '@/lib/broker';
import { TimeSlices } from '@/lib/broker/engine/time-slices';
import { admitBatch } from '@/lib/broker/engine/topics/produced-batch';
import { parseSettings } from '@/lib/broker/engine/topics/topic-config';
import { isRefusal } from '@/lib/support/refusal';
import { field, HEADER_BYTES, isIntact, maxTimestamp, nextOffset, seal } from '@/lib/wire/records/batch';
import { BatchBuilder } from '@/lib/wire/records/batch-builder';
import { compress } from '@/lib/wire/records/compression';
import { readMessages } from '@/lib/wire/records/record-cursor';
import { damage, edits, fuzzing } from './fuzzing.js';

const NOW_MS = 1_700_000_000_000;
const bytes = fc.option(fc.uint8Array({ maxLength: 12 }).map((array) => Buffer.from(array)));
const record = fc.record({
  timestampMs: fc.integer({ min: NOW_MS - 100_000, max: NOW_MS }),
  key: bytes,
  value: bytes,
  headers: fc.array(fc.record({ name: fc.string(), value: bytes }), { maxLength: 2 }),
});

function packed(batch, codec) {
  if (codec === 0) return batch;
  const whole = Buffer.concat([
    batch.subarray(0, HEADER_BYTES),
    compress(codec, batch.subarray(HEADER_BYTES)),
  ]);
  whole.writeInt16BE(codec, field.attributes);
  return whole;
}

test('a damaged batch with a good checksum is refused, or reads to its end, in every codec', async () => {
  const settings = parseSettings({});
  const slices = new TimeSlices(systemClock);
  const outcomes = { admitted: 0, refused: 0 };
  const records = fc.array(record, { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(
    records,
    fc.nat(4),
    fc.boolean(),
    edits,
    async (given, codec, inside, changes) => {
      const builder = new BatchBuilder();
      for (const each of given) builder.add(each);
      const plain = builder.finish();
      const batch = seal(
        inside ? packed(damage(plain, changes), codec) : damage(packed(plain, codec), changes),
      );
      try {
        await admitBatch(batch, settings, NOW_MS, slices);
      } catch (error) {
        if (!isRefusal(error)) throw error;
        return void outcomes.refused++;
      }
      outcomes.admitted++;
      const messages = readMessages(0, batch);
      expect(isIntact(batch)).toBe(true);
      expect(messages.map(({ offset }) => offset)).toEqual([...Array(nextOffset(batch)).keys()]);
      expect(Math.max(...messages.map(({ timestampMs }) => timestampMs))).toBe(maxTimestamp(batch));
    },
  );
  const { numRuns, seed } = fuzzing(2000);
  await fc.assert(property, { numRuns, seed });
  expect(Math.min(outcomes.admitted, outcomes.refused)).toBeGreaterThan(numRuns / 10);
});
