import { attribute, field, seal } from '@/lib/wire/records/batch';
import type { Broker } from '../broker';
import { producerBatch } from '../simulation/clients';
import type { Partition } from '../replication/partition';
import type { TransactionalProducer } from '../transactions/transactions';

/** Writes one message as a Kafka producer does inside a transaction. */
export function writeInTransaction(
  { topics, transactions }: Broker,
  { transactionalId, producerId, producerEpoch }: TransactionalProducer,
  partition: Partition,
  sequence: number,
  value: string,
): Promise<number> {
  const batch = producerBatch([value], { id: producerId, epoch: producerEpoch, sequence });
  batch.writeInt16BE(attribute.transactional, field.attributes);
  const check = (): void => transactions.checkWrite(transactionalId, partition, batch);
  return topics.require(partition.topic.name).publisher.produce(partition, seal(batch), 'all', { check });
}
