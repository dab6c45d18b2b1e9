import { beforeEach, expect, it } from 'vitest';
import { kafkaBatch } from '../testing/batches';
import { TestBroker } from '../testing/test-broker';

const DAY_MS = 24 * 3_600_000;
let test;
beforeEach(async () => {
  test = await new TestBroker().start();
});

const topic = () => test.broker.topics.require('looked');
const create = (origin, config) => test.until(test.broker.topics.create({ name: 'looked', config }, origin));
const overNsq = (value) => test.until(topic().publisher.publishValues(Buffer.from(value), [0, value.length]));
const overKafka = (value) =>
  test.until(topic().publisher.produce(topic().partition(0), kafkaBatch([value], test.clock.now()), 'all'));
async function eightDaysLater() {
  test.clock.suspend(8 * DAY_MS);
  await test.clock.advance(15_000);
  return test.values('looked');
}

it('holds what came over NSQ on a topic that a Kafka client created, and lets Kafka’s messages expire around it', async () => {
  await create('kafka');
  await overKafka('kafka 1');
  await overNsq('nsq 1');
  await overKafka('kafka 2');
  await overNsq('nsq 2');
  await overKafka('kafka 3');
  test.cutPower();
  await test.start();
  expect(await eightDaysLater()).toEqual(['nsq 1', 'nsq 2']);
});

it('holds what comes over NSQ after the only channel was deleted', async () => {
  await create('nsq');
  await test.until(topic().channels.create('c', {}));
  await overNsq('deleted with its channel');
  await test.until(topic().channels.delete('c'));
  await overNsq('waits');
  expect(await eightDaysLater()).toEqual(['waits']);
});

it('lets it expire once a group has passed it', async () => {
  await create('kafka');
  for (const value of ['read', 'unread']) await overNsq(value);
  await test.until(test.broker.groups.setOffsets('g', [{ topic: 'looked', partition: 0, offset: 1 }]));
  expect(await eightDaysLater()).toEqual(['unread']);
});

it('lets it expire where an operator has switched holding off', async () => {
  await create('kafka', { 'hold.for.first.consumer': 'false' });
  await overNsq('unwanted');
  expect(await eightDaysLater()).toEqual([]);
});
