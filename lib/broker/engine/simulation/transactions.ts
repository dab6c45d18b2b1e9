import assert from 'node:assert/strict';
import { ignoreRefusal, isRefusal } from '@/lib/support/refusal';
import type { Broker } from '../broker';
import { sleep } from '../clock';
import { seededRandom } from '../testing/seeded-random';
import { committedValues, TestBroker, TestConsumer } from '../testing/test-broker';
import { TransactionError } from '../transactions/transaction-record';
import type { TransactionalProducer } from '../transactions/transactions';
import { Faults, slicingOf } from './faults';
import { writeInTransaction } from '../testing/test-producer';

const STEPS = 60;
const PARTITIONS = 3;
const TIMEOUT_MS = 4000;
/** Two of the producers share an id, and fence each other. */
const IDS = ['alone', 'shared', 'shared'];
const NO_MEMBER = { generation: -1, memberId: '', instanceId: null };
const COMPACTING = { 'cleanup.policy': 'compact', 'segment.ms': '1000', 'min.cleanable.dirty.ratio': '0' };

/** One transaction. Its messages are `number/partition`, and it commits offset 1 for a group named after its number. */
interface Attempt {
  partitions: number[];
  /** `aborted` until a commit is asked for, and `unknown` until that is answered. */
  outcome: 'aborted' | 'unknown' | 'committed';
}

/**
 * Runs transactions amid faults and compaction. It looks for what Jepsen found in Kafka and
 * its kin: aborted reads, lost writes, and torn transactions, also where a request comes a second time, late.
 */
export async function simulateTransactions(seed: number): Promise<void> {
  const simulation = new Simulation(seed);
  await simulation.faults.explaining(seed, simulation.run());
}

class Simulation {
  readonly faults: Faults;
  private readonly random: () => number;
  private readonly test: TestBroker;
  private readonly attempts: Attempt[] = [];
  private readonly delivered = new Set<string>();
  private readonly read = new Set<string>();
  /** Requests that were sent, and may arrive again at any time. */
  private readonly echoes: (() => Promise<unknown>)[] = [];
  private consumer!: TestConsumer;
  private isOver = false;

  constructor(seed: number) {
    this.random = seededRandom(seed);
    this.test = new TestBroker(slicingOf(seed), -seed);
    this.faults = new Faults(this.test, this.random, () => this.connect());
  }

  async run(): Promise<void> {
    const { test, faults, random } = this;
    await test.start();
    const config = { 'segment.bytes': '1024', ...(random() < 0.5 && COMPACTING) };
    await test.until(this.broker.topics.create({ name: 't', partitions: PARTITIONS, config }, 'console'));
    await test.until(this.broker.topics.require('t').channels.create('c', {}));
    this.connect();
    for (let step = 0; step < STEPS; step++) {
      await test.clock.advance(random() * 30);
      if (random() < 0.25) await faults.strike();
      if (random() < 0.3) faults.pick(this.echoes.slice(-20))?.().catch(expectFailure);
      await test.clock.advance(random() < 0.1 ? random() * 6000 : random() * 150);
      this.consume();
    }
    this.isOver = true;
    await faults.heal();
    for (let idle = 0; idle < 10; await test.clock.advance(300)) idle = this.consume() > 0 ? 0 : idle + 1;
    this.check();
    await faults.restart(() => test.cutPower());
    await faults.heal();
    this.check();
  }

  private get broker(): Broker {
    return this.test.broker;
  }

  /** The clients of the last run hang for ever, as their timers do. */
  private connect(): void {
    this.consumer = new TestConsumer(this.test.channel('t', 'c'), 50, 2000);
    for (const id of IDS) void this.produce(this.broker, id, this.random() < 0.5);
  }

  private async produce(broker: Broker, transactionalId: string, renewsEpoch: boolean): Promise<void> {
    while (!this.isOver && broker === this.broker) {
      try {
        const producer = {
          transactionalId,
          ...(await broker.transactions.initProducer(transactionalId, TIMEOUT_MS, null)),
        };
        const sequences = new Array<number>(PARTITIONS).fill(0);
        while (!this.isOver) await this.transact(broker, producer, sequences, renewsEpoch);
      } catch (error) {
        expectFailure(error);
      }
      await sleep(broker.clock, 100 + this.random() * 1500);
    }
  }

