import assert from 'node:assert/strict';
import { effectOf, isRefusal } from '@/lib/support/refusal';
import type { Broker } from '../broker';
import { discardHeld } from '../channels/held-messages';
import { sleep } from '../clock';
import { seededRandom } from '../testing/seeded-random';
import { TestBroker, TestConsumer } from '../testing/test-broker';
import type { Topic } from '../topics/topic';
import { Faults, slicingOf } from './faults';

const ACTIONS_A_RUN = 12;
const OUTSIDER = { generation: -1, memberId: '', instanceId: null };

interface AdminAction {
  act(topic: Topic, broker: Broker): Promise<unknown>;
  /** Whether its effect is there. */
  isDone(topic: Topic | undefined, broker: Broker): boolean;
}

const channelOf = (topic: Topic | undefined) => topic!.channels.require('c');
const commitOf = (topic: Topic | undefined, { groups }: Broker) =>
  groups.commitsOf(topic!.name).get(topic!.id)?.get(0)?.offset;

/** Each gets a topic of its own, with two messages of which one is dead in its channel, and a group of the same name. */
const actions: Record<string, AdminAction> = {
  'create a topic': {
    act: ({ name }, { topics }) => topics.create({ name: `${name}.new`, partitions: 3 }, 'console'),
    isDone: (topic, { topics }) => topics.get(`${topic!.name}.new`)?.partitions.length === 3,
  },
  'delete a topic': { act: ({ name }, { topics }) => topics.delete(name), isDone: (topic) => !topic },
  'empty a topic': {
    act: (topic) => topic.empty(),
    isDone: (topic) => topic!.partition(0).startOffset === 2,
  },
  'pause a topic': { act: (topic) => topic.setPaused(true), isDone: (topic) => topic!.holdback.paused },
  'grow a topic': { act: (topic) => topic.grow(3), isDone: (topic) => topic!.partitions.length === 3 },
  'move a partition': {
    act: (topic) => topic.reassign([{ partition: 0, replicas: [3, 2] }]),
    isDone: (topic) => topic!.partition(0).replicas.length === 2,
  },
  'configure a topic': {
    act: (topic) => topic.alterConfig({ 'max.message.bytes': '777' }),
    isDone: (topic) => topic!.settings.maxMessageBytes === 777,
  },
  'create a channel': {
    act: ({ channels }) => channels.create('new', { from: 'earliest' }),
    isDone: (topic) => topic!.channels.get('new')?.depth === 2,
  },
  'delete a channel': {
    act: ({ channels }) => channels.delete('c'),
    isDone: (topic) => !topic!.channels.get('c'),
  },
  'empty a channel': {
    act: (topic) => channelOf(topic).empty(),
    isDone: (topic) => channelOf(topic).counts.dead === 0,
  },
  'pause a channel': {
    act: (topic) => channelOf(topic).setPaused(true),
    isDone: (topic) => channelOf(topic).paused,
  },
  'rewind a channel': {
    act: (topic) => channelOf(topic).rewind('earliest', false),
    isDone: (topic) => channelOf(topic).depth === 2,
  },
  'discard dead letters': {
    act: (topic) => discardHeld(channelOf(topic), { which: 'dead' }),
    isDone: (topic) => channelOf(topic).counts.dead === 0,
  },
  commit: {
    act: (topic, { groups }) =>
      groups.commit(topic.name, OUTSIDER, [
        { topic, partition: 0, commit: { offset: 2, leaderEpoch: -1, metadata: '' } },
      ]),
    isDone: (topic, broker) => commitOf(topic, broker) === 2,
  },
  'reset a group': {
    act: ({ name }, { groups }) => groups.setOffsets(name, [{ topic: name, partition: 0, offset: 0 }]),
    isDone: (topic, broker) => commitOf(topic, broker) === 0,
  },
  'delete a group': {
    act: ({ name }, { groups }) => groups.delete(name),
    isDone: (topic, broker) => commitOf(topic, broker) === undefined,
  },
  'pause a group': {
    act: ({ name }, { groups }) => groups.setPaused(name, true),
    isDone: (topic, { groups }) => groups.all.get(topic!.name)!.paused,
  },
};

/** Takes admin actions amid faults, and checks that each one happened if it was answered as done, and did not if it was refused. */
export async function simulateAdmin(seed: number): Promise<void> {
  const random = seededRandom(seed);
  const test = new TestBroker(slicingOf(seed), -seed);
  const faults = new Faults(test, random, () => {});
  const attempts: { topic: string; name: string; answer: 'none' | 'done' | 'refused' }[] = Array.from(
    { length: ACTIONS_A_RUN },
    (_, index) => ({
      topic: `t${index}`,
      name: faults.pick(Object.keys(actions)),
      answer: 'none',
    }),
  );

  function check(): void {
    for (const { topic, name, answer } of attempts) {
      if (answer === 'none') continue;
      const isDone = actions[name]!.isDone(test.broker.topics.get(topic), test.broker);
      assert.equal(
        isDone,
        answer === 'done',
        `"${name}" on ${topic} was answered as ${answer}, but that is not so.`,
      );
    }
  }

  async function run(): Promise<void> {
    await test.start();
    await test.until(Promise.all(attempts.map(({ topic }) => prepare(test, topic))));
    await test.clock.advance(3000);
    for (const attempt of attempts) {
      if (random() < 0.5) await faults.strike();
      faults.history.push(attempt.name);
      actions[attempt.name]!.act(test.broker.topics.require(attempt.topic), test.broker).then(
        () => (attempt.answer = 'done'),
        (error: unknown) => {
          if (!isRefusal(error)) throw error;
          if (!effectOf(error.code)) attempt.answer = 'refused';
        },
      );
      await test.clock.advance(random() * 16);
      if (random() < 0.5) await faults.strike();
      await test.clock.advance(random() < 0.2 ? random() * 5000 : random() * 20);
    }
    await faults.heal();
    check();
    await faults.restart(() => test.cutPower());
    await faults.heal();
    check();
  }
  await faults.explaining(seed, run());
}

async function prepare({ broker, clock }: TestBroker, name: string): Promise<void> {
  const topic = await broker.topics.create({ name }, 'console');
  const consumer = new TestConsumer(await topic.channels.create('c', { maxAttempts: 1 }));
  await topic.publisher.publish([{ value: Buffer.from('dead') }, { value: Buffer.from('finished') }]);
  await broker.groups.setOffsets(name, [{ topic: name, partition: 0, offset: 1 }]);
  await sleep(clock, 10);
  const [dead, finished] = consumer.take();
  assert(dead!.requeue() && finished!.finish());
  consumer.subscription.close();
}
