import assert from 'node:assert/strict';
import type { Channel } from '../channels/channel';
import type { ChannelOptions } from '../channels/channels';
import { requeueHeld } from '../channels/held-messages';
import { Snapshots } from '../snapshot';
import { seededRandom } from '../testing/seeded-random';
import { type Delivery, readAll, TestBroker, TestConsumer } from '../testing/test-broker';
import type { Topic } from '../topics/topic';
import { Faults, slicingOf } from './faults';
import { valueOf } from './ledger';
import { ignoreRefusal } from '@/lib/support/refusal';

const STEPS = 100;
const KEYS = ['a.eu', 'b.eu', 'c.eu', 'd.eu', 'e.us', 'f.us'];
const CHANNELS: Record<string, ChannelOptions> = {
  plain: { maxAttempts: 2, backoffMs: 100 },
  ordered: { order: 'key', route: '*.eu' },
};
const COMPACTING = { 'segment.ms': '1000', 'min.cleanable.dirty.ratio': '0', 'delete.retention.ms': '1000' };
const CONFIGS: Record<string, string>[] = [
  { 'retention.ms': '1' },
  { 'retention.bytes': '1000' },
  { 'cleanup.policy': 'compact', ...COMPACTING },
  { 'cleanup.policy': 'compact,delete', 'retention.ms': '3000', ...COMPACTING },
];

interface Sent {
  key: string;
  /** Acknowledged, and no operator has asked to discard it. */
  isOwed: boolean;
  isEmptied: boolean;
  finishedBy: Set<string>;
}

/** Like `simulate`, but with retention, compaction, dead letters, ordering and an operator at work. */
export async function simulateOperations(seed: number): Promise<void> {
  const simulation = new Operations(seed);
  await simulation.faults.explaining(seed, simulation.run());
}

class Operations {
  readonly faults: Faults;
  private readonly random: () => number;
  private readonly test: TestBroker;
  /** By value, which is the order of sending. */
  private readonly sent: Sent[] = [];
  private consumers: TestConsumer[] = [];
  private readonly emptying = { begun: 0, underWay: 0 };

  constructor(seed: number) {
    this.random = seededRandom(seed);
    this.test = new TestBroker(slicingOf(seed), -seed);
    this.faults = new Faults(this.test, this.random, () => this.connect());
  }

  async run(): Promise<void> {
    const { test, faults, random } = this;
    await test.start();
    const config = { 'segment.bytes': '1024', ...faults.pick(CONFIGS) };
    faults.history.push(JSON.stringify(config));
    await test.until(test.broker.topics.create({ name: 'work', partitions: 2, config }, 'console'));
    for (const [name, options] of Object.entries(CHANNELS))
      await test.until(this.topic.channels.create(name, options));
    this.connect();

    for (let step = 0; step < STEPS; step++) {
      for (let count = 0; count < 3; count++) this.publish();
      this.consume(0.7);
      if (random() < 0.15) this.operate();
      await test.clock.advance(random() * 20);
      if (random() < 0.15) await faults.strike();
      await test.clock.advance(random() < 0.2 ? random() * 5000 : random() * 50);
      await test.until(new Snapshots(test.broker).take(() => ({ address: '', version: null })));
    }
    await faults.heal();
    await this.drain();
    this.check();
  }

  private get topic(): Topic {
    return this.test.broker.topics.require('work');
  }

  private connect(): void {
    this.emptying.underWay = 0;
    this.consumers = [...this.topic.channels].map((channel) => new TestConsumer(channel, 8, 2000));
  }

  private publish(): void {
    const key = this.faults.pick(KEYS);
    const sent: Sent = { key, isOwed: false, isEmptied: false, finishedBy: new Set() };
    const value = Buffer.from(String(this.sent.push(sent) - 1).padEnd(this.random() * 200));
    const delayMs = this.random() < 0.1 ? this.random() * 8000 : 0;
    const { begun, underWay } = this.emptying;
    this.topic.publisher.publish([{ key: Buffer.from(key), value, delayMs }]).then(() => {
      sent.isOwed = underWay === 0 && begun === this.emptying.begun;
    }, ignoreRefusal);
  }

  private consume(finishedShare: number): number {
    let count = 0;
    for (const consumer of this.consumers) {
      for (const delivery of consumer.take()) {
        count++;
        const chance = this.random();
        if (chance < finishedShare) this.finish(consumer.channel, delivery);
        else if (chance < 0.95) delivery.requeue(this.random() * 300);
      }
    }
    return count;
  }

