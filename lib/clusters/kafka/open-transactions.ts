import type { OpenTransaction } from '@/lib/model/snapshot';
import { checked } from './broker-errors';
import type { Brokers } from './brokers';
import {
  DescribeProducers,
  DescribeTransactions,
  ListTransactions,
} from '@/lib/wire/kafka/schemas/transactions';

/** A partition whose last stable offset lies before its end. */
export interface HeldPartition {
  topic: string;
  partition: number;
  leader: number;
  stableOffset: number;
  /** When Sluice first saw it held at that offset. */
  heldSinceMs: number;
}

type Coordinated = ReturnType<typeof DescribeTransactions.readResponse>['transactions'][number] & {
  coordinator: number;
};

/** Kafka's default for `transaction.max.timeout.ms`. */
const LONGEST_TRANSACTION_MS = 15 * 60_000;

/** Asks the leaders who holds these partitions, and the coordinators what they know of those producers. */
export async function describeOpenTransactions(
  brokers: Brokers,
  held: HeldPartition[],
): Promise<OpenTransaction[]> {
  const found = new Map<string, OpenTransaction>();
  const answers = await Promise.all(
    held.map((each) => readProducers(brokers, each.leader, each.topic, each.partition).catch(() => null)),
  );
  for (const [index, { topic, partition, stableOffset, heldSinceMs }] of held.entries()) {
    const writers = answers[index]?.filter(({ transactionStartOffset }) => transactionStartOffset >= 0) ?? [
      { producerId: null, transactionStartOffset: stableOffset },
    ];
    for (const { producerId, transactionStartOffset: firstOffset } of writers) {
      const key = String(producerId ?? `${topic} ${partition}`);
      const transaction = found.get(key) ?? unexplained(producerId);
      found.set(key, transaction);
      transaction.partitions.push({ topic, partition, firstOffset });
      if (firstOffset === stableOffset)
        transaction.startedAtMs = Math.min(transaction.startedAtMs, heldSinceMs);
    }
  }
  const transactions = [...found.values()];
  const producerIds = transactions.flatMap(({ producerId }) =>
    producerId === null ? [] : Number(producerId),
  );
  const coordinated =
    producerIds.length > 0 ? await askCoordinators(brokers, { producerIds }).catch(() => null) : null;
  if (!coordinated) return transactions;
  const explained = transactions.map((transaction) => explain(transaction, coordinated));
  // One that ended between the two questions looks as if its coordinator had lost it.
  const stillOpen = await Promise.all(
    explained.map(async (each) => !each.hanging || isStillOpen(brokers, held, each)),
  );
  return explained.filter((_, index) => stillOpen[index]);
}

async function isStillOpen(
  brokers: Brokers,
  held: HeldPartition[],
  { partitions }: OpenTransaction,
): Promise<boolean> {
  const { topic, partition, firstOffset } = partitions[0]!;
  const { leader } = held.find((each) => each.topic === topic && each.partition === partition)!;
  const producers = await readProducers(brokers, leader, topic, partition).catch(() => null);
  return producers?.some(({ transactionStartOffset }) => transactionStartOffset === firstOffset) ?? true;
}

export async function readProducers(
  brokers: Brokers,
  leader: number,
  name: string,
  partition: number,
): Promise<
  ReturnType<typeof DescribeProducers.readResponse>['topics'][number]['partitions'][number]['producers']
> {
  const { topics } = await brokers
    .link(leader, 'transactions')
    .call(DescribeProducers, { topics: [{ name, partitions: [partition] }] });
  return checked(topics[0]?.partitions[0]).producers;
}

/** Fails unless every coordinator answers, since the one that did not may know the producer. */
export async function askCoordinators(
  brokers: Brokers,
  filter: { producerIds: number[] } | { states: string[] },
): Promise<Coordinated[]> {
  const answers = await Promise.all(
    brokers.live.map(async (node) => {
      const link = brokers.link(node, 'transactions');
      const { transactions } = checked(await link.call(ListTransactions, filter));
      const transactionalIds = transactions.map(({ transactionalId }) => transactionalId);
      if (transactionalIds.length === 0) return [];
      return (await link.call(DescribeTransactions, { transactionalIds })).transactions.map((each) => ({
        ...checked(each),
        coordinator: node,
      }));
    }),
  );
  return answers.flat();
}

function unexplained(producerId: number | null): OpenTransaction {
  return {
    producerId: producerId === null ? null : String(producerId),
    transactionalId: null,
    startedAtMs: Date.now(),
    startIsExact: false,
    timeoutMs: null,
    hanging: false,
    partitions: [],
  };
}

function explain(transaction: OpenTransaction, coordinated: Coordinated[]): OpenTransaction {
  const known = coordinated.find(({ producerId }) => String(producerId) === transaction.producerId);
  // Coordinators leave out the ids that Sluice may not describe, so only time proves that nobody knows this one.
  if (!known)
    return { ...transaction, hanging: Date.now() - transaction.startedAtMs > LONGEST_TRANSACTION_MS };
  const { transactionalId, timeoutMs, startTimeMs, topics } = known;
  const isCovered = transaction.partitions.some(({ topic, partition }) =>
    topics.some(({ name, partitions }) => name === topic && partitions.includes(partition)),
  );
  return isCovered
    ? { ...transaction, transactionalId, timeoutMs, startedAtMs: startTimeMs, startIsExact: true }
    : { ...transaction, transactionalId, hanging: true };
}
