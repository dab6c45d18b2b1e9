import assert from 'node:assert/strict';
import { nextOffset } from '@/lib/wire/records/batch';
import { seededRandom } from '../testing/seeded-random';
import { readAll, TestBroker } from '../testing/test-broker';
import { Clients, TOPICS } from './clients';
import { Faults, slicingOf } from './faults';
import { Ledger } from './ledger';

const STEPS = 80;

/** Runs the real engine through one seeded history of faults, and throws if it broke a promise. */
export async function simulate(seed: number): Promise<void> {
  const simulation = new Simulation(seed);
  await simulation.faults.explaining(seed, simulation.run());
}

class Simulation {
  private readonly random: () => number;
  private readonly test: TestBroker;
  private readonly ledger = new Ledger();
  private readonly clients: Clients;
  readonly faults: Faults;

  constructor(seed: number) {
    this.random = seededRandom(seed);
    this.test = new TestBroker(slicingOf(seed), -seed);
    this.clients = new Clients(this.test, this.ledger, this.random);
    this.faults = new Faults(this.test, this.random, () => this.clients.connect());
  }

  async run(): Promise<void> {
    const { test } = this;
    await test.start();
    for (const [name, partitions] of Object.entries(TOPICS)) {
      await test.until(
        test.broker.topics.create({ name, partitions, config: { 'segment.bytes': '2048' } }, 'console'),
      );
    }
    await test.until(test.broker.topics.require('queue').channels.create('workers', {}));
    this.clients.connect();

    for (let step = 0; step < STEPS; step++) {
      this.clients.act();
      // Most faults strike while writes are on their way.
      await test.clock.advance(this.random() * 10);
      if (this.random() < 0.35) await this.faults.strike();
      await test.clock.advance(this.random() < 0.1 ? this.random() * 5000 : this.random() * 50);
    }
    await this.faults.heal();
    await this.checkProgress();
    this.checkLogs();
  }

  private async checkProgress(): Promise<void> {
    const { test, clients, ledger } = this;
    assert(this.faults.isFullyReplicated(), 'Not every replica is back in sync.');
    for (let idle = 0; idle < 15; await test.clock.advance(200)) idle = clients.consume(1) > 0 ? 0 : idle + 1;
    const undelivered = ledger.acknowledgedIn('queue').filter((value) => !ledger.delivered.has(value));
    assert.deepEqual(undelivered, [], 'The channel lost acknowledged messages.');
    for (let id = 0; id < TOPICS.queue; id++)
      assert(await test.until(clients.publish(id)), 'A publish was refused.');
    for (let id = 0; id < TOPICS.idempotent; id++)
      assert(await test.until(clients.produce(id)), 'A produce was refused.');
  }

  private checkLogs(): void {
    for (const partition of this.faults.partitions) {
      this.ledger.audit(partition.topic.name, partition.id, readAll(partition));
      const copies = partition.replicas.map(({ log }) => {
        const batches: Buffer[] = [];
        for (let offset = 0; offset < log!.endOffset; offset = nextOffset(batches.at(-1)!)) {
          const read = log!.read(offset, Infinity, Infinity);
          assert(read.length > 0, `A copy of ${partition.topic.name}/${partition.id} is still damaged.`);
          batches.push(...read);
        }
        return Buffer.concat(batches);
      });
      assert(
        copies.every((copy) => copy.equals(copies[0]!)),
        `The copies of ${partition.topic.name}/${partition.id} differ.`,
      );
    }
  }
}