  private async transact(
    broker: Broker,
    producer: TransactionalProducer,
    sequences: number[],
    renewsEpoch: boolean,
  ): Promise<void> {
    const { random } = this;
    const partitions = [...sequences.keys()].filter((id) => id === 0 || random() < 0.7);
    const attempt: Attempt = { partitions, outcome: 'aborted' };
    const number = this.attempts.push(attempt) - 1;
    const sender = { ...producer };
    // Only with an epoch for each transaction can a late request be told from one of the next. Kafka's is the same.
    const send = <Result>(request: (to: Broker) => Promise<Result>): Promise<Result> => {
      if (renewsEpoch) this.echoes.push(() => request(this.broker));
      return request(broker);
    };

    await send(({ transactions, topics }) =>
      transactions.addPartitions(
        sender,
        partitions.map((id) => topics.require('t').partition(id)),
      ),
    );
    await Promise.all(
      partitions.map((id) => {
        const sequence = sequences[id]!++;
        return send((to) =>
          writeInTransaction(to, sender, to.topics.require('t').partition(id), sequence, `${number}/${id}`),
        );
      }),
    );
    const commit = { offset: 1, leaderEpoch: -1, metadata: '' };
    const offsets = [{ topic: broker.topics.require('t'), partition: 0, commit }];
    await broker.transactions.addOffsets(sender, { ...NO_MEMBER, groupId: `${number}` }, offsets, {
      addsGroup: true,
    });
    await sleep(broker.clock, random() < 0.03 ? random() * 2 * TIMEOUT_MS : random() * 300);

    const commits = random() < 0.7;
    if (commits) attempt.outcome = 'unknown';
    Object.assign(
      producer,
      await send(({ transactions }) => transactions.end(sender, commits, { renewsEpoch })),
    );
    if (commits) attempt.outcome = 'committed';
    if (renewsEpoch) sequences.fill(0);
  }

  /** Gives how many messages the channel had. */
  private consume(): number {
    const deliveries = this.consumer.take();
    for (const delivery of deliveries) {
      this.see(delivery.value);
      if (delivery.finish()) this.delivered.add(delivery.value);
    }
    try {
      committedValues(this.faults.pick(this.faults.partitions)).forEach((value) => this.see(value));
    } catch (error) {
      ignoreRefusal(error);
    }
    return deliveries.length;
  }

  private see(value: string): void {
    assert.notEqual(this.attempts[parseInt(value)]!.outcome, 'aborted', `An aborted or open read: ${value}.`);
    this.read.add(value);
  }

  private check(): void {
    const { partitions } = this.faults;
    for (const { id, stableOffset, endOffset } of partitions)
      assert.equal(stableOffset, endOffset, `A transaction hangs in partition ${id}.`);
    const values = partitions.flatMap(committedValues);
    const stored = new Set(values);
    assert.equal(values.length, stored.size, 'A message was written twice.');
    for (const value of this.read) assert(stored.has(value), `${value} was read, and then lost.`);
    for (const value of stored) assert(this.delivered.has(value), `The channel never got ${value}.`);
    for (const [number, { partitions, outcome }] of this.attempts.entries()) {
      const parts = [
        ...partitions.map((id) => stored.has(`${number}/${id}`)),
        this.broker.groups.commitsOf(`${number}`).size > 0,
      ];
      assert.equal(new Set(parts).size, 1, `Transaction ${number} is torn: ${parts.join()}.`);
      assert(
        outcome === 'unknown' || parts[0] === (outcome === 'committed'),
        `Transaction ${number} was not ${outcome}.`,
      );
    }
  }
}

function expectFailure(error: unknown): void {
  if (!isRefusal(error) && !(error instanceof TransactionError)) throw error;
}
