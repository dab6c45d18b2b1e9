import { isRefusal, type RefusalCode } from '@/lib/support/refusal';
import { field, seal, writeInt64 } from '@/lib/wire/records/batch';
import { BatchBuilder } from '@/lib/wire/records/batch-builder';
import { readMessages } from '@/lib/wire/records/record-cursor';
import { type TestBroker, TestConsumer } from '../testing/test-broker';
import { type Ledger, valueOf } from './ledger';

/** Enough partitions that some rounds go through the journal. */
export const TOPICS = { queue: 4, idempotent: 2 };
const NOTHING_WRITTEN: RefusalCode[] = ['not_enough_replicas', 'partition_offline', 'disk_full'];

/** A batch as an idempotent Kafka producer sends it. Each value is its own key. */
export function producerBatch(
  values: string[],
  producer: { id: number; epoch?: number; sequence: number },
): Buffer {
  const builder = new BatchBuilder();
  for (const value of values)
    builder.add({
      timestampMs: Date.UTC(2027, 0),
      key: Buffer.from(value),
      value: Buffer.from(value),
      headers: [],
    });
  const batch = builder.finish();
  writeInt64(batch, producer.id, field.producerId);
  batch.writeInt16BE(producer.epoch ?? 0, field.producerEpoch);
  batch.writeInt32BE(producer.sequence, field.baseSequence);
  return seal(batch);
}

/** A publisher that never retries, a producer that always does, a reader, and a channel's consumer. */
export class Clients {
  private consumer!: TestConsumer;
  private readonly producers = Array.from({ length: TOPICS.idempotent }, () => ({
    sequence: 0,
    unanswered: null as number | null,
  }));

  constructor(
    private readonly test: TestBroker,
    private readonly ledger: Ledger,
    private readonly random: () => number,
  ) {}

  connect(): void {
    this.consumer = new TestConsumer(this.test.channel('queue', 'workers'), 20, 2000);
  }

  act(): void {
    for (let partition = 0; partition < TOPICS.queue; partition++) {
      if (this.random() < 0.8) void this.publish(partition);
    }
    for (let partition = 0; partition < TOPICS.idempotent; partition++) void this.produce(partition);
    this.read();
    this.consume(0.8);
  }

  async publish(partition: number): Promise<boolean> {
    const value = this.ledger.send('queue', partition);
    const padded = Buffer.from(String(value).padEnd(Math.floor(this.random() * 300)));
    try {
      const [position] = await this.test.broker.topics
        .require('queue')
        .publisher.publish([{ value: padded, partition }]);
      this.ledger.answer(value, position!);
      return true;
    } catch (error) {
      if (!isRefusal(error)) throw error;
      if (NOTHING_WRITTEN.includes(error.code)) this.ledger.answer(value, 'refused');
      return false;
    }
  }

  /** Sends the last batch again until it is answered, without waiting for earlier tries. */
  async produce(partition: number): Promise<boolean> {
    const producer = this.producers[partition]!;
    const value = (producer.unanswered ??= this.ledger.send('idempotent', partition));
    const topic = this.test.broker.topics.require('idempotent');
    const batch = producerBatch([String(value)], { id: 7, sequence: producer.sequence });
    try {
      this.ledger.answer(value, {
        offset: await topic.publisher.produce(topic.partition(partition), batch, 'all'),
      });
    } catch (error) {
      if (isRefusal(error)) return false;
      throw error;
    }
    if (producer.unanswered === value)
      Object.assign(producer, { unanswered: null, sequence: producer.sequence + 1 });
    return true;
  }

  /** Gives how many messages it had. */
  consume(finishedShare: number): number {
    const deliveries = this.consumer.take();
    for (const delivery of deliveries) {
      const value = valueOf(delivery.value);
      this.ledger.observe('queue', delivery, value);
      if (this.random() >= finishedShare) delivery.requeue(this.random() * 1000);
      else if (delivery.finish()) this.ledger.delivered.add(value);
    }
    return deliveries.length;
  }

  private read(): void {
    const partition = this.test.partition('queue', Math.floor(this.random() * TOPICS.queue));
    try {
      const batches = partition.read(
        Math.floor(this.random() * partition.highWatermark),
        1 + this.random() * 2000,
      );
      for (const message of readMessages(partition.id, Buffer.concat(batches))) {
        this.ledger.observe('queue', message, valueOf(message.value));
      }
    } catch (error) {
      if (!isRefusal(error)) throw error;
    }
  }
}
