import { DescribeTransactions } from '@/lib/wire/kafka/schemas/transactions';
import { attempt, KafkaError } from '../errors';
import { handler } from '../handler';

export const describeTransactions = handler(
  DescribeTransactions,
  ({ transactionalIds }, { broker, guard }) => ({
    transactions: [...new Set(transactionalIds)].map((transactionalId) =>
      attempt({ transactionalId }, () => {
        guard.requireTransaction(transactionalId);
        const record = broker.transactions.get(transactionalId)?.record;
        if (!record) throw new KafkaError('TRANSACTIONAL_ID_NOT_FOUND');
        const { state, timeoutMs, startedAtMs, producer } = record;
        const topics = Object.entries(state.startsWith('Complete') ? {} : record.partitions).flatMap(
          ([id, partitions]) => {
            const topic = broker.topics.byId(id);
            return topic ? { name: topic.name, partitions } : [];
          },
        );
        return { ...producer, state, timeoutMs, startTimeMs: startedAtMs, topics };
      }),
    ),
  }),
);