  private finish(channel: Channel, delivery: Delivery): void {
    if (!delivery.finish()) return;
    const value = valueOf(delivery.value);
    const { key, isEmptied, finishedBy } = this.sent[value]!;
    assert(!isEmptied, `${channel.name} delivered ${value} after it was emptied.`);
    const overtaken = this.owedTo(channel).find((other) => other < value && this.sent[other]!.key === key);
    assert(!channel.route || overtaken === undefined, `${value} overtook ${overtaken}.`);
    finishedBy.add(channel.name);
  }

  private owedTo({ name, route }: Channel): number[] {
    return this.sent.flatMap(({ key, isOwed, finishedBy }, value) =>
      isOwed && !finishedBy.has(name) && (route?.(Buffer.from(key)) ?? true) ? [value] : [],
    );
  }

  /** Actions are not waited for, so that faults strike in the middle of them. */
  private operate(): void {
    const { topic, faults } = this;
    const channel = faults.pick([...topic.channels]);
    const actions: Record<string, () => Promise<unknown>> = {
      grow: () => topic.grow(topic.partitions.length + 1),
      'move a partition': () => this.reassign(),
      empty: () => this.empty(),
      'pause the topic': () => topic.setPaused(true),
      'pause a channel': () => channel.setPaused(true),
      resume: () => this.resume(),
      'resume again': () => this.resume(),
      rewind: () => channel.rewind({ timestampMs: this.test.clock.now() - this.random() * 9000 }, false),
      'requeue dead letters': () => requeueHeld(channel, { which: 'dead' }, 0),
      'requeue what is in flight': () => requeueHeld(channel, { which: 'inFlight' }, 100),
      'create and delete a topic': () => this.churn(),
    };
    const name = faults.pick(Object.keys(actions));
    faults.history.push(name);
    actions[name]!().catch(ignoreRefusal);
  }

  private async empty(): Promise<void> {
    const acknowledged = this.sent.filter(({ isOwed }) => isOwed);
    for (const sent of this.sent) sent.isOwed = false;
    this.emptying.begun++;
    this.emptying.underWay++;
    await this.topic.empty().finally(() => this.emptying.underWay--);
    for (const sent of acknowledged) sent.isEmptied = true;
  }

  /** To one node fewer, or to all three, in any order. */
  private reassign(): Promise<void> {
    const replicas = this.faults.pick([[1, 2], [3, 2], [1, 3], [2, 3, 1], null]);
    return this.topic.reassign([{ partition: this.faults.pick([0, 1]), replicas }]);
  }

  private resume(): Promise<unknown> {
    return Promise.all([this.topic, ...this.topic.channels].map((each) => each.setPaused(false)));
  }

  private async churn(): Promise<void> {
    const { topics } = this.test.broker;
    const topic = await topics.ensure('other', 'nsq');
    await topic.channels.ensure('c');
    await topic.publisher.publish([{ value: Buffer.from('first') }]);
    await Promise.all([topic.publisher.publish([{ value: Buffer.from('second') }]), topics.delete('other')]);
  }

  private async drain(): Promise<void> {
    const { test } = this;
    await test.until(this.resume());
    for (let idle = 0; idle < 30; await test.clock.advance(300)) {
      idle = this.consume(1) > 0 ? 0 : idle + 1;
      const channel = this.topic.channels.require('plain');
      if (channel.counts.dead > 0) await test.until(requeueHeld(channel, { which: 'dead' }, 0));
    }
  }

  private check(): void {
    const { topic } = this;
    assert(this.faults.isFullyReplicated(), 'Not every replica is back in sync.');
    for (const channel of topic.channels) {
      const { inFlight, deferred, dead } = channel.counts;
      assert.equal(channel.depth + inFlight + deferred + dead, 0, `${channel.name} is stuck.`);
      assert.deepEqual(this.owedTo(channel), [], `${channel.name} lost acknowledged messages.`);
    }
    if (topic.settings.deletes) return;
    const stored = new Set(
      topic.partitions.flatMap((partition) => readAll(partition)).map(({ value }) => valueOf(value)),
    );
    for (const key of KEYS) {
      const latest = this.sent.findLastIndex((sent) => sent.key === key && sent.isOwed);
      const isKept =
        latest < 0 || [...stored].some((value) => value >= latest && this.sent[value]!.key === key);
      assert(isKept, `Compaction lost the latest value of ${key}.`);
    }
  }
}
