import type { NewMessage } from '@/lib/model/message';
import { nextOffset } from '@/lib/wire/records/batch';
import { readMessages } from '@/lib/wire/records/record-cursor';
import { Broker, type BrokerOptions } from '../broker';
import type { Channel } from '../channels/channel';
import type { Subscription } from '../channels/subscription';
import type { Partition } from '../replication/partition';
import type { Topic } from '../topics/topic';
import { FakeClock } from './fake-clock';
import { FaultyDisk } from './faulty-disk';
import { seededRandom } from './seeded-random';
import { committed, uncommitted } from '../reading/views';

const DATA_DIRECTORY = '/data';

/** The real engine on a fake clock and disk, which outlast its restarts. */
export class TestBroker {
  readonly clock = new FakeClock();
  readonly disk: FaultyDisk;
  broker!: Broker;

  constructor(
    private readonly options: Partial<BrokerOptions> = {},
    seed = 1,
  ) {
    this.disk = new FaultyDisk(this.clock, seededRandom(seed));
  }

  async start(options: Partial<BrokerOptions> = {}): Promise<this> {
    const { clock, disk } = this;
    this.broker = await clock.until(
      Broker.open({ clock, disk, dataDirectory: DATA_DIRECTORY, ...this.options, ...options }),
    );
    return this;
  }

  until<T>(promise: Promise<T>): Promise<T> {
    return this.clock.until(promise);
  }

  shutDown(): Promise<void> {
    return this.until(this.broker.close());
  }

  /** Ends the process. What the system was given stays. */
  kill(): void {
    this.clock.abandonTimers();
  }

  cutPower(): void {
    this.kill();
    this.disk.cutPower();
  }

  /** The topic of that name, created on first use. */
  topic(name: string): Promise<Topic> {
    return this.until(this.broker.topics.ensure(name, 'console'));
  }

  async publish(topic: string, ...messages: (string | NewMessage)[]): Promise<unknown> {
    const whole = messages.map((message) =>
      typeof message === 'string' ? { value: Buffer.from(message) } : message,
    );
    return this.until((this.broker.topics.get(topic) ?? (await this.topic(topic))).publisher.publish(whole));
  }

  partition(topic: string, id = 0): Partition {
    return this.broker.topics.require(topic).partition(id);
  }

  channel(topic: string, name: string): Channel {
    return this.broker.topics.require(topic).channels.require(name);
  }

  values(topic: string, id = 0): (string | undefined)[] {
    return readAll(this.partition(topic, id)).map(({ value }) => value?.toString());
  }
}

export function readAll(partition: Partition, view = uncommitted): ReturnType<typeof readMessages> {
  const batches: Buffer[] = [];
  for (
    let offset = partition.startOffset;
    offset < view.endOf(partition);
    offset = nextOffset(batches.at(-1)!)
  ) {
    batches.push(...view.read(partition, offset, 1024 * 1024));
  }
  return readMessages(partition.id, Buffer.concat(batches)).filter(
    ({ offset }) => offset >= partition.startOffset,
  );
}

export function committedValues(partition: Partition): string[] {
  return readAll(partition, committed).map(({ value }) => String(value));
}

export interface Delivery {
  value: string;
  attempts: number;
  partition: number;
  offset: number;
  finish(): boolean;
  requeue(delayMs?: number): boolean;
}

/** A client of a channel that keeps what it is given. */
export class TestConsumer {
  readonly deliveries: Delivery[] = [];
  readonly subscription: Subscription;
  deleted = false;

  constructor(
    readonly channel: Channel,
    ready = 100,
    timeoutMs = 60_000,
  ) {
    const client = { id: 'test', hostname: '', userAgent: '', address: '', connectedAtMs: 0, features: [] };
    this.subscription = channel.subscribe(
      {
        congested: false,
        deliver: (record, partition, attempts) => {
          const { offset } = record;
          this.deliveries.push({
            value: record.value()!.toString(),
            attempts,
            partition,
            offset,
            finish: () => this.subscription.finish(partition, offset),
            requeue: (delayMs = 0) => this.subscription.requeue(partition, offset, delayMs),
          });
        },
        flush() {},
        channelDeleted: () => (this.deleted = true),
      },
      { client, timeoutMs, maxTimeoutMs: 900_000, samplePercent: 0 },
    );
    this.subscription.setReady(ready);
  }

  /** The deliveries since the last call. */
  take(): Delivery[] {
    return this.deliveries.splice(0);
  }
}
