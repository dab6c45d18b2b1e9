import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { producerBatch } from '../simulation/clients';
import { TestBroker } from '../testing/test-broker';

const VALUES = Array.from({ length: 12 }, (_, index) => `message ${index}`.padEnd(150));

async function filled(nodes = 3) {
  const test = await new TestBroker({ nodes }).start();
  await test.until(test.broker.topics.create({ name: 't', config: { 'segment.bytes': '1024' } }, 'console'));
  for (const value of VALUES) await test.publish('t', value);
  await test.shutDown();
  return test;
}
const segments = (test, node) =>
  test.disk.paths(`/data/node-${node}/logs`).filter((path) => path.endsWith('.log'));
const contents = (test, node) =>
  Buffer.concat(segments(test, node).map((path) => test.disk.read(path, 0, Infinity)));
const messagesOf = (test, kind) =>
  test.broker.events.latest.filter((event) => event.kind === kind).map(({ message }) => message);

describe('damage on one of three nodes', () => {
  it('is never served, and is repaired, whichever bit of whichever file flips', async () => {
    await fc.assert(
      fc.asyncProperty(fc.nat(), fc.nat(), fc.nat(7), async (file, position, bit) => {
        const test = await filled();
        const paths = test.disk.paths('/data/node-1');
        const path = paths[file % paths.length];
        test.disk.flipBit(path, position % test.disk.size(path), bit);
        await test.start();
        expect(test.values('t')).toEqual(VALUES);
        await test.clock.advance(3000);
        expect(contents(test, 1).equals(contents(test, 2))).toBe(true);
        expect(test.broker.placement(test.partition('t')).isr).toEqual([1, 2, 3]);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it.each([
    ['the first segment', (test) => test.disk.remove(segments(test, 1)[0])],
    ['a middle segment', (test) => test.disk.remove(segments(test, 1)[1])],
    ['the end of the last segment', (test) => test.disk.truncate(segments(test, 1).at(-1), 100)],
    ['the whole directory', (test) => test.disk.remove('/data/node-1')],
  ])('is repaired when %s is lost', async (_, damage) => {
    const test = await filled();
    damage(test);
    await test.start();
    expect(test.values('t')).toEqual(VALUES);
    await test.clock.advance(3000);
    expect(contents(test, 1).equals(contents(test, 2))).toBe(true);
  });

  it('is found in a copy that nobody reads, and set aside', async () => {
    const test = await filled();
    await test.start();
    await test.clock.advance(1000);
    test.disk.flipBit(segments(test, 3)[0], 100);
    await test.clock.advance(62_000);
    expect(messagesOf(test, 'repair')).toEqual([expect.stringContaining('Node 3')]);
    expect(test.disk.size(`${segments(test, 3)[0]}.damaged`)).toBeGreaterThan(0);
  });

  it('is noticed when the directory goes while the node runs', async () => {
    const test = await filled();
    await test.start();
    test.disk.remove('/data/node-1');
    await test.clock.advance(5000);
    expect(messagesOf(test, 'nodeDown')).toEqual([expect.stringContaining('disappeared')]);
    await test.shutDown();
    expect(contents(test, 1).equals(contents(test, 2))).toBe(true);
  });
});

it('takes from other copies what follows a batch that all of them have lost', async () => {
  const test = await filled();
  for (const node of [1, 2, 3]) test.disk.flipBit(segments(test, node)[0], 300);
  test.disk.flipBit(segments(test, 1)[0], 520);
  await test.start();
  expect(test.values('t')).toEqual(VALUES.toSpliced(1, 1));
});

it('lets no copy lead whose latest writes it cannot read, since a retry of them would be written twice', async () => {
  const test = await new TestBroker().start();
  const config = { 'min.insync.replicas': '1' };
  await test.until(test.broker.topics.create({ name: 't', replicas: 2, config }, 'console'));
  await test.until(test.broker.controller.stop(2));
  for (const value of VALUES.slice(0, 3)) await test.publish('t', value.repeat(300));
  test.kill();
  test.disk.flipBit(segments(test, 1)[0], 50_000);
  await test.start();
  expect(test.partition('t').leader).toBe(null);
  await test.until(test.broker.controller.start(2));
  expect(test.values('t').map((value) => value.slice(0, 9))).toEqual(['message 0', 'message 2']);
});

describe('damage to the only copy', () => {
  it('is reported with its offsets, and the rest is served', async () => {
    const test = await filled(1);
    test.disk.flipBit(segments(test, 1)[0], 300);
    await test.start();
    expect(test.values('t')).toEqual(VALUES.toSpliced(1, 1));
    expect(messagesOf(test, 'damage')).toEqual(['Offsets 1 to 1 are lost: no copy of them is intact.']);
  });

  it('never lets the offsets of a lost end be used again', async () => {
    const test = await filled(1);
    test.disk.truncate(segments(test, 1).at(-1), 300);
    await test.start();
    expect(messagesOf(test, 'damage')).toEqual([expect.stringContaining('Offsets 9 to 11 are lost')]);
    expect(await test.publish('t', 'next')).toEqual([{ partition: 0, offset: 12 }]);
  });

  it('does not take a batch inside a torn message for one of its own', async () => {
    const test = await new TestBroker({ nodes: 1 }).start();
    const inner = producerBatch(['forged'], { id: -1, sequence: -1 });
    inner.writeUInt8(9, 7);
    await test.publish('t', 'real');
    await test.publish('t', { value: Buffer.concat([inner, Buffer.alloc(50_000)]) });
    test.kill();
    const [path] = segments(test, 1);
    test.disk.truncate(path, test.disk.size(path) - 10);
    await test.start();
    expect(test.values('t')).toEqual(['real']);
  });
});

describe('the catalogue', () => {
  const snapshotOf = ({ disk }) => disk.paths('/data').map((path) => [path, disk.size(path)]);

  it('refuses to start from a copy that is not current, changes nothing, and obeys --trust-node', async () => {
    const test = await filled();
    await test.start();
    await test.until(test.broker.controller.stop(1));
    await test.publish('later', 'a');
    await test.shutDown();
    test.disk.flipBit('/data/node-2/state.log', 20);
    test.disk.remove('/data/node-3/state.log');
    const before = snapshotOf(test);
    await expect(test.start()).rejects.toThrow(
      /No copy of the catalogue is both readable and current.*--trust-node/,
    );
    expect(snapshotOf(test)).toEqual(before);

    await test.start({ trustNode: 1 });
    await test.clock.advance(10_000);
    expect(test.values('t')).toEqual(VALUES);
    expect(test.disk.list('/data/node-2/logs')).toHaveLength(2);
  });

  it('refuses when every copy is gone but messages remain', async () => {
    const test = await filled(1);
    test.disk.remove('/data/node-1/state.log');
    test.disk.remove('/data/sluice.json');
    await expect(test.start()).rejects.toThrow(/No copy of the catalogue/);
  });

  it.each([
    [{ nodes: 1 }, /has 3 nodes/],
    [{ nodeDirectories: { 2: '/other/node-1' } }, /belongs to another data directory/],
    [{ nodeDirectories: { 2: '/data/node-1' } }, /same directory/],
  ])('refuses %j', async (options, message) => {
    const test = await filled();
    await test.start({ dataDirectory: '/other', nodes: 1 });
    await test.shutDown();
    await expect(test.start(options)).rejects.toThrow(message);
  });

  it('lets a node move to another disk', async () => {
    const test = await filled();
    await test.start({ nodeDirectories: { 2: '/other-disk' } });
    await test.clock.advance(1000);
    expect(test.disk.list('/other-disk/logs')).toHaveLength(1);
    expect(test.broker.placement(test.partition('t')).isr).toEqual([1, 2, 3]);
  });
});

it('refuses publishes on a nearly full disk, names the holder, and recovers when it is emptied', async () => {
  const test = await new TestBroker().start();
  test.disk.capacityBytes = 24 * 1024 * 1024;
  const topic = await test.topic('t');
  await test.until(topic.channels.create('slow', {}));
  await test.clock.advance(300);
  let refusal;
  while (!refusal) await test.publish('t', 'x'.repeat(30_000)).catch((error) => (refusal = error));
  expect(refusal).toMatchObject({
    code: 'disk_full',
    message: expect.stringMatching(/Topic t .* channel slow/),
  });
  await test.until(topic.empty());
  await test.publish('t', 'again');
  expect([test.values('t'), test.broker.controller.running.length]).toEqual([['again'], 3]);
});
