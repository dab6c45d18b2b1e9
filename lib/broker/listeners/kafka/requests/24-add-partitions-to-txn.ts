import type { Partition } from '@/lib/broker/engine/replication/partition';
import { AddPartitionsToTxn } from '@/lib/wire/kafka/schemas/transactions';
import { attempt, attemptAsync, errorCodes, transactionWording } from '../errors';
import { handler } from '../handler';
import { topicNamed } from '../lookups';

/** It adds all of the partitions, or none. */
export const addPartitionsToTxn = handler(AddPartitionsToTxn, async (request, context) => {
  const { broker, guard, version } = context;
  const found: Partition[] = [];
  const topics = request.topics.map(({ name, partitions }) => ({
    name,
    partitions: partitions.map((index) =>
      attempt({ index, errorCode: 0 }, () => void found.push(topicNamed(context, name).partition(index))),
    ),
  }));
  const outcomes = topics.flatMap(({ partitions }) => partitions);
  const add = (): Promise<void> => {
    guard.requireTransaction(request.transactionalId);
    return broker.transactions.addPartitions(request, found);
  };
  const { errorCode } =
    found.length < outcomes.length
      ? { errorCode: errorCodes.OPERATION_NOT_ATTEMPTED }
      : await attemptAsync({ errorCode: 0 }, add, transactionWording({ knowsFenced: version >= 2 }));
  for (const outcome of outcomes) outcome.errorCode ||= errorCode;
  return { topics };
});
