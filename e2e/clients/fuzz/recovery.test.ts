import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readAll, TestBroker } from '@/lib/broker/engine/testing/test-broker';
import { fuzzing } from './fuzzing.js';

const VALUES = Array.from({ length: 12 }, (_, offset) => `${offset}`.padEnd(150, '.'));
const harm = fc.record({
  file: fc.nat(),
  position: fc.nat(),
  kind: fc.constantFrom('flip', 'flip', 'smear', 'truncate', 'remove'),
});

function inflict(disk, { file, position, kind }) {
  const paths = disk.paths('/data/node-1/logs').filter((path) => disk.size(path) > 0);
  const path = paths[file % paths.length];
  const at = position % disk.size(path);
  if (kind === 'remove') return disk.remove(path);
  if (kind === 'truncate') return disk.truncate(path, at);
  for (let step = 0; step < (kind === 'smear' ? 100 : 1); step++)
    disk.flipBit(path, at + step, (position + step) % 8);
}

test('the only copy, however damaged, serves nothing false, reports what it lost, and takes more', async () => {
  const harms = fc.array(harm, { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(harms, async (chosen) => {
    const engine = await new TestBroker({ nodes: 1 }).start();
    const config = { 'segment.bytes': '1024' };
    await engine.until(engine.broker.topics.create({ name: 't', config }, 'console'));
    for (const value of VALUES) await engine.publish('t', value);
    await engine.shutDown();
    for (const each of chosen) inflict(engine.disk, each);

    await engine.start();
    const served = () => readAll(engine.partition('t')).map(({ offset, value }) => [offset, `${value}`]);
    const kept = served();
    expect(kept).toEqual(kept.map(([offset]) => [offset, VALUES[offset]]));
    const isReported = engine.broker.events.latest.some(({ message }) => message.includes('are lost'));
    expect(isReported).toBe(kept.length < VALUES.length);

    expect(await engine.publish('t', 'next')).toEqual([{ partition: 0, offset: VALUES.length }]);
    await engine.shutDown();
    await engine.start();
    expect(served()).toEqual([...kept, [VALUES.length, 'next']]);
  });
  await fc.assert(property, fuzzing(100));
});
