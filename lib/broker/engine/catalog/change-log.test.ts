import { beforeEach, expect, it, vi } from 'vitest';
import { TestBroker } from '../testing/test-broker';

let test, topics;
beforeEach(async () => {
  test = await new TestBroker().start();
  ({ topics } = test.broker);
  await test.until((await test.topic('t')).channels.create('c', {}));
  await test.publish('t', 'unread');
});

const breakAllDisks = (fault) => {
  for (const { directory } of test.broker.controller.nodes) test.disk.faults.set(directory, fault);
};
const codeOf = (action) => test.until(action).catch(({ code }) => code);
async function mendDisks() {
  test.disk.faults.clear();
  await test.clock.advance(5000);
}

it.each([
  ['deleting a topic', () => topics.delete('t')],
  ['emptying a channel', () => test.channel('t', 'c').empty()],
  ['deleting a channel', () => topics.require('t').channels.delete('c')],
  ['creating a topic on first use', () => topics.ensure('new', 'nsq')],
  [
    'resetting a new group',
    () => test.broker.groups.setOffsets('g', [{ topic: 't', partition: 0, offset: 1 }]),
  ],
])('%s, refused while no node can write, has not happened once they can', async (_, act) => {
  breakAllDisks('writeError');
  // The first finds the nodes still up, and the second finds them out.
  expect([await codeOf(act()), await codeOf(act())]).toEqual(['unavailable', 'unavailable']);
  await mendDisks();
  expect([[...topics].length, test.channel('t', 'c').depth, test.broker.groups.all.size]).toEqual([1, 1, 0]);
});

it('says that the outcome is unknown when the change was written and its flush failed', async () => {
  breakAllDisks('flushError');
  expect(await codeOf(topics.delete('t'))).toBe('outcome_unknown');
});

it('completes a change that was saved when the process died', async () => {
  const deletion = vi.spyOn(topics, 'remove').mockReturnValue(new Promise(() => {}));
  void topics.delete('t');
  await test.clock.advance(100);
  expect(deletion).toHaveBeenCalled();
  test.cutPower();
  await test.start();
  await test.clock.advance(100);
  expect([[...test.broker.topics], test.disk.list('/data/node-1/logs')]).toEqual([[], []]);
});

it('leaves a node stopped whose start was refused', async () => {
  const { controller } = test.broker;
  await test.until(controller.stop(3));
  test.disk.faults.set('/data/node-3', 'writeError');
  expect(await codeOf(controller.start(3))).toBe('unavailable');
  await mendDisks();
  expect(controller.node(3).up).toBe(false);
});

it('writes no more for the thousandth channel of a topic than for the first', async () => {
  const bytesToCreate = async (name) => {
    const before = test.disk.size('/data/node-1/state.log');
    await test.until(topics.require('t').channels.create(name, {}));
    return test.disk.size('/data/node-1/state.log') - before;
  };
  const first = await bytesToCreate('first');
  await test.until(
    Promise.all(
      Array.from({ length: 1000 }, (_, index) => topics.require('t').channels.create(`c${index}`, {})),
    ),
  );
  expect(await bytesToCreate('later')).toBeLessThan(first * 1.1);
});
