import fc from 'fast-check';
import { Partitioners } from 'kafkajs';
import { expect, it } from 'vitest';
import { BatchBuilder } from './batch-builder';
import { partitionForKey } from './partitioner';
import { readMessages } from './record-cursor';

const seeded = { seed: 1, numRuns: 300 };
const bytes = fc.uint8Array({ maxLength: 200 }).map((array) => Buffer.from(array));
const record = fc.record(
  {
    timestampMs: fc.integer({ min: 0, max: 2 ** 45 }),
    key: fc.option(bytes),
    value: fc.option(bytes),
    headers: fc.array(fc.record({ name: fc.string(), value: fc.option(bytes) }), { maxLength: 3 }),
  },
  { noNullPrototype: true },
);
const records = fc.array(record, { minLength: 1 });

function build(given) {
  const builder = new BatchBuilder();
  for (const each of given) builder.add(each);
  return builder.finish();
}

it('reads back what was written, however far apart the times are', () => {
  fc.assert(
    fc.property(records, (given) => {
      expect(readMessages(0, build(given))).toEqual(
        given.map((each, offset) => ({ ...each, partition: 0, offset })),
      );
    }),
    seeded,
  );
});

it('encodes bare values the fast way exactly as the plain way', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(bytes, fc.nat(9)), { minLength: 1, maxLength: 150 }), (parts) => {
      let at = 0;
      const spans = parts.flatMap(([value, gap]) => [(at += gap), (at += value.length)]);
      const source = Buffer.concat(parts.flatMap(([value, gap]) => [Buffer.alloc(gap), value]));
      const builder = new BatchBuilder();
      builder.addValues(source, spans, 5);
      expect(builder.finish()).toEqual(
        build(parts.map(([value]) => ({ timestampMs: 5, key: null, value, headers: [] }))),
      );
    }),
    seeded,
  );
});

it('places keys as Kafka’s default partitioner does', () => {
  const theirs = Partitioners.DefaultPartitioner();
  const partitionMetadata = Array.from({ length: 97 }, (_, partitionId) => ({ partitionId, leader: 1 }));
  fc.assert(
    fc.property(bytes, (key) => {
      expect(partitionForKey(key, 97)).toBe(theirs({ topic: 't', partitionMetadata, message: { key } }));
    }),
    seeded,
  );
});
