import type { Partition } from '@/lib/broker/engine/replication/partition';
import { DescribeProducers } from '@/lib/wire/kafka/schemas/transactions';
import { attempt } from '../errors';
import { handler } from '../handler';
import { distinctBy, ledPartition, topicNamed } from '../lookups';

export const describeProducers = handler(DescribeProducers, (request, context) => ({
  topics: distinctBy(request.topics, ({ name }) => name).map(({ name, partitions }) => ({
    name,
    partitions: [...new Set(partitions)].map((index) =>
      attempt({ index }, () => ({
        producers: producersOf(ledPartition(context, topicNamed(context, name), { index })),
      })),
    ),
  })),
}));

function producersOf({ producers, transactions }: Partition) {
  return producers.describe().map(({ id, epoch, lastSequence, lastWriteMs }) => ({
    producerId: id,
    producerEpoch: epoch,
    lastSequence,
    lastTimestamp: lastWriteMs,
    transactionStartOffset: transactions.openSpanOf(id)?.firstOffset ?? -1,
  }));
}
