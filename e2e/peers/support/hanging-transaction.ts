import { setTimeout as sleep } from 'node:timers/promises';
import { checked } from '../../../lib/clusters/kafka/broker-errors';
import { Brokers } from '../../../lib/clusters/kafka/brokers';
import { FindCoordinator } from '../../../lib/wire/kafka/schemas/cluster';
import { InitProducerId, Produce } from '../../../lib/wire/kafka/schemas/log';
import { attribute, field, seal, writeInt64 } from '../../../lib/wire/records/batch';
import { BatchBuilder } from '../../../lib/wire/records/batch-builder';
import { kafkaTool, run } from './processes';

/** From version 12, a write adds its partition to the transaction by itself. */
const OLDER_PRODUCE = Object.create(Produce, { maxVersion: { value: 11 } }) as typeof Produce;

/**
 * Writes to partition 0 in a transaction that its coordinator never hears of, as a late write once could.
 * Kafka now checks for that, so the check is turned off first. Gives the producer's id.
 */
export async function hangTransaction(
  addresses: string[],
  transactionalId: string,
  topic: string,
): Promise<string> {
  const check = [
    '--entity-type',
    'brokers',
    '--entity-default',
    '--add-config',
    'transaction.partition.verification.enable=false',
  ];
  await run(
    'java',
    kafkaTool('kafka.admin.ConfigCommand', ['--bootstrap-server', addresses[0], '--alter', ...check]),
  );
  const brokers = new Brokers({ brokers: addresses });
  const init = async (): Promise<{ producerId: number; producerEpoch: number }> => {
    const found = await (
      await brokers.controller()
    ).call(FindCoordinator, { keyType: 1, keys: [transactionalId] });
    const link = brokers.link(checked(found.coordinators[0]).nodeId, 'admin');
    return checked(await link.call(InitProducerId, { transactionalId, transactionTimeoutMs: 60_000 }));
  };
  try {
    let producer;
    // A cluster sets up its coordinators when it is first asked for one.
    for (let tries = 60; !producer; tries--)
      producer = await (tries > 0 ? init().catch(() => sleep(500, null)) : init());
    const builder = new BatchBuilder();
    builder.add({ timestampMs: Date.now(), key: null, value: Buffer.from('never committed'), headers: [] });
    const batch = builder.finish(attribute.transactional);
    writeInt64(batch, producer.producerId, field.producerId);
    batch.writeInt16BE(producer.producerEpoch, field.producerEpoch);
    batch.writeInt32BE(0, field.baseSequence);
    const leader = brokers.link((await brokers.topic(topic)).partitions[0]!.leaderId, 'admin');
    const topics = [{ name: topic, partitions: [{ index: 0, records: seal(batch) }] }];
    checked(
      (await leader.call(OLDER_PRODUCE, { transactionalId, acks: -1, timeoutMs: 10_000, topics })).topics[0]
        ?.partitions[0],
    );
    return String(producer.producerId);
  } finally {
    brokers.close();
  }
}
